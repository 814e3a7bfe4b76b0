/** JSON whose integers keep every digit, where `JSON.parse` would round them. Import it only when it is needed. */
import { isInteger, parse, stringify } from 'lossless-json';

/** `text` is valid JSON. An integer that a number cannot hold becomes a bigint. */
export function parseExactly(text: string): unknown {
  const parseNumber = (digits: string): number | bigint =>
    isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits);
  return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
}

export function stringifyExactly(value: unknown): string {
  return stringify(value) ?? 'null';
}
