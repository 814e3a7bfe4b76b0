/**
 * Carries integers past 2**53 through the AI SDK, whose `JSON.parse` and `JSON.stringify` would round them.
 *
 * Within the SDK such an integer is a string with a mark that no text from outside can hold. The mark lasts for one
 * process, so a message, which may be recorded, keeps the integer as `{ "$integer": "digits" }`.
 */
import { isRecord, parseJson } from '../../../base/json';

const MARK = `integer-${Math.random().toString(36).slice(2)}:`;
/** The quotes are escaped where a provider takes a tool's arguments as JSON within a string. */
const MARKED = new RegExp(String.raw`\\?"${MARK}(-?\d+)\\?"`, 'g');
/** An open string runs to the end, which keeps the scan linear. */
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.?[^"\\]*)*(?:"|$)|-?\d[\d.eE+-]*/gs;

const isLong = (token: string): boolean => /^-?[1-9]\d+$/.test(token) && !Number.isSafeInteger(Number(token));

function replaceLong(json: string, replacement: (digits: string) => unknown): string {
  if (!/\d{16}/.test(json)) return json;
  return json.replace(STRING_OR_NUMBER, (token) => (isLong(token) ? JSON.stringify(replacement(token)) : token));
}

/** For JSON that the SDK is about to read. */
export function markIntegers(json: string): string {
  return replaceLong(json, (digits) => MARK + digits);
}

/** For JSON that the SDK has written. */
export function unmarkIntegers(json: string): string {
  return json.includes(MARK) ? json.replace(MARKED, '$1') : json;
}

/** A tool's arguments as a message keeps them. Undefined if the text is not JSON. */
export function keptArguments(json: string): unknown {
  return parseJson(replaceLong(json, ($integer) => ({ $integer })));
}

/** What `keptArguments` gave, for the SDK to write. */
export function markedArguments(kept: unknown): unknown {
  if (Array.isArray(kept)) return kept.map(markedArguments);
  if (!isRecord(kept)) return kept;
  const entries = Object.entries(kept);
  if (entries.length === 1 && typeof kept.$integer === 'string' && isLong(kept.$integer)) return MARK + kept.$integer;
  return Object.fromEntries(entries.map(([name, value]) => [name, markedArguments(value)]));
}
