/** Where a lane stops without a breakpoint: at the entry, after a step, or for a pause. */
import type { Place, Site } from '../interpreter/state';
import type { Movement } from '../protocol/messages';
import { awaitingCaller, innermostPythonPlace } from './python-frames';
import { ReturnTracker } from './returns';

/** The lane stops at its next statement that is no deeper than `maxDepth`. */
export interface StepGoal {
  reason: 'entry' | 'step' | 'pause';
  maxDepth: number;
  /** The asyncio task that the step stays in. */
  task?: number;
}

/** How deep a statement may be to end a movement that starts at `depth`. */
export function depthLimit(movement: Movement, depth: number): number {
  const limits = {
    stepIn: Infinity,
    stepBack: Infinity,
    next: depth,
    stepOut: depth - 1,
    continue: -1,
    reverseContinue: -1,
  };
  return limits[movement];
}

/** Of one lane. */
export class Stepping {
  goal: StepGoal | undefined = undefined;
  /** While it steps. */
  returns: ReturnTracker | undefined = undefined;
  /** Where its step began. */
  from: Site | undefined = undefined;
  /** Whether that was within a model call, as in a tool. */
  beganWithinCall = false;

  stopAtNext(reason: StepGoal['reason']): void {
    this.goal = { reason, maxDepth: Infinity };
  }

  /** The lane goes on from a stop. `maxDepth` is that of `depthLimit`. */
  leave(site: Site, maxDepth: number): void {
    const isStep = maxDepth >= 0;
    this.returns?.end();
    this.returns = isStep ? new ReturnTracker(site) : undefined;
    this.from = isStep ? site : undefined;
    this.beganWithinCall = isStep && site.lane.transactions > 0;
    if (!isStep) return;
    const place = innermostPythonPlace(site);
    // That was said of an earlier step.
    if (place) place.endsStep = undefined;
    const followsTask = maxDepth < Infinity && place?.awaitsOn === undefined;
    this.goal = { reason: 'step', maxDepth, task: followsTask ? place?.task : undefined };
  }

  /** Undefined unless the goal is reached at this statement. */
  reasonAt(site: Site, isBeforeEntry?: boolean): StepGoal['reason'] | undefined {
    const { goal } = this;
    if (!goal) return undefined;
    const endsStep = goal.task === undefined ? undefined : innermostPythonPlace(site)?.endsStep;
    if (!(endsStep ?? site.scope.activation.depth <= goal.maxDepth)) return undefined;
    return goal.reason === 'entry' && isBeforeEntry ? undefined : goal.reason;
  }

  /** A step that is unfinished when its job ends goes on in the lane that queued the job, so that it still stops. */
  transferTo(parent: Stepping | undefined): boolean {
    this.returns?.end();
    if (this.goal?.reason !== 'step') return false;
    this.goal = undefined;
    if (!parent || parent.goal) return false;
    parent.stopAtNext('step');
    return true;
  }

  /** A step in goes on in a call that another lane runs while this one's coroutine awaits it. */
  lendTo(callee: Stepping): boolean {
    if (callee.goal || this.goal?.reason !== 'step' || this.goal.maxDepth < Infinity) return false;
    [callee.goal, this.goal] = [this.goal, undefined];
    return true;
  }

  /** A step that outlasts such a call goes on in that coroutine. Gives the coroutine's site if it does. */
  returnTo(awaiting: Stepping | undefined): Place | undefined {
    const { goal, from } = this;
    const { caller, task } = (from && awaitingCaller(from)) ?? {};
    if (goal?.reason !== 'step' || !caller) return undefined;
    this.goal = this.from = undefined;
    if (!awaiting || awaiting.goal) return undefined;
    const maxDepth = Math.min(goal.maxDepth, caller.scope.activation.depth);
    awaiting.goal = { reason: 'step', maxDepth, task };
    return caller;
  }
}
