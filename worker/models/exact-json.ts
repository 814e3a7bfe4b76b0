/** JSON whose integers keep every digit, where `JSON.parse` would round them. Import it only when it is needed. */
import { isInteger, parse, stringify } from 'lossless-json';

/** `text` is valid JSON. Without `parseNumber`, each number keeps the digits that it was written with. */
export function parseLosslessly(text: string, parseNumber?: (digits: string) => unknown): unknown {
  return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
}

/** An integer that a number cannot hold becomes a bigint, or what `parseLong` makes of it. */
export function parseExactly(text: string, parseLong: (digits: string) => unknown = BigInt): unknown {
  const isLong = (digits: string): boolean => isInteger(digits) && !Number.isSafeInteger(Number(digits));
  return parseLosslessly(text, (digits) => (isLong(digits) ? parseLong(digits) : Number(digits)));
}

export function stringifyExactly(value: unknown): string {
  return stringify(value) ?? 'null';
}
