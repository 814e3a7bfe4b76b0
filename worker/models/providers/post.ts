/** The HTTP exchange itself. */
import type { Readable } from 'node:stream';
import { limits } from '../../../base/limits';
import { prepareNetwork } from '../network';
import { RequestFailure, type Wire } from '../request';
import { httpFailure, networkFailure } from './failure';

const DEFAULT_TIMEOUT_SECONDS = 600;
/** A timer that is set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Posting {
  model: string;
  url: URL;
  headers: Record<string, string | undefined>;
  body: string;
  seconds: number | undefined;
  wire: Wire;
  signal: AbortSignal | undefined;
}

/** Gives the text of a successful answer. A redirect fails, as it could carry the prompt and the key to another host. */
export async function post(posting: Posting): Promise<string> {
  const { model, url, headers, body, seconds = DEFAULT_TIMEOUT_SECONDS, wire, signal } = posting;
  signal?.throwIfAborted();
  const stop = new AbortController();
  const expire = (): void => stop.abort(new RequestFailure(`${model} gave no answer within ${seconds} s`));
  const cancel = (): void => stop.abort(signal?.reason);
  signal?.addEventListener('abort', cancel);
  const timer = setTimeout(expire, Math.min(seconds * 1000, LONGEST_TIMER_MS));
  try {
    const network = await prepareNetwork();
    wire.body = body;
    const target = { origin: url.origin, path: url.pathname + url.search, headersTimeout: 0, bodyTimeout: 0 };
    const response = await network.request({ ...target, method: 'POST', headers, body, signal: stop.signal });
    wire.status = response.statusCode;
    wire.answer = await textWithinLimit(model, response.body);
    if (wire.status >= 300) throw httpFailure(model, response, wire.answer);
    return wire.answer;
  } catch (error) {
    stop.signal.throwIfAborted();
    throw error instanceof RequestFailure ? error : networkFailure(model, url, error);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
  }
}

/** Leaving the loop closes the connection. The failure has no status, so the request is not paid for again. */
async function textWithinLimit(model: string, body: Readable): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > limits.replyBytes) {
      throw new RequestFailure(`${model} sent a reply larger than the limit of ${limits.replyBytes / 2 ** 20} MiB`);
    }
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
