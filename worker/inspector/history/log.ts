/**
 * What the run has done lately: each statement, each line of Python that it stopped at, and each value that a variable took.
 *
 * The log holds no scope and no Python object, only the structure of scopes and copies of values, so it keeps
 * nothing of the program's alive.
 */
import type { Position } from '../../../grammar/tree';
import {
  type Activation,
  type Binding,
  Capture,
  type Lane,
  type Module,
  type Scope,
  type Site,
} from '../../interpreter/state';
import { budgets } from '../../protocol/budgets';
import { PyObject, SHORT_TEXT_CHARS, type Value } from '../../python';
import { Captured, Copy, type PastValue, PastVariable, type Scalar, slots, Versions } from './versions';

declare module '../../interpreter/state/binding' {
  interface Notes {
    binding?: PastVariable;
    scope?: PastScope;
  }
}

export class PastScope {
  /** The variable that was declared last. */
  latest: PastVariable | undefined = undefined;

  constructor(
    readonly parent: PastScope | undefined,
    /** Shared by the blocks of one invocation. */
    readonly frame: PastFrame,
  ) {}
}

export interface PastFrame {
  name: string;
  module: Module;
  caller: PastPlace | undefined;
  depth: number;
  isPython: boolean;
}

export interface PastPlace {
  pastScope: PastScope;
  at: Position;
}

/** A statement, as it was about to run. */
export interface Moment extends PastPlace {
  /** Counts the run's statements. */
  number: number;
  /** Tells apart the lanes, and the jobs that a reused lane has run. */
  job: number;
  /** The fragments that had started by then. */
  fragments: number;
}

const RING_SIZE = budgets.historyStatements;

export class HistoryLog {
  /** The numbers of the oldest moment that is kept, and of the next. */
  first = 0;
  next = 0;
  readonly versions = new Versions();
  /** The moments, in a ring with an array for each field, as the versions are. */
  private readonly pastScopes = slots<PastScope>(RING_SIZE);
  private readonly positions = slots<Position>(RING_SIZE);
  private readonly jobNumbers = new Float64Array(RING_SIZE);
  private readonly fragmentCounts = new Float64Array(RING_SIZE);
  private fragments = 0;
  private line = 0;
  /** By lane id. */
  private readonly currentJobs: number[] = [];
  private jobCount = 0;

  constructor(
    readonly isOn: boolean,
    private readonly copiedChars: () => number,
  ) {}

  moment(number: number): Moment | undefined {
    const slot = number % RING_SIZE;
    const [pastScope, at] = [this.pastScopes[slot], this.positions[slot]];
    if (number < this.first || number >= this.next || !pastScope || !at) return undefined;
    return { pastScope, at, number, job: this.jobNumbers[slot] ?? 0, fragments: this.fragmentCounts[slot] ?? 0 };
  }

  jobOf(lane: Lane): number {
    return (this.currentJobs[lane.id] ??= ++this.jobCount);
  }

  /** Stepping back in the lane's next job does not reach this one. */
  endJob(lane: Lane): void {
    this.currentJobs[lane.id] = ++this.jobCount;
  }

  statement({ lane, scope, at }: Site): void {
    if (!this.isOn) return;
    const slot = this.next++ % RING_SIZE;
    this.pastScopes[slot] = pastScopeOf(scope);
    this.positions[slot] = at;
    this.jobNumbers[slot] = this.jobOf(lane);
    this.fragmentCounts[slot] = this.fragments;
    this.line = at.line;
    this.first = Math.max(this.first, this.next - RING_SIZE);
    this.versions.dropBefore(this.first);
  }

  fragmentStarted(): void {
    this.fragments++;
  }

  /** `replaced` is the scope's earlier variable of that name. */
  declared(scope: Scope, name: string, binding: Binding, replaced: Binding | undefined): void {
    if (!this.isOn) return;
    const pastScope = pastScopeOf(scope);
    binding.note = replaced?.note ?? (pastScope.latest = new PastVariable(name, pastScope.latest));
    this.changed(binding);
    if (binding.peek instanceof Capture) this.followCapture(scope, name, binding, binding.peek);
  }

  /** Python's variables are known only at a stop, where they have just been read. They show from this moment on. */
  pythonVariables(scopes: Scope[], moment: number): void {
    if (!this.isOn) return;
    for (const scope of scopes) {
      const pastScope = pastScopeOf(scope);
      for (const [name, binding] of scope.variables) {
        binding.note ??= pastScope.latest = new PastVariable(name, pastScope.latest);
        this.changed(binding, this.line, moment - 1);
      }
    }
  }

  /** `line` is where an object was last copied, if not at the latest statement. The value shows after moment `after`. */
  changed(binding: Binding, line = this.line, after = this.next - 1): void {
    const variable = binding.note;
    if (!variable) return;
    const { versions } = this;
    versions.add(variable, this.pastValueOf(binding.peek, line), after);
    while (versions.chars > budgets.historyChars && this.first < this.next - 1) {
      this.pastScopes[this.first++ % RING_SIZE] = undefined;
      versions.dropBefore(this.first);
    }
  }

  private followCapture(scope: Scope, name: string, binding: Binding, capture: Capture): void {
    const pending = binding.note && this.versions.valueAt(binding.note, this.next);
    const settled = (): void => {
      if (pending instanceof Captured) pending.answer = this.pastValueOf(capture, this.line);
      if (scope.variables.get(name)?.peek === capture) this.changed(binding);
    };
    if (capture.state === 'pending') capture.filled.then(settled, settled);
  }

  private pastValueOf(bound: Value | Capture, line: number): PastValue {
    if (typeof bound === 'number') return bound;
    if (!(bound instanceof Capture)) return this.copyOf(bound, line);
    const { name, callId, state, value } = bound;
    if (state === 'filled') return new Captured(this.copyOf(value, line), { name, callId });
    const promise = JSON.stringify({ type: 'promise', text: `<promise: ${state}>` });
    return new Captured(new Copy('promise', promise, line, 0), { name, callId });
  }

  private copyOf(value: Value, line: number): Scalar | Copy {
    if (value instanceof PyObject) return new Copy(value.type, value.copy, line, this.fragments);
    if (typeof value !== 'string' || value.length <= SHORT_TEXT_CHARS) return value;
    return new Copy('str', JSON.stringify({ type: 'str', text: value.slice(0, this.copiedChars()) }), line, 0);
  }
}

function pastScopeOf(scope: Scope): PastScope {
  if (scope.note) return scope.note;
  const parent = scope.parent && pastScopeOf(scope.parent);
  const isBlock = parent && scope.parent?.activation === scope.activation;
  return (scope.note = new PastScope(parent, isBlock ? parent.frame : frameOf(scope.activation)));
}

function frameOf({ name, module, caller, depth, isPython }: Activation): PastFrame {
  const pastCaller = caller && { pastScope: pastScopeOf(caller.scope), at: caller.at };
  return { name, module, caller: pastCaller, depth, isPython };
}
