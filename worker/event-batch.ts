/**
 * Reused calls, and the tools of a snippet, end faster than a message for each of their steps can be sent. Their events
 * go in batches, which hold only the latest state of a call and no wait that is already over.
 */
import type { WorkerEvent } from './protocol/messages';

const BATCH_MS = 50;
const CAN_WAIT = new Set<WorkerEvent['kind']>(['waitEnded', 'answerUsed', 'entry', 'request']);

export class EventBatch {
  /** A key is an event itself, unless a later event may take that one's place. */
  private readonly events = new Map<unknown, WorkerEvent>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly send: (events: WorkerEvent[]) => void) {}

  /** False for an event that cannot wait. */
  add(event: WorkerEvent): boolean {
    const { events } = this;
    if (event.kind === 'call') events.set(`call ${event.call.id}`, event);
    else if (event.kind === 'waitStarted') events.set(`wait ${event.id}`, event);
    else if (event.kind === 'waitEnded' && events.delete(`wait ${event.id}`)) return true;
    else if (CAN_WAIT.has(event.kind)) events.set(event, event);
    else return false;
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
    return true;
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.events.size > 0) this.send([...this.events.values()]);
    this.events.clear();
  }
}
