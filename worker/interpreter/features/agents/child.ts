/** One run of a subagent: its state, its limits, and the ways in which it ends. */
import type { Clock } from '../../../clock';
import { asKediError, KediError } from '../../../errors';
import type { Budget } from '../../../models/agent/agent';
import type { Hook, Policy } from '../../../models/agent/tool';
import type { Turn } from '../../../models/plan';
import { Steering } from '../../../models/steering';
import type { Value } from '../../../python';
import type { Lane } from '../../state';

const TIME_LIMIT_S = 120;
const ALLOWANCE = { requests: 8, 'tool calls': 16 };

export type Status = 'pending' | 'running' | 'completed' | 'failed' | 'cancelled' | 'timed_out';

/** What binds a child from above. Lists have the outermost first. */
export interface Lineage {
  parentRunId: string | null;
  depth: number;
  /** A dynamic workflow has started it, or one of its ancestors. */
  isInWorkflow?: boolean;
  model?: string;
  hooks: readonly Hook[];
  policies: readonly (Policy | undefined)[];
  budgets: readonly Budget[];
  /** The counts against `> max_agents:` to which its start, and each of its descendants', is charged. */
  starts: readonly { count: { used: number }; limit: number }[];
  /** Delivers a message to the parent, if that takes any. */
  tell?: (message: string) => void;
}

export interface ChildResult {
  summary: string;
  output: Value;
  json: string;
}

/** The subagent for which a lane works. */
export const childOfLane = new WeakMap<Lane, Child | undefined>();

export class Child {
  status: Status = 'pending';
  readonly steering = new Steering();
  /** Rejects with the child's failure. A child that is stopped settles at once, even if its Python is still busy. */
  readonly result: Promise<ChildResult>;
  /** Resolves when `result` settles. */
  readonly ended: Promise<unknown>;
  /** Its conversation, which `continue_subagent` carries on. */
  history: Turn[] = [];
  private firstRun: Child = this;
  private readonly stopper = new AbortController();
  readonly signal = this.stopper.signal;
  private readonly used = { requests: 0, 'tool calls': 0 };
  private settle!: { resolve(result: ChildResult): void; reject(error: KediError): void };

  constructor(
    readonly runId: string,
    readonly name: string,
    readonly lineage: Lineage,
  ) {
    this.result = new Promise((resolve, reject) => (this.settle = { resolve, reject }));
    this.ended = this.result.catch(() => undefined);
  }

  get isLive(): boolean {
    return this.status === 'pending' || this.status === 'running';
  }

  /** As its parent's results name it, without the call that started it. */
  get localId(): string {
    return this.runId.slice(this.runId.lastIndexOf('/') + 1);
  }

  get conversationId(): string {
    return this.firstRun.runId;
  }

  continueFrom(earlier: Child): void {
    this.history = earlier.history;
    this.firstRun = earlier.firstRun;
  }

  begin(clock: Clock): void {
    this.status = 'running';
    const expire = (): void => this.stop('timed_out', 'TimeoutError', `timed out after ${TIME_LIMIT_S} s`);
    void this.ended.then(clock.after(TIME_LIMIT_S * 1000, expire));
  }

  /** False once the child has its answer, or has ended without one. */
  send(message: string, interrupt: boolean): boolean {
    if (!this.isLive || this.steering.isClosed) return false;
    this.steering.send(message, interrupt);
    return true;
  }

  spend(what: keyof typeof ALLOWANCE, count: number): void {
    if ((this.used[what] += count) <= ALLOWANCE[what]) return;
    throw new KediError('SubagentError', `the subagent ${this.name} needs more than its ${ALLOWANCE[what]} ${what}`);
  }

  complete(result: ChildResult): void {
    if (!this.isLive) return;
    this.status = 'completed';
    this.settle.resolve(result);
  }

  fail(error: unknown, status: Status = 'failed'): void {
    if (!this.isLive) return;
    this.status = status;
    this.settle.reject(asKediError(error));
  }

  cancel(): void {
    this.stop('cancelled', 'CancelledError', 'was cancelled');
  }

  private stop(status: Status, type: string, what: string): void {
    if (!this.isLive) return;
    // Two errors, since each takes the place where it is first raised: one in the child, and one where it is awaited.
    const error = (): KediError => new KediError(type, `the subagent ${this.name} ${what}`);
    this.fail(error(), status);
    this.stopper.abort(error());
  }
}
