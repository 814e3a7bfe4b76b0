import type { Lanes } from '../interpreter/core/lanes/lanes';
import type { Lane, Site } from '../interpreter/state';
import type { LaneStates } from './lane-states';
import { awaitingCaller, innermostPythonPlace } from './python-frames';
import type { PythonTracer } from './python-tracer';

/** Carries a step from one lane to another, so that it still stops when its work goes on elsewhere. */
export class StepHandover {
  constructor(
    private readonly states: LaneStates,
    private readonly lanes: Lanes,
    private readonly tracer: PythonTracer,
  ) {}

  /** At each statement of a Python thread, which may be running a call that a stepping coroutine awaits. */
  threadReached(site: Site): void {
    const awaiting = this.laneAwaiting(site);
    if (awaiting && this.states.of(awaiting.id).stepping.lendTo(this.states.of(site.lane.id).stepping))
      this.tracer.forget(awaiting.thread);
  }

  threadReturned(lane: Lane): void {
    const { stepping } = this.states.of(lane.id);
    const awaiting = stepping.from && this.laneAwaiting(stepping.from);
    if (!awaiting) return;
    const state = this.states.of(awaiting.id);
    const caller = stepping.returnTo(state.stop ? undefined : state.stepping);
    this.tracer.forget(lane.thread);
    if (caller) void this.tracer.resume({ ...caller, lane: awaiting }, state.stepping.goal);
  }

  jobEnded(lane: Lane, origin: Site): void {
    const parent = this.states.of(origin.lane.id);
    const isHandedOver = this.states.of(lane.id).stepping.transferTo(parent.stop ? undefined : parent.stepping);
    // If no statement is left, the step ends in the Python that called for them.
    if (isHandedOver && innermostPythonPlace(origin))
      void this.tracer.resume(origin, { reason: 'step', maxDepth: origin.scope.activation.depth });
  }

  /** The lane whose coroutine awaits the call that `site` is in. */
  private laneAwaiting(site: Site): Lane | undefined {
    const awaiting = awaitingCaller(site);
    return awaiting && this.lanes.ofThread(awaiting.thread);
  }
}
