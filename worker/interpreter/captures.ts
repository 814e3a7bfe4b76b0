import type { CallRecord } from '../protocol/calls';
import type { Loan } from '../python/bridge';
import type { Value } from '../python/values';
import type { Lane } from './lanes';
import type { Site } from './scope';

/** A name that a model fills in: a promise until its call ends. As a loan, it lets Python wait for the value. */
export class Capture implements Loan {
  state: 'pending' | 'filled' | 'failed' = 'pending';
  value: Value = null;
  /** Rejects with the call's error. */
  readonly filled: Promise<Value>;

  constructor(
    readonly name: string,
    /** The statement that made the call. */
    readonly origin: Site,
    private readonly record: CallRecord,
    outcome: Promise<Value>,
  ) {
    this.filled = outcome.then((value) => {
      this.state = 'filled';
      return (this.value = value);
    });
    this.filled.catch(() => (this.state = 'failed'));
  }

  get callId(): number {
    return this.record.id;
  }

  /** A stop at the call's error comes before the promise is rejected. */
  get shownState(): Capture['state'] {
    return this.record.state === 'failed' ? 'failed' : this.state;
  }

  read(lane: Lane): Promise<Value> {
    return this.state === 'pending' ? lane.wait(`Waiting for [${this.name}]`, this.filled) : this.filled;
  }

  call(thread: number): Promise<Value> {
    return this.origin.lane.run.lanes.onThread(thread, (lane) => this.read(lane));
  }
}
