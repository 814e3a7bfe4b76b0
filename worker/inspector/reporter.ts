import type { Lane } from '../interpreter/state';
import type { CallRecord } from '../protocol/calls';
import type { WorkerEvent } from '../protocol/messages';

/** The part of a listener that only tells the supervisor what happens, and never holds a lane. */
export class Reporter {
  private waitCount = 0;

  constructor(readonly report: (event: WorkerEvent) => void) {}

  /** A line for the console. */
  say(text: string): void {
    this.report({ kind: 'output', category: 'console', text: `${text}\n` });
  }

  callChanged(call: CallRecord): void {
    this.report({ kind: 'call', call });
  }

  laneStarted({ id, name }: Lane): void {
    this.report({ kind: 'laneStarted', lane: id, name });
  }

  laneExited({ id }: Lane): void {
    this.report({ kind: 'laneExited', lane: id });
  }

  waitStarted(_lane: Lane, title: string): () => void {
    const id = ++this.waitCount;
    this.report({ kind: 'waitStarted', id, title });
    return () => this.report({ kind: 'waitEnded', id });
  }
}
