import type { Secrets } from '../../../base/secrets';
import type { Expression, HitCondition } from '../../../grammar/expression-tree';
import type { Eventually } from '../../eventually';
import { isTrue } from '../../expressions/containers';
import { evaluate } from '../../expressions/evaluate';
import { ordered } from '../../expressions/scalars';
import { Replay } from '../../expressions/waiting';
import type { Site } from '../../interpreter/state/lane';
import type { Breakpoint } from '../../protocol/breakpoints';
import type { Reporter } from '../reporter';
import type { ModelScopes } from '../snapshots/model-scopes';
import { logText } from './log';
import { ScalarWorld, SiteWorld } from './world';

export interface JudgeHost extends Pick<Reporter, 'say'> {
  readonly secrets: Secrets;
}

/** The ids of the breakpoints that stop a lane, if any does. */
export type Hit = number[] | undefined;
export type ScopesAt = (site: Site) => ModelScopes;

/** Applies conditions, hit counts and log messages, in that order. */
export class Judge {
  /** By id. The supervisor gives a breakpoint a new id when its options change. */
  private readonly hits = new Map<number, number>();
  private readonly scalars: ScalarWorld;
  /** The conditions for which `scalars` has not been enough. */
  private readonly involved = new WeakSet<Expression>();

  constructor(private readonly host: JudgeHost) {
    this.scalars = new ScalarWorld(host.secrets);
  }

  /** Forgets the hits of all other breakpoints, whose ids the next debugger to attach may use again. */
  keepOnly(breakpoints: Breakpoint[]): void {
    const ids = new Set(breakpoints.map(({ id }) => id));
    for (const id of this.hits.keys()) if (!ids.has(id)) this.hits.delete(id);
  }

  /** Without `scopesAt` the site is past, and nothing is counted or logged. */
  hit(breakpoints: Breakpoint[], site: Site, scopesAt?: ScopesAt): Eventually<Hit> {
    for (let at = 0; at < breakpoints.length; at++) {
      if (!this.isPlainlyFalse(breakpoints[at]?.condition, site)) return this.hitFrom(breakpoints, site, scopesAt, at);
    }
    return undefined;
  }

  private isPlainlyFalse(condition: Expression | undefined, { scope }: Site): boolean {
    if (!condition || this.involved.has(condition)) return false;
    const { scalars } = this;
    scalars.scope = scope;
    try {
      return !isTrue(evaluate(condition, scalars), scalars);
    } catch {
      this.involved.add(condition);
      return false;
    } finally {
      scalars.scope = undefined;
    }
  }

  private hitFrom(
    breakpoints: Breakpoint[],
    site: Site,
    scopesAt: ScopesAt | undefined,
    from: number,
    ids?: number[],
  ): Eventually<Hit> {
    for (let at = from; at < breakpoints.length; at++) {
      const breakpoint = breakpoints[at] as Breakpoint;
      const stops = site.lane.bridge.inspect(() => this.stops(breakpoint, site, scopesAt));
      if (stops instanceof Promise) {
        return stops.then((does) =>
          this.hitFrom(breakpoints, site, scopesAt, at + 1, does ? [...(ids ?? []), breakpoint.id] : ids),
        );
      }
      if (stops) (ids ??= []).push(breakpoint.id);
    }
    return ids;
  }

  private stops(breakpoint: Breakpoint, site: Site, scopesAt?: ScopesAt): Eventually<boolean> {
    if (!scopesAt && breakpoint.logMessage) return false;
    const world = new SiteWorld(site, this.host.secrets, scopesAt);
    const act = (holds: boolean): Eventually<boolean> => holds && (!scopesAt || this.act(breakpoint, site, world));
    try {
      const holds = !breakpoint.condition || holdsIn(world, breakpoint.condition);
      return holds instanceof Promise ? holds.then(act, (error) => this.explain(site, error)) : act(holds);
    } catch (error) {
      return this.explain(site, error);
    }
  }

  private act({ id, hitCondition, logMessage }: Breakpoint, site: Site, world: SiteWorld): Eventually<boolean> {
    if (hitCondition) {
      const hits = (this.hits.get(id) ?? 0) + 1;
      this.hits.set(id, hits);
      if (!isDue(hitCondition, hits)) return false;
    }
    if (!logMessage) return true;
    return logText(logMessage, world, site.lane.bridge, this.host.secrets).then((text) => {
      this.host.say(text);
      return false;
    });
  }

  private explain({ at }: Site, error: unknown): true {
    this.host.say(
      `Stopped at line ${at.line}, because the condition cannot be evaluated: ${(error as Error).message}.`,
    );
    return true;
  }
}

function holdsIn(world: SiteWorld, condition: Expression): Eventually<boolean> {
  return new Replay(world).run((each) => isTrue(evaluate(condition, each), each));
}

function isDue({ operator, count }: HitCondition, hits: number): boolean {
  if (operator === '%') return hits % count === 0;
  return operator === '==' ? hits === count : ordered(operator, hits, count) === true;
}
