import { pythonSite } from '../../interpreter/core/python/frames';
import type { Run } from '../../interpreter/run';
import type { Lane, Site, Suspension } from '../../interpreter/state/lane';
import { type Place, stackOf } from '../../interpreter/state/scope';
import type { PythonPlace } from '../../python/operations';
import type { Value } from '../../python/values';
import type { Breakpoints } from '../breakpoints/breakpoints';
import type { Goal } from '../stepping';
import { readPythonVariables } from './variables';

/** As in `kedi_kernel/tracing.py`. */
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
  private readonly reaches = new Map<number, number>();
  private readonly pausing = new Set<number>();
  private readonly lines = new Map<string, number[]>();
  private readonly callback: number;
  /** Pending while the kernel has yet to hear of a change. */
  private sending: Suspension;

  constructor(
    private readonly run: Run,
    private readonly host: TracerHost,
  ) {
    this.callback = run.python.addCallback({
      call: (thread, [places, line]) =>
        run.lanes.onThread(thread, async (lane) =>
          run.python.inspect(() => this.reached(lane, places as unknown as PythonPlace[], line)),
        ),
    });
  }

  breakpointsChanged(path: string): void {
    this.lines.set(path, this.host.breakpoints.linesIn(path));
    this.send();
  }

  pause(laneId: number): void {
    const thread = this.run.lanes.withId(laneId)?.thread;
    if (thread === undefined) return;
    this.reaches.set(thread, ANY_DEPTH);
    this.pausing.add(thread);
    this.send();
  }

  /** The lane goes on from `site`, towards its goal if it has one. It must wait for the result. */
  resume(site: Site, goal: Goal | undefined): Suspension {
    // A pause may come right behind the movement, and has told the kernel itself.
    if (goal?.reason === 'pause') return this.sending;
    const maxDepth = goal?.maxDepth ?? -1;
    const { thread } = site.lane;
    const isInReach = ({ scope: { activation } }: Place): boolean =>
      activation.isPython && activation.depth <= maxDepth;
    const reach = maxDepth === Infinity ? ANY_DEPTH : maxDepth < 0 ? 0 : stackOf(site).filter(isInReach).length;
    if (this.pausing.delete(thread) || reach !== (this.reaches.get(thread) ?? 0)) {
      if (reach > 0) this.reaches.set(thread, reach);
      else this.reaches.delete(thread);
      this.send();
    }
    return this.sending;
  }

  private send(): void {
    const sent = this.run.python.trace(this.callback, [...this.lines], [...this.reaches], [...this.pausing]);
    const sending: Suspension = (this.sending = sent?.then(() => {
      if (this.sending === sending) this.sending = undefined;
    }));
  }

  /** Gives the reach that holds for the rest of the request, if that is not the lane's usual one. */
  private async reached(lane: Lane, places: PythonPlace[], line: Value | undefined): Promise<Value> {
    const innermost = places.at(-1);
    if (innermost && typeof line === 'number') innermost.line = line;
    const site = pythonSite(lane.site ?? { ...(this.run.lanes.main.site as Site), lane }, places);
    const { breakpoints } = this.host;
    if (line === null) await this.host.interrupted(site);
    else if (site.scope.activation.isPython && innermost?.path === site.scope.activation.module.source.path) {
      if (this.lines.get(innermost.path)?.includes(innermost.line)) await readPythonVariables(site);
      await this.host.beforeLine(site);
    }
    if (lane.signal?.aborted || breakpoints.onlyObserves(lane)) return 0;
    if (lane.thread > 0) return null;
    // A thread of the program's own has a new number at each call, so it keeps its reach itself.
    const reach = this.reaches.get(lane.thread) ?? 0;
    this.reaches.delete(lane.thread);
    return reach;
  }
}
