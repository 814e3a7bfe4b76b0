import { type Secrets, VALUE_MARKER } from '../../../base/secrets';
import { hides, sensitivityOf } from '../../../base/sensitivity';
import type { DebugExpression } from '../../../grammar/expression-tree';
import { evaluate, giveUp, type ScalarNames } from '../../expressions/evaluate';
import type { Scalar } from '../../expressions/scalars';
import { Capture, type Scope, type Site } from '../../interpreter/state';
import { Float } from '../../python';
import { Renamed } from '../snapshots/describing';
import type { ModelScopes } from '../snapshots/model-scopes';

export type ScopesAt = (site: Site) => ModelScopes;

/** Serves the usual condition, over scalars that the variables view shows whole, with no trip and no allocation. */
export class ConditionShortcut implements ScalarNames {
  private site: Site | undefined;
  private scopesAt: ScopesAt | undefined;

  constructor(private readonly secrets: Secrets) {}

  /** Undefined where CPython has to evaluate it. */
  take({ simple }: DebugExpression, site: Site, scopesAt?: ScopesAt): Scalar | undefined {
    if (!simple) return undefined;
    this.site = site;
    this.scopesAt = scopesAt;
    try {
      return evaluate(simple, this);
    } catch {
      return undefined;
    } finally {
      this.site = this.scopesAt = undefined;
    }
  }

  read(name: string): Scalar {
    const site = this.site as Site;
    const binding = site.scope.find(name);
    const value = binding ? binding.peek : this.inModelScopes(site, name);
    if (!(value instanceof Capture)) return this.shown(name, value);
    return value.state === 'filled' ? this.shown(name, this.shown(value.name, value.value)) : giveUp();
  }

  isBuiltIn(name: string): boolean {
    const { scope } = this.site as Site;
    return !scope.find(name) && !isDefined(scope, name);
  }

  /** Only texts and a variable's `old` and `new`: any other number there may stand for a float. */
  private inModelScopes(site: Site, name: string): Scalar {
    const scopes = isDefined(site.scope, name) ? [] : Object.values(this.scopesAt?.(site) ?? {});
    const value = scopes.find((entries) => entries && Object.hasOwn(entries, name))?.[name];
    if (value instanceof Renamed && !hides(value.sensitivity, value.value)) return this.shown(name, value.value);
    return typeof value === 'string' ? value : giveUp();
  }

  private shown(name: string, value: unknown): Scalar {
    const isShown =
      typeof value === 'number' || value instanceof Float
        ? !this.secrets.mayBeNumber
        : typeof value === 'string'
          ? value !== VALUE_MARKER && this.secrets.find(value).length === 0
          : typeof value === 'boolean' || value === null;
    return isShown && !hides(sensitivityOf(name), value) ? (value as Scalar) : giveUp();
  }
}

function isDefined({ activation }: Scope, name: string): boolean {
  return (
    activation.module.preludeNames.has(name) || Boolean(activation.findProcedure(name) ?? activation.findType(name))
  );
}
