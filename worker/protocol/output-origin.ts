/**
 * Which statement wrote a piece of output. The worker says so in the stream itself, in a tag before the text, so that
 * the two need no putting in order and cost one write.
 */

export interface OutputOrigin {
  path: string;
  line: number;
  /** The statement's event, if a history is kept. */
  moment?: number;
}

/** A tag is the `originMarker`, then these as one line of JSON. `bytes` is the length of the text. */
export type OriginFields = [bytes: number, path: string, line: number, moment: number | null];

/** Like the `drainMarker`, it starts with a byte that UTF-8 never holds. */
export function originMarker(nonce: string): Buffer {
  return Buffer.concat([Buffer.of(0xfe), Buffer.from(nonce)]);
}

export function originTag(marker: Buffer, { path, line, moment }: OutputOrigin, bytes: number): Buffer {
  const fields: OriginFields = [bytes, path, line, moment ?? null];
  return Buffer.concat([marker, Buffer.from(`${JSON.stringify(fields)}\n`)]);
}

/** On an `output` event, beside DAP's `source` and `line`. */
export interface OutputFields {
  /** For `kediGoTo`. */
  kediMoment?: number;
}
