/** What a run knows of its subagents. */
import { KediError } from '../../../errors';
import type { Value } from '../../../python';
import { raiseAt } from '../../core/failures';
import { type Entry, type Lane, Semaphore, type Site } from '../../state';
import type { Child } from '../agents/child';

export const MAX_RUNNING = 4;

export interface Task {
  child: Child;
  /** Its `> task` statement. */
  site: Site;
  handle: string;
  isAwaited: boolean;
  /** Resolves when the child has ended and its handle says so. */
  marked: Promise<unknown>;
  /** What `> await` binds, the same each time. */
  result?: Promise<Value>;
}

export class TaskRegistry {
  readonly places = new Semaphore(MAX_RUNNING);
  /** By run id. */
  readonly tasks = new Map<string, Task>();
  /** The delegations of the run's conversation, whose model sees the ids of earlier calls too. */
  readonly conversationIds = { used: 0 };
  private taskCount = 0;

  constructor(private readonly main: Lane) {}

  nextTaskId(name: string): string {
    return `${name}-${++this.taskCount}`;
  }

  /** Cancels what still runs, and gives the first task that was never awaited. Given an entry, of its tasks alone. */
  async dismiss(entry?: Entry): Promise<Task | undefined> {
    const tasks = [...this.tasks.values()].filter(({ site }) => !entry || site.scope.activation.entry === entry);
    const forgotten = tasks.find(({ isAwaited, child }) => !isAwaited && child.status !== 'cancelled');
    for (const { child } of tasks) child.cancel();
    await Promise.all(tasks.map(({ marked }) => marked));
    for (const { child } of tasks) this.tasks.delete(child.runId);
    return forgotten;
  }

  /** Ends a run, or a call from Python, that has not failed otherwise. */
  async requireAwaited(entry?: Entry, lane = this.main): Promise<void> {
    const task = await this.dismiss(entry);
    if (!task) return;
    const { site, handle } = task;
    const error = new KediError('SubagentError', `the task ${handle} was never awaited; add "> await: ${handle}"`);
    await raiseAt({ ...site, lane }, error);
  }
}
