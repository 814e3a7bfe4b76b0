/** Says why a request failed, in the server's words where it gave any. */
import { STATUS_CODES } from 'node:http';
import { decodeHTML } from 'entities/decode';
import type { Dispatcher } from 'undici';
import { at, firstText, isRecord, parseJson } from '../../../base/json';
import { RequestFailure } from '../request';

/** Of a server's words. The wire keeps all of them. */
const QUOTED_LENGTH = 2000;
const DEEPEST_CAUSE = 12;
/** Servers fill in one or several of these. */
const CAUSE_FIELDS = 'error errors message Message msg detail error_description error_msg base_resp status_msg'.split(
  ' ',
);

export function httpFailure(model: string, response: Dispatcher.ResponseData, answer: string): RequestFailure {
  const { statusCode: status, headers } = response;
  const words = status < 400 ? 'a redirect, which is not followed' : (causeIn(answer) ?? STATUS_CODES[status]);
  return new RequestFailure(
    `${model} answered HTTP ${status}: ${words ?? 'no message'}`,
    status,
    retryAfterMs(headers),
  );
}

/** For a success status whose body is not an answer. */
export function unreadableFailure(model: string, answer: string): RequestFailure {
  const words = causeIn(answer) ?? 'an empty body';
  return new RequestFailure(`${model} sent something other than an answer: ${words}`, statusIn(parseJson(answer)));
}

/** OpenRouter reports late failures under a success status, with the real one as a code. */
export function statusIn(body: unknown): number | undefined {
  const code = Number(at(body, 'error', 'code'));
  return code >= 400 && code < 600 ? code : undefined;
}

/** The words in an error of any shape. Undefined if it has none. */
export function causeIn(error: unknown): string | undefined {
  const cause = wordsIn(error, 0);
  return cause && shortened(cause);
}

/** Gateways wrap the error that they got in their own, as an object or as its text. */
function wordsIn(error: unknown, depth: number): string | undefined {
  if (depth > DEEPEST_CAUSE) return undefined;
  const inner = (value: unknown): string | undefined => wordsIn(value, depth + 1);
  if (typeof error === 'string') return inner(parseJson(error)) ?? firstText(withoutMarkup(error).trim());
  if (Array.isArray(error)) return firstText([...new Set(error.flatMap((each) => inner(each) ?? []))].join('; '));
  if (!isRecord(error)) return undefined;
  const raw = at(error, 'metadata', 'raw');
  const said = [
    Array.isArray(error.loc) && error.loc.join('.'),
    ...CAUSE_FIELDS.map((name) => inner(error[name])),
    raw && firstText(at(error, 'metadata', 'provider_name')),
    raw && (inner(raw) ?? JSON.stringify(raw)),
  ];
  return firstText([...new Set(said.filter((each) => typeof each === 'string' && each))].join(': '));
}

/** The words of an HTML page, whose styles and scripts would otherwise fill the whole quotation. */
function withoutMarkup(text: string): string {
  if (!/^\s*</.test(text) || !/<(!doctype|html|head|body|title|h1|p|div|pre|\?xml)\b/i.test(text)) return text;
  const pieces = text.replace(/<(script|style|svg)\b.*?(<\/\1\s*>|$)|<!--.*?(-->|$)/gis, '').split(/<[^<>]*>/);
  // A page's title is mostly its heading too.
  const words = [...new Set(pieces.map((piece) => piece.trim()))].join(' ');
  return decodeHTML(words).replace(/\s+/g, ' ');
}

/** Cuts between words, as half a key would get past the masking. */
function shortened(text: string): string {
  if (text.length <= QUOTED_LENGTH) return text;
  const end = Math.max(0, ...[' ', '\n', '"', '，', '。'].map((gap) => text.lastIndexOf(gap, QUOTED_LENGTH)));
  return `${text.slice(0, end)} …`;
}

function retryAfterMs(headers: Dispatcher.ResponseData['headers']): number | undefined {
  const after = String(headers['retry-after'] || NaN);
  const waits = [Number(headers['retry-after-ms'] || NaN), Number(after) * 1000, Date.parse(after) - Date.now()];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
