import type { HistoryLog } from './inspector/history/log';
import type { WorkerEvent } from './protocol/messages';
import { sentBlock } from './protocol/trace/messages';

/** With the writer's own wait, this is what a kill can lose. */
const FLUSH_MS = 200;

/** Sends a traced run's events to the supervisor, which masks, compresses and writes them while the program goes on. */
export function feedTrace(history: HistoryLog, report: (event: WorkerEvent) => void): void {
  history.onPiece = (piece) => report({ kind: 'piece', piece: sentBlock(piece) });
  setInterval(() => history.flush(), FLUSH_MS).unref();
}
