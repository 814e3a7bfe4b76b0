/** A native program's memory, with the bytes that belong to secrets marked. */
import { SECRET_REACH } from '../../base/secret-bytes';
import type { Session } from './session';

/** No system maps less, so a piece that stays within one is readable as a whole or not at all. */
const PAGE_BYTES = 4096;

export interface Memory {
  address: bigint;
  /** Fewer than were asked for, where the readable memory ends. */
  bytes: Buffer;
  /** For each byte, 1 if it must not be shown. */
  hidden: Uint8Array;
}

/** Also reads what lies around, since a secret that an edge cuts would not be recognised. */
export async function readMemory(
  { target: { client }, masking }: Session,
  memoryReference: string,
  offset: number,
  count: number,
): Promise<Memory> {
  const first = await client.request('readMemory', { memoryReference, offset, count: 1 });
  if (!first?.data) throw new Error(`The memory at ${first?.address ?? memoryReference} cannot be read.`);
  const address = BigInt(first.address);
  const inPage = (at: number): number => Number(BigInt.asUintN(64, address + BigInt(at - offset)) % BigInt(PAGE_BYTES));
  const piece = async (from: number, to: number): Promise<Buffer> => {
    const body = await client.tryRequest('readMemory', { memoryReference, offset: from, count: to - from });
    return Buffer.from(body?.data ?? '', 'base64');
  };

  const pieces: Buffer[] = [];
  let from = offset;
  const { reachBefore } = masking;
  while (offset - from < reachBefore) {
    // An adapter may serve only the value that the reference is of, and so nothing before offset 0.
    const start = Math.max(from - 1 - inPage(from - 1), from > 0 ? 0 : -Infinity);
    const bytes = await piece(start, from);
    if (bytes.length < from - start) break;
    pieces.unshift(bytes);
    from = start;
  }
  for (let to = offset; to < offset + count + SECRET_REACH;) {
    const end = to + PAGE_BYTES - inPage(to);
    const bytes = await piece(to, end);
    pieces.push(bytes);
    if (bytes.length < end - to) break;
    to = end;
  }
  const around = Buffer.concat(pieces);
  const asked = [offset - from, offset - from + count] as const;
  return { address, bytes: around.subarray(...asked), hidden: masking.bytes(around).subarray(...asked) };
}
