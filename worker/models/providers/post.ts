/** The HTTP exchange itself. */
import type { Readable } from 'node:stream';
import { limits } from '../../../base/limits';
import type { Route } from '../../protocol/calls';
import { CertificateSettingError } from '../../../base/network/certificates';
import { prepareNetwork } from '../../../base/network/dispatcher';
import { proxyFor } from '../../../base/network/proxies';
import { RequestFailure, type Wire } from '../request';
import { httpFailure } from './failure';

const DEFAULT_TIMEOUT_SECONDS = 600;
/** A timer that is set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** Node's codes for a certificate whose authority is unknown, and for any failure of TLS. */
const UNTRUSTED = /SELF_SIGNED|^UNABLE_TO_(?:GET_ISSUER|VERIFY)/;
const TLS_FAILURE = /CERT|SSL|TLS|^UNABLE_TO_|^EPROTO$/;

export interface PostRequest {
  model: string;
  url: URL;
  headers: Record<string, string | undefined>;
  body: string;
  seconds: number | undefined;
  wire: Wire;
  signal: AbortSignal | undefined;
}

/** Gives the text of a successful answer. A redirect fails, as it could carry the prompt and the key to another host. */
export async function post(request: PostRequest): Promise<string> {
  const { model, url, headers, body, seconds = DEFAULT_TIMEOUT_SECONDS, wire, signal } = request;
  signal?.throwIfAborted();
  const stop = new AbortController();
  const expire = (): void => stop.abort(new RequestFailure(`${model} gave no answer within ${seconds} s`));
  const either = signal ? AbortSignal.any([signal, stop.signal]) : stop.signal;
  const timer = setTimeout(expire, Math.min(seconds * 1000, LONGEST_TIMER_MS));
  const route: Route = { url: url.origin + url.pathname };
  try {
    const network = await prepareNetwork();
    Object.assign(wire, { body, route });
    route.proxy = proxyFor(url)?.variable;
    const target = { origin: url.origin, path: url.pathname + url.search };
    const response = await network.request({ ...target, method: 'POST', headers, body, signal: either });
    wire.status = response.statusCode;
    wire.answer = await textWithinLimit(model, response.body);
    if (wire.status >= 300) throw httpFailure(model, response, wire.answer);
    return wire.answer;
  } catch (error) {
    if (stop.signal.aborted && !signal?.aborted) route.hasTimedOut = true;
    either.throwIfAborted();
    if (error instanceof RequestFailure) throw error;
    const { message, code = '' } = error as NodeJS.ErrnoException;
    if (error instanceof CertificateSettingError || TLS_FAILURE.test(code)) route.hasTlsFailed = true;
    const proxy = route.proxy ? ` (through the proxy in ${route.proxy})` : '';
    const advice = UNTRUSTED.test(code)
      ? '; to trust its authority, put that in the file that SSL_CERT_FILE names'
      : '';
    throw new RequestFailure(
      `the request to ${model} at ${url.host} failed: ${message.trim() || code}${proxy}${advice}`,
    );
  } finally {
    clearTimeout(timer);
  }
}

/** Leaving the loop closes the connection. The failure has no status, so the request is not paid for again. */
export async function textWithinLimit(model: string, body: Readable): Promise<string> {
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
