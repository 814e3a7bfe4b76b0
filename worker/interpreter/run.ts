import { Clock } from '../clock';
import type { AnswerStore } from '../models/recording/matching';
import type { ApprovalRequest, RunRequest, SupervisorApi } from '../protocol/messages';
import type { Bridge } from '../python/bridge';
import type { Value } from '../python/values';
import { CallAddresses } from './address';
import { Arrivals } from './calls/arrivals';
import { Conversation } from './calls/conversation';
import { Interrupts } from './interrupts';
import { Lanes } from './lanes';
import type { Listener } from './listener';
import type { Module } from './scope';
import { Sections } from './sharing/sections';
import { Roster } from './subagents/roster';

/** The outside world, as a run sees it. */
export interface Host extends Pick<SupervisorApi, 'loadSource' | 'parseFragment'> {
  /** Writes to the program's standard output, in order with Python's. */
  write(text: string): void;
  writeError(text: string): void;
  /** A line of our own, for the debug console. */
  writeNote(text: string): void;
  /** Whether a person allows a tool call. Undefined when nobody is there to ask. */
  approve(call: ApprovalRequest): Promise<boolean | undefined>;
  /** Hides secrets in a source without moving its columns. */
  blank(text: string): string;
  /** Masks those of these values whose names mark them as secrets. */
  addSecrets(named: Record<string, unknown>): void;
}

/** One execution of a program: what all of its lanes share. */
export class Run {
  readonly lanes: Lanes;
  /** By real path. */
  readonly modules = new Map<string, Module>();
  /** The names that some prelude function reads from whichever fragment calls it. */
  readonly borrowedNames: string[] = [];
  /** The launch's `globals`. */
  readonly injected = new Map<string, Value>();
  /** Whether the worker may run simple fragments itself. Off, a run shows what CPython alone would do. */
  readonly takesShortcuts: boolean;
  listener?: Listener;
  recording?: AnswerStore;
  readonly arrivals = new Arrivals(this);
  readonly callAddresses = new CallAddresses();
  readonly conversation = new Conversation();
  readonly sections = new Sections((text) => this.host.writeError(text));
  readonly interrupts: Interrupts = new Interrupts(this);
  readonly roster = new Roster();
  readonly clock = new Clock();
  private readonly notes = new Set<string>();
  /** Set while a file loads for a run that begins elsewhere, such as in a test case. */
  isBeforeEntry = false;
  statementCount = 0;
  callCount = 0;
  private readonly began = performance.now();

  constructor(
    readonly request: RunRequest,
    readonly host: Host,
    readonly python: Bridge,
  ) {
    this.lanes = new Lanes(this, request.env.KEDI_PARALLEL);
    this.takesShortcuts = request.env.KEDI_DEBUGGER_SHORTCUTS !== '0';
  }

  /** Tells the user something, once in a run. */
  note(text: string): void {
    if (!this.notes.has(text)) this.host.writeNote(`${text}\n`);
    this.notes.add(text);
  }

  /** Milliseconds since the run began. */
  now(): number {
    return performance.now() - this.began;
  }
}
