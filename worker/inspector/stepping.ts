/** Where a lane stops without a breakpoint: at the entry, after a step, or for a pause. */
import type { Site } from '../interpreter/state';
import type { Movement } from '../protocol/messages';
import { ReturnTracker } from './returns';

/** The lane stops at its next statement that is no deeper than `maxDepth`. */
export interface StepGoal {
  reason: 'entry' | 'step' | 'pause';
  maxDepth: number;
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

  stopAtNext(reason: StepGoal['reason']): void {
    this.goal = { reason, maxDepth: Infinity };
  }

  /** The lane goes on from a stop. `maxDepth` is that of `depthLimit`. */
  leave(site: Site, maxDepth: number): void {
    const isStep = maxDepth >= 0;
    this.returns?.end();
    this.returns = isStep ? new ReturnTracker(site) : undefined;
    if (isStep) this.goal = { reason: 'step', maxDepth };
  }

  /** Undefined unless the goal is reached at this statement. */
  reasonAt({ scope }: Site, isBeforeEntry?: boolean): StepGoal['reason'] | undefined {
    const { goal } = this;
    if (!goal || scope.activation.depth > goal.maxDepth) return undefined;
    return goal.reason === 'entry' && isBeforeEntry ? undefined : goal.reason;
  }

  /** A step that is unfinished when its job ends goes on in the lane that queued the job, so that it still stops. */
  transferTo(parent: Stepping | undefined): void {
    this.returns?.end();
    if (this.goal?.reason !== 'step') return;
    if (parent && !parent.goal) parent.stopAtNext('step');
    this.goal = undefined;
  }
}
