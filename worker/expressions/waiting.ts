/** Lets the evaluator, which never waits, use answers that take time. */
import type { Eventually } from '../eventually';
import type { Operand, Operation, EvalContext } from './operands';

/** An `EvalContext` whose answers may be promises. */
export interface AsyncContext {
  read(name: string): Eventually<Operand>;
  operate(operation: Operation, left: Operand, right?: Operand): Eventually<Operand>;
  redact(value: Operand, key: Operand, container: Operand): Eventually<Operand>;
}

const WAITING = new Error('An answer is on its way.');

/**
 * Runs a pure job, and starts it again each time that a late answer has come. The earlier answers are replayed, so
 * nothing is asked twice, and a job that needs no late answer ends at once.
 */
export class AwaitingContext implements EvalContext {
  private readonly answers: Eventually<Operand>[] = [];
  private next = 0;

  constructor(private readonly context: AsyncContext) {}

  run<Result>(job: (context: EvalContext) => Result): Eventually<Result> {
    this.next = 0;
    try {
      return job(this);
    } catch (error) {
      if (error !== WAITING) throw error;
      return this.resume(job);
    }
  }

  read(name: string): Operand {
    return this.take(this.isReplaying ? null : this.context.read(name));
  }

  operate(operation: Operation, left: Operand, right?: Operand): Operand {
    return this.take(this.isReplaying ? null : this.context.operate(operation, left, right));
  }

  redact(value: Operand, key: Operand, container: Operand): Operand {
    return this.take(this.isReplaying ? null : this.context.redact(value, key, container));
  }

  private get isReplaying(): boolean {
    return this.next < this.answers.length;
  }

  private take(fresh: Eventually<Operand>): Operand {
    if (!this.isReplaying) this.answers.push(fresh);
    const answer = this.answers[this.next++] as Eventually<Operand>;
    if (answer instanceof Promise) throw WAITING;
    return answer;
  }

  private async resume<Result>(job: (context: EvalContext) => Result): Promise<Result> {
    this.answers.push(await (this.answers.pop() as Promise<Operand>));
    return this.run(job);
  }
}
