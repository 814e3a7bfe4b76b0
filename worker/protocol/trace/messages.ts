/** What passes between the worker, the supervisor and a client for a trace to be written. */
import type { CallRecord } from '../calls';
import type { Block } from '../history/block';
import type { SourceEntry } from '../history/entries';
import type { EventId } from '../history/events';

/** The channel carries JSON, so the bytes are in base64. */
export interface SentBlock extends Omit<Block, 'bytes'> {
  bytes: string;
}

export function sentBlock({ bytes, ...block }: Block): SentBlock {
  return { ...block, bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64') };
}

export const receivedBlock = (block: SentBlock): Block => ({ ...block, bytes: Buffer.from(block.bytes, 'base64') });

/** What is left of the history when the run ends. */
export interface LastHistory {
  /** The mark at the main lane's last place. */
  moment?: EventId;
  /** Only from a debugged run, which may still be saved. */
  blocks: SentBlock[];
}

/** The same with all that its events refer to. It is not masked, and goes only to a worker that answers from it. */
export interface KeptHistory extends LastHistory {
  sources: Omit<SourceEntry, 'kind'>[];
  calls: Pick<CallRecord, 'id' | 'ended' | 'captures' | 'prompt' | 'answer' | 'error' | 'tools'>[];
}

/** The answer to `kediSaveTrace`. */
export interface SavedTrace {
  path: string;
  bytes: number;
  calls: number;
  /** Sentences on what it lacks. */
  notes: string[];
}
