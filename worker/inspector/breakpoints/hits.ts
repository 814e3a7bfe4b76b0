import type { Secrets } from '../../../base/secrets';
import type { DebugExpression, HitCondition } from '../../../grammar/expression-tree';
import { andThen, type Eventually } from '../../eventually';
import { isTrue } from '../../expressions/scalars';
import { ordered } from '../../expressions/scalars';
import type { Site } from '../../interpreter/state';
import type { Breakpoint } from '../../protocol/breakpoints';
import { evaluateAt } from '../evaluation/evaluate';
import type { Reporter } from '../reporter';
import type { ModelScopes } from '../snapshots/model-scopes';
import { canWaitFor, namesOf, waitOnLane } from './answers';
import { Logpoints } from './logpoints';
import { ConditionShortcut, type ScopesAt } from './shortcut';

export interface HitHost extends Pick<Reporter, 'say'> {
  readonly secrets: Secrets;
}

/** The ids of the breakpoints that stop a lane, if any does. */
export type Hit = number[] | undefined;

/** Whether a condition holds, or why that is not known. */
type Verdict = boolean | string;

/** Applies conditions, hit counts and log messages, in that order. */
export class HitChecker {
  readonly logpoints: Logpoints;
  /** By id. The supervisor gives a breakpoint a new id when its options change. */
  private readonly hits = new Map<number, number>();
  private readonly shortcut: ConditionShortcut;

  constructor(private readonly host: HitHost) {
    this.shortcut = new ConditionShortcut(host.secrets);
    this.logpoints = new Logpoints(host.secrets, this.shortcut, (text) => host.say(text));
  }

  /** Forgets the hits of all other breakpoints, whose ids the next debugger to attach may use again. */
  keepOnly(breakpoints: Breakpoint[]): void {
    const ids = new Set(breakpoints.map(({ id }) => id));
    for (const id of this.hits.keys()) if (!ids.has(id)) this.hits.delete(id);
  }

  /** The kernel counts the hits on Python's lines for as long as it can judge them. */
  setHits(id: number, count: number): void {
    this.hits.set(id, count);
  }

  hit(breakpoints: Breakpoint[], site: Site, scopesAt: ScopesAt): Eventually<Hit> {
    for (let at = 0; at < breakpoints.length; at++) {
      const condition = breakpoints[at]?.condition;
      const value = condition && this.shortcut.take(condition, site, scopesAt);
      if (value === undefined || isTrue(value)) return this.check(breakpoints.slice(at), site, scopesAt);
    }
    return undefined;
  }

  async hitWithoutCounting(breakpoints: Breakpoint[], site: Site, isPast: boolean, own?: ModelScopes): Promise<Hit> {
    const ids: number[] = [];
    for (const { id, condition, logMessage } of breakpoints) {
      const verdict = !logMessage && (await this.judge(condition, site, own && (() => own), isPast));
      if (typeof verdict === 'string' ? this.explain(site, verdict) : verdict) ids.push(id);
    }
    return ids.length > 0 ? ids : undefined;
  }

  judgePast(condition: DebugExpression, site: Site, own?: ModelScopes): Eventually<Verdict> {
    return this.judge(condition, site, own && (() => own), true);
  }

  /** One after another, so that their messages come in order. */
  private check(breakpoints: Breakpoint[], site: Site, scopesAt: ScopesAt): Eventually<Hit> {
    let hit: Eventually<Hit>;
    for (const breakpoint of breakpoints) {
      hit = andThen(hit, (ids: Hit) => {
        const stops = andThen(this.judge(breakpoint.condition, site, scopesAt), (verdict) =>
          typeof verdict === 'string'
            ? this.explain(site, verdict)
            : verdict && this.countAndLog(breakpoint, site, scopesAt),
        );
        return andThen(stops, (does) => (does ? [...(ids ?? []), breakpoint.id] : ids));
      });
    }
    return hit;
  }

  /** Without `scopesAt` the lane is stopped, and does not wait. */
  private judge(
    condition: DebugExpression | undefined,
    site: Site,
    scopesAt?: ScopesAt,
    isPast = false,
  ): Eventually<Verdict> {
    if (!condition) return true;
    const value = this.shortcut.take(condition, site, scopesAt);
    if (value !== undefined) return isTrue(value);
    const options = { secrets: this.host.secrets, modelScopes: scopesAt?.(site), asTruth: true, isPast };
    return evaluateAt(site, condition.source, options).then(
      async (outcome) => {
        if (outcome.kind === 'value') return outcome.value === true;
        if (outcome.kind === 'refused') return outcome.message;
        if (outcome.kind === 'redacted') return 'it reads a redacted value';
        if (!scopesAt || !canWaitFor(site, outcome.captures))
          return `it reads ${namesOf(outcome.captures)}, whose answer cannot be waited for here`;
        await waitOnLane(site, outcome.captures);
        return this.judge(condition, site, scopesAt);
      },
      (error: Error) => error.message,
    );
  }

  private countAndLog(
    { id, hitCondition, logMessage }: Breakpoint,
    site: Site,
    scopesAt: ScopesAt,
  ): Eventually<boolean> {
    if (hitCondition) {
      const hits = (this.hits.get(id) ?? 0) + 1;
      this.hits.set(id, hits);
      if (!isDue(hitCondition, hits)) return false;
    }
    return !logMessage || this.logpoints.log(logMessage, site, scopesAt).then(() => false);
  }

  private explain({ at }: Site, why: string): true {
    this.host.say(`Stopped at line ${at.line}, because the condition cannot be evaluated: ${why}.`);
    return true;
  }
}

export function isDue({ operator, count }: HitCondition, hits: number): boolean {
  if (operator === '%') return hits % count === 0;
  return operator === '==' ? hits === count : ordered(operator, hits, count) === true;
}
