import type { Secrets } from '../../../base/secrets';
import type { Expression, HitCondition } from '../../../grammar/expression-tree';
import { andThen, type Eventually } from '../../eventually';
import { isTrue } from '../../expressions/containers';
import { evaluate } from '../../expressions/evaluate';
import { ordered } from '../../expressions/scalars';
import { AwaitingContext } from '../../expressions/waiting';
import type { Site } from '../../interpreter/state';
import type { Breakpoint } from '../../protocol/breakpoints';
import type { Reporter } from '../reporter';
import type { ModelScopes } from '../snapshots/model-scopes';
import { ScalarContext, SiteContext } from './contexts';
import { logText } from './logpoints';

export interface HitHost extends Pick<Reporter, 'say'> {
  readonly secrets: Secrets;
}

/** The ids of the breakpoints that stop a lane, if any does. */
export type Hit = number[] | undefined;
export type ScopesAt = (site: Site) => ModelScopes;

/** Applies conditions, hit counts and log messages, in that order. */
export class HitChecker {
  /** By id. The supervisor gives a breakpoint a new id when its options change. */
  private readonly hits = new Map<number, number>();
  private readonly scalars: ScalarContext;
  /** The conditions for which `scalars` has not been enough. */
  private readonly needMore = new WeakSet<Expression>();

  constructor(private readonly host: HitHost) {
    this.scalars = new ScalarContext(host.secrets);
  }

  /** Forgets the hits of all other breakpoints, whose ids the next debugger to attach may use again. */
  keepOnly(breakpoints: Breakpoint[]): void {
    const ids = new Set(breakpoints.map(({ id }) => id));
    for (const id of this.hits.keys()) if (!ids.has(id)) this.hits.delete(id);
  }

  /** Without `scopesAt` the site is past, and nothing is counted or logged. */
  hit(breakpoints: Breakpoint[], site: Site, scopesAt?: ScopesAt): Eventually<Hit> {
    for (let at = 0; at < breakpoints.length; at++) {
      if (!this.isFalseOnScalars(breakpoints[at]?.condition, site))
        return this.check(breakpoints.slice(at), site, scopesAt);
    }
    return undefined;
  }

  private isFalseOnScalars(condition: Expression | undefined, { scope }: Site): boolean {
    if (!condition || this.needMore.has(condition)) return false;
    const { scalars } = this;
    scalars.scope = scope;
    try {
      return !isTrue(evaluate(condition, scalars), scalars);
    } catch {
      this.needMore.add(condition);
      return false;
    } finally {
      scalars.scope = undefined;
    }
  }

  /** One after another, so that their messages come in order. */
  private check(breakpoints: Breakpoint[], site: Site, scopesAt?: ScopesAt): Eventually<Hit> {
    let hit: Eventually<Hit>;
    for (const breakpoint of breakpoints) {
      hit = andThen(hit, (ids: Hit) => {
        const stops = site.lane.bridge.inspect(() => this.stops(breakpoint, site, scopesAt));
        return andThen(stops, (does) => (does ? [...(ids ?? []), breakpoint.id] : ids));
      });
    }
    return hit;
  }

  private stops(breakpoint: Breakpoint, site: Site, scopesAt?: ScopesAt): Eventually<boolean> {
    const { condition, logMessage } = breakpoint;
    if (!scopesAt && logMessage) return false;
    const context = new SiteContext(site, this.host.secrets, scopesAt);
    const act = (holds: boolean): Eventually<boolean> => holds && (!scopesAt || this.countAndLog(breakpoint, context));
    try {
      const holds = !condition || new AwaitingContext(context).run((each) => isTrue(evaluate(condition, each), each));
      return holds instanceof Promise ? holds.then(act, (error) => this.explain(site, error)) : act(holds);
    } catch (error) {
      return this.explain(site, error);
    }
  }

  private countAndLog({ id, hitCondition, logMessage }: Breakpoint, context: SiteContext): Eventually<boolean> {
    if (hitCondition) {
      const hits = (this.hits.get(id) ?? 0) + 1;
      this.hits.set(id, hits);
      if (!isDue(hitCondition, hits)) return false;
    }
    if (!logMessage) return true;
    return logText(logMessage, context).then((text) => {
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

function isDue({ operator, count }: HitCondition, hits: number): boolean {
  if (operator === '%') return hits % count === 0;
  return operator === '==' ? hits === count : ordered(operator, hits, count) === true;
}
