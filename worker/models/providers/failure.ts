/** Says why a request failed, in the server's words where it gave any. */
import { STATUS_CODES } from 'node:http';
import type { Dispatcher } from 'undici';
import { isRecord, parseJson } from '../json';
import { RequestFailure } from '../request';

/** Of an answer that is not JSON, such as a gateway's HTML page. The wire keeps all of it. */
const QUOTED_LENGTH = 2000;

export function httpFailure(model: string, response: Dispatcher.ResponseData, answer: string): RequestFailure {
  const { statusCode: status, headers } = response;
  const words = status < 400 ? 'a redirect, which is not followed' : serverMessage(answer) || STATUS_CODES[status];
  return new RequestFailure(
    `${model} answered HTTP ${status}: ${words ?? 'no message'}`,
    status,
    retryAfterMs(headers),
  );
}

/** For a success status whose body is not an answer. OpenRouter reports late failures so, with the status as a code. */
export function unreadableFailure(model: string, answer: string): RequestFailure {
  const code = at(parseJson(answer), 'error', 'code');
  const status = typeof code === 'number' && code >= 400 && code < 600 ? code : undefined;
  return new RequestFailure(`${model} sent something other than an answer: ${serverMessage(answer)}`, status);
}

export function networkFailure(model: string, { host }: URL, error: unknown): RequestFailure {
  const { message, code } = error as NodeJS.ErrnoException;
  return new RequestFailure(`the request to ${model} at ${host} failed: ${message || code}`);
}

/** The SDK passes on neither OpenAI's refusals nor Google's blocked prompts. */
export function refusalIn(answer: string): string | undefined {
  if (!/"refusal"\s*(?::\s*"|,)|"blockReason"/.test(answer)) return undefined;
  const body = parseJson(answer);
  const parts = listed(at(body, 'output')).flatMap((item) => listed(at(item, 'content')));
  return firstText(
    at(listed(at(body, 'choices'))[0], 'message', 'refusal'),
    at(body, 'promptFeedback', 'blockReason'),
    ...parts.map((part) => at(part, 'refusal')),
  );
}

function serverMessage(answer: string): string {
  const body = parseJson(answer);
  const said = firstText(at(body, 'error', 'message'), at(body, 'error'), at(body, 'message'), at(body, 'detail'));
  if (said) return said;
  // Cut at white space, as half a key would get past the masking.
  const text = answer.trim();
  if (text.length <= QUOTED_LENGTH) return text;
  return `${text.slice(0, Math.max(0, text.lastIndexOf(' ', QUOTED_LENGTH)))} …`;
}

function retryAfterMs(headers: Dispatcher.ResponseData['headers']): number | undefined {
  const after = String(headers['retry-after'] || NaN);
  const waits = [Number(headers['retry-after-ms'] || NaN), Number(after) * 1000, Date.parse(after) - Date.now()];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** The member at a path, or undefined. */
function at(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
}

function listed(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === 'string' && value !== '');
}
