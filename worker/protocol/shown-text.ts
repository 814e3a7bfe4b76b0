/** How a text is made fit to show, by the worker in a snapshot and by the supervisor in the list of calls. */
import { type Secrets, VALUE_MARKER } from '../../base/secrets';
import { isSensitiveName } from '../../base/sensitive-names';

export const TRUNCATED = '<truncated>';

export const textBudgets = {
  /** A prompt or an answer. */
  modelStringChars: 16 * 1024,
  /** A text that is asked for whole. */
  wholeTextChars: 4 * 1024 * 1024,
} as const;

/** A JSON string, and the colon that makes it a key. An open one runs to the end, which keeps the scan linear. */
const JSON_STRING = /"([^"\\]*(?:\\.?[^"\\]*)*)(?:"(\s*:)?|$)/gs;

export function maskedText(secrets: Secrets, text: string, maxChars: number): string {
  const isCut = text.length > maxChars;
  const masked = isCut ? secrets.clip(text, maxChars).replace(/[\ud800-\udbff]$/, '') + TRUNCATED : secrets.mask(text);
  return masked.isWellFormed() ? masked : masked.replace(/\p{Cs}/gu, (half) => `\\u${half.charCodeAt(0).toString(16)}`);
}

/** A model's raw answer, without what its captures would hide by name. Known secrets are still to be masked. */
export function redactedAnswer(answer: string, captures: readonly string[]): string {
  if (captures.some(isSensitiveName)) return VALUE_MARKER;
  if (![...answer.matchAll(JSON_STRING)].some(([, key = '', colon]) => colon && isSensitiveName(key))) return answer;
  try {
    return redactedJson(JSON.parse(answer));
  } catch {
    // In broken JSON there is no telling where the field's value ends.
    return VALUE_MARKER;
  }
}

/** Data as JSON, without the values of its sensitive names. Known secrets are still to be masked. */
export function redactedJson(data: unknown): string {
  return JSON.stringify(data, (name, value: unknown) => (isSensitiveName(name) ? VALUE_MARKER : value));
}
