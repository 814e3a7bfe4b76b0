import type { KediError } from '../errors';
import type { Lanes } from '../interpreter/core/lanes/lanes';
import { frameNumbers, pythonSite } from '../interpreter/core/python/frames';
import { Binding, type Lane, type Place, type Site, stackOf, type Suspension } from '../interpreter/state';
import { budgets } from '../protocol/budgets';
import { type Bridge, INSPECTOR_THREAD, type PythonMarks, type PythonPlace, type Value } from '../python';
import type { Breakpoints } from './breakpoints/breakpoints';
import type { StepGoal } from './stepping';

/** As in `kedi_kernel/tracing/stepping.py`. */
const ANY_DEPTH = 1 << 30;

export interface TracerHost {
  readonly breakpoints: Breakpoints;
  /** Decides whether the lane stops before this line. */
  beforeLine(site: Site): Suspension;
  /** The same for a pause that finds the lane within a statement. */
  interrupted(site: Site): Suspension;
}

/** Tells the kernel which Python lines could stop a lane, and makes a site of each that it reports. */
export class PythonTracer {
  /** By kernel thread: how many Python frames deep its step may end. */
  private readonly stepDepths = new Map<number, number>();
  private readonly pausing = new Set<number>();
  private readonly callback: number;
  /** Pending while the kernel has yet to hear of a change. */
  sending: Suspension;

  constructor(
    private readonly python: Bridge,
    private readonly lanes: Pick<Lanes, 'main' | 'withId' | 'onThread'>,
    private readonly host: TracerHost,
    private readonly justMyCode = true,
  ) {
    host.breakpoints.onChange = () => this.send();
    this.callback = python.addCallback({
      call: (thread, [places, line, marks]) =>
        lanes.onThread(thread, async (lane) =>
          python.inspect(() => this.beforeLine(lane, places as unknown as PythonPlace[], line, marks as PythonMarks | null)),
        ),
    });
    this.send();
  }

  pause(laneId: number): void {
    const thread = this.lanes.withId(laneId)?.thread;
    if (thread === undefined) return;
    this.stepDepths.set(thread, ANY_DEPTH);
    this.pausing.add(thread);
    this.send();
  }

  /** The lane goes on from `site`, towards its goal if it has one. It must wait for the result. */
  resume(site: Site, goal: StepGoal | undefined): Suspension {
    // A pause may come right after the movement, and has told the kernel itself.
    if (goal?.reason === 'pause') return this.sending;
    const maxDepth = goal?.maxDepth ?? -1;
    const { thread } = site.lane;
    const canEndStep = ({ scope: { activation } }: Place): boolean =>
      activation.isPython && activation.depth <= maxDepth;
    const depth = maxDepth === Infinity ? ANY_DEPTH : maxDepth < 0 ? 0 : stackOf(site).filter(canEndStep).length;
    if (this.pausing.delete(thread) || depth !== (this.stepDepths.get(thread) ?? 0)) {
      if (depth > 0) this.stepDepths.set(thread, depth);
      else this.stepDepths.delete(thread);
      this.send();
    }
    return this.sending;
  }

  private send(): void {
    const breakpoints = { ...this.host.breakpoints.forPython(), justMyCode: this.justMyCode };
    const sent = this.python.trace(this.callback, breakpoints, [...this.stepDepths], [...this.pausing]);
    const sending: Suspension = (this.sending = sent?.then(() => {
      if (this.sending === sending) this.sending = undefined;
    }));
  }

  /** Gives the step depth that holds for the rest of the request, if that is not the lane's usual one. */
  private async beforeLine(lane: Lane, places: PythonPlace[], line: Value | undefined, marks: PythonMarks | null): Promise<Value> {
    if (lane.isAside) return 0;
    const innermost = places.at(-1);
    if (innermost && typeof line === 'number') innermost.line = line;
    const site = pythonSite(lane.site ?? { ...(this.lanes.main.site as Site), lane }, places);
    const { breakpoints } = this.host;
    const { isPython, module } = site.scope.activation;
    if (line === null && !marks) await this.host.interrupted(site);
    else if (marks?.isAsked || (isPython && innermost && site.scope.modules.get(innermost.path) === module)) {
      if (breakpoints.heard(site, marks)) await readPythonVariables(site);
      await this.host.beforeLine(site);
    }
    if (lane.signal?.aborted || breakpoints.skipsStops(lane)) return 0;
    if (lane.thread > 0) return null;
    // A thread of the program's own has a new number at each call, so it keeps its step depth itself.
    const depth = this.stepDepths.get(lane.thread) ?? 0;
    this.stepDepths.delete(lane.thread);
    return depth;
  }
}

/** Fills the scopes of Python frames, which are empty until a stop or a condition needs them. */
export async function readPythonVariables(site: Site): Promise<void> {
  const frames = stackOf(site).slice(0, budgets.frames);
  const scopes = frames.map(({ scope }) => scope).filter((scope) => frameNumbers.has(scope));
  if (scopes.length === 0) return;
  const numbers = scopes.map((scope) => frameNumbers.get(scope) as number);
  const read = await site.lane.bridge.ask(INSPECTOR_THREAD, 'frameVariables', numbers);
  for (const [at, { variables }] of scopes.entries()) {
    if (read[at]) variables.clear();
    for (const [name, value] of read[at] ?? []) variables.set(name, new Binding(value));
  }
}

/** The Python line that raised `error`, within the statement at `site`. */
export async function failedSite(site: Site, { exception }: KediError): Promise<Site> {
  if (!exception) return site;
  return pythonSite(site, await site.lane.bridge.ask(INSPECTOR_THREAD, 'failedFrames', exception));
}
