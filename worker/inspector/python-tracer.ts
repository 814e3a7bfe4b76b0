import type { Lanes } from '../interpreter/core/lanes/lanes';
import { pythonSite } from '../interpreter/core/python/frames';
import { isRoot, type Lane, type Place, type Site, stackOf, type Suspension } from '../interpreter/state';
import type { SourceFile } from '../protocol/messages';
import { type Bridge, drop, type PythonMarks, type PythonPlace, type PythonRaise, type Value } from '../python';
import type { Breakpoints } from './breakpoints/breakpoints';
import { failedSite, type FileOpener, readPythonVariables } from './python-frames';
import type { StepGoal } from './stepping';

/** As in `kedi_kernel/tracing/stepping.py`. */
const ANY_DEPTH = 1 << 30;

/** A `finally`, or a handler that raises its error again: code that runs between a raise and the stop for it. */
const CLEANS_UP = /\bfinally\s*:|\braise(?: +[a-z_]\w*)?[ \t]*(?:#|$)/m;

export interface TracerHost extends FileOpener {
  readonly breakpoints: Breakpoints;
  /** Whether a step or a pause can end where the lane is now. */
  mayStep(lane: Lane): boolean;
  /** Decides whether the lane stops before this line. */
  beforeLine(site: Site): Suspension;
  /** The same for a pause that finds the lane within a statement. */
  interrupted(site: Site): Suspension;
  /** The same for an error that has not left Python. */
  raised(site: Site, raise: PythonRaise): Promise<void>;
}

/** Tells the kernel what could stop a lane in Python, and makes a site of each place that it reports. */
export class PythonTracer {
  /** By kernel thread: how many Python frames deep its step may end, and the task that it stays in. */
  private readonly steps = new Map<number, { depth: number; task?: number }>();
  private readonly pausing = new Set<number>();
  private readonly lineCallback: number;
  private readonly errorCallback: number;
  private hasCleanups = false;
  /** Pending while the kernel has yet to hear of a change. */
  sending: Suspension;

  constructor(
    private readonly python: Bridge,
    private readonly lanes: Pick<Lanes, 'main' | 'withId' | 'onThread'>,
    private readonly host: TracerHost,
    private readonly justMyCode = true,
  ) {
    host.breakpoints.onChange = () => this.send();
    this.lineCallback = this.callback((lane, places, [line, marks]) =>
      this.beforeLine(lane, places, line, marks as PythonMarks | null),
    );
    this.errorCallback = this.callback((lane, places, [raise]) => this.raised(lane, places, raise as PythonRaise));
    this.send();
  }

  /** Before any of the file's code runs. */
  noteSource({ isPython, text }: SourceFile): void {
    if (this.hasCleanups || !isPython || !CLEANS_UP.test(text)) return;
    this.hasCleanups = true;
    this.send();
  }

  pause(laneId: number): void {
    const thread = this.lanes.withId(laneId)?.thread;
    if (thread === undefined) return;
    this.pausing.add(thread);
    this.stopAtNextLine(thread);
  }

  stopAtNextLine(thread: number): void {
    this.steps.set(thread, { depth: ANY_DEPTH });
    this.send();
  }

  /** The lane goes on from `site`, towards its goal if it has one. It must wait for the result. */
  resume(site: Site, goal: StepGoal | undefined): Suspension {
    // A pause may come right after the movement, and has told the kernel itself.
    if (goal?.reason === 'pause') return this.sending;
    const { maxDepth = -1, task } = goal ?? {};
    const { thread } = site.lane;
    const canEndStep = ({ scope: { activation } }: Place): boolean =>
      activation.isPython && activation.depth <= maxDepth;
    const frames = maxDepth === Infinity ? ANY_DEPTH : maxDepth < 0 ? 0 : stackOf(site).filter(canEndStep).length;
    // With no frame left, a step out of a task's only one still ends in another task.
    const depth = frames || (task === undefined ? 0 : -1);
    const before = this.steps.get(thread);
    if (depth === 0) this.forget(thread);
    else if (this.pausing.delete(thread) || depth !== before?.depth || task !== before.task) {
      this.steps.set(thread, { depth, task });
      this.send();
    }
    return this.sending;
  }

  /** The thread neither steps nor is to pause. */
  forget(thread: number): void {
    this.pausing.delete(thread);
    if (this.steps.delete(thread)) this.send();
  }

  private send(): void {
    const { breakpoints } = this.host;
    const sent = this.python.trace(
      this.lineCallback,
      { ...breakpoints.forPython(), justMyCode: this.justMyCode },
      [...this.steps].map(([thread, { depth, task }]) => [thread, depth, task ?? null]),
      [...this.pausing],
      [this.errorCallback, breakpoints.filters.includes('raised'), this.hasCleanups],
    );
    const sending: Suspension = (this.sending = sent?.then(() => {
      if (this.sending === sending) this.sending = undefined;
    }));
  }

  private callback(hear: (lane: Lane, places: PythonPlace[], rest: unknown[]) => Promise<Value>): number {
    const { python, lanes } = this;
    return python.addCallback({
      call: (thread, [places, ...rest]) =>
        lanes.onThread(thread, async (lane) =>
          python.inspect(() => hear(lane, places as unknown as PythonPlace[], rest)),
        ),
    });
  }

  /** A thread of the program's own stands on the main lane's statement, or in a Python program on nothing. */
  private statementOf(lane: Lane): Site {
    if (lane.site) return lane.site;
    const main = this.lanes.main.site as Site;
    const below = stackOf(main).at(-1)?.scope.activation.caller;
    return { ...(below && isRoot(below) ? below : main), lane };
  }

  /** Gives 0 if no step may end in the rest of the request. */
  private async beforeLine(
    lane: Lane,
    places: PythonPlace[],
    line: unknown,
    marks: PythonMarks | null,
  ): Promise<Value> {
    if (lane.isAside) return 0;
    const innermost = places.at(-1);
    if (innermost && typeof line === 'number') innermost.line = line;
    await this.host.openFiles(places);
    const site = pythonSite(this.statementOf(lane), places);
    const { breakpoints } = this.host;
    const { isPython, module } = site.scope.activation;
    if (line === null && !marks) await this.host.interrupted(site);
    else if (marks?.isAsked || (isPython && innermost && site.scope.modules.get(innermost.path) === module)) {
      if (breakpoints.heard(site, marks)) await readPythonVariables(site);
      await this.host.beforeLine(site);
    }
    return lane.signal?.aborted || !this.host.mayStep(lane) ? 0 : null;
  }

  private async raised(lane: Lane, places: PythonPlace[], raise: PythonRaise): Promise<null> {
    const { host } = this;
    try {
      if (lane.isAside || host.breakpoints.skipsStops(lane)) return null;
      await host.openFiles(places);
      const statement = this.statementOf(lane);
      const site = raise.isUncaught
        ? await failedSite(statement, raise.exception, host)
        : pythonSite(statement, places);
      if (site.scope !== statement.scope) await host.raised(site, raise);
      return null;
    } finally {
      drop(raise.exception);
    }
  }
}
