/** The window's sessions that are running, and the last of each job that called a model. All of it is only in memory. */
import * as vscode from 'vscode';
import { limits } from '../../../../base/limits';
import type { WatchedSession } from '../model-calls/watched-session';
import { comparePrevious } from './comparison';
import { Run, startsProgram } from './run';

export class Runs implements vscode.DebugAdapterTrackerFactory {
  /** By session, the oldest first. */
  private readonly runs = new Map<string, Run>();
  /** The newest is here even if it is not kept, since the Model Calls view goes on showing it. */
  private newest: Run | undefined;

  constructor(
    private readonly sessions: ReadonlyMap<string, WatchedSession>,
    private readonly changed: () => void,
  ) {}

  /** The newest first. */
  get ended(): Run[] {
    return [...this.runs.values()].filter(({ isOver }) => isOver).reverse();
  }

  /** The session that the editor has selected, unless it is over. */
  get active(): Run | undefined {
    const run = this.runs.get(vscode.debug.activeDebugSession?.id ?? '');
    return run?.isOver ? undefined : run;
  }

  /** Without an id, the one that the user is looking at. */
  find(sessionId?: string): Run | undefined {
    if (sessionId === undefined) return this.active ?? this.newest;
    return this.newest?.session.id === sessionId ? this.newest : this.runs.get(sessionId);
  }

  createDebugAdapterTracker(session: vscode.DebugSession): Run | undefined {
    const watched = this.sessions.get(session.id);
    if (!watched) return undefined;
    this.newest = new Run(watched, {
      initialized: (run) => {
        const previous = this.previousOf(run);
        if (previous) comparePrevious(session, previous);
      },
      ended: (run) => this.keep(run),
    });
    this.runs.set(session.id, this.newest);
    return this.newest;
  }

  private previousOf(run: Run): Run | undefined {
    const { job } = run;
    return this.ended.find((other) => other !== run && other.job === job);
  }

  /** A session that called no model, as after a syntax error, leaves the one before it in place. */
  private keep(run: Run): void {
    this.runs.delete(run.session.id);
    if (!startsProgram(run.launch) || !run.hasCalled) return;
    const previous = this.previousOf(run);
    if (previous) this.runs.delete(previous.session.id);
    this.runs.set(run.session.id, run);
    for (const { session } of this.ended.slice(limits.keptSessions)) this.runs.delete(session.id);
    this.changed();
  }
}
