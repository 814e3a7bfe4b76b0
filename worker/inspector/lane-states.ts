import type { Failed } from '../interpreter/state';
import type { ModelCall } from '../models/call';
import type { ModelBoundary } from '../protocol/messages';
import type { Row } from '../protocol/snapshot';
import { type ModelScopes, modelScopes } from './snapshots/model-scopes';
import { Stepping } from './stepping';
import type { StoppedLane } from './stopped-lane';

interface LaneState {
  readonly stepping: Stepping;
  stop?: StoppedLane;
  previousLocals?: Row[];
  /** During a stop at an error that has a remedy. `changed` names what the user may have changed there. */
  failed?: Failed & { changed: Set<string> };
  /** Its scopes stay in view until the lane's next call. */
  latestCall?: { call: ModelCall; boundary: ModelBoundary };
}

/** What the inspector keeps for each lane, by its id. */
export class LaneStates {
  private readonly states: (LaneState | undefined)[] = [];

  of(lane: number): LaneState {
    return (this.states[lane] ??= { stepping: new Stepping() });
  }

  get stops(): StoppedLane[] {
    return this.states.flatMap((state) => state?.stop ?? []);
  }

  isPausing(lane: number): boolean {
    return this.of(lane).stepping.goal?.reason === 'pause';
  }

  callScopesOf(lane: number): ModelScopes {
    const latest = this.states[lane]?.latestCall;
    return latest ? modelScopes(latest.call, latest.boundary) : {};
  }

  forget(lane: number): void {
    this.states[lane] = undefined;
  }
}
