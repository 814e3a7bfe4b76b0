import type { CallRecord } from '../protocol/calls';
import type { Loan } from '../python/bridge';
import { keepException } from '../python/failures';
import { Counted, drop } from '../python/holds';
import type { Value } from '../python/values';
import type { Lane } from './lanes';
import type { Site } from './scope';

/**
 * A name that a model fills in: a promise until its call ends. As a loan, it lets Python wait for the value.
 * Whoever holds it holds its value too.
 */
export class Capture extends Counted implements Loan {
  state: 'pending' | 'filled' | 'failed' = 'pending';
  value: Value = null;
  /** Rejects with the call's error. */
  readonly filled: Promise<Value>;
  private hasDropped = false;

  constructor(
    readonly name: string,
    /** The statement that made the call. */
    readonly origin: Site,
    private readonly record: CallRecord,
    outcome: Promise<Value>,
  ) {
    super();
    this.filled = outcome.then((value) => {
      this.state = 'filled';
      if (this.hasDropped) drop(value);
      return (this.value = value);
    });
    this.filled.catch((error: unknown) => {
      this.state = 'failed';
      keepException(error);
    });
  }

  unheld(): void {
    // A variable that has let go can still be read, which must not drop the value again.
    if (this.state === 'filled' && !this.hasDropped) drop(this.value);
    this.hasDropped = true;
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

  /** It is lent with a hold. */
  returned(): void {
    drop(this);
  }

  call(thread: number): Promise<Value> {
    return this.origin.lane.run.lanes.onThread(thread, (lane) => this.read(lane));
  }
}
