/** The directives that govern tools: approval, hooks and budgets. */
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import type { Amounts, Dimension } from '../../../models/agent/agent';
import { HOOK_EVENTS, type HookEvent, type Policy } from '../../../models/agent/tool';
import type { Configuration, Scope, Site } from '../../state';
import { type BlockDirective, fieldsOf, requireCallable, switchOf, valueOf } from './values';

export async function policyOf(site: Site, setting: tree.Setting): Promise<Policy> {
  const value = await valueOf(site, setting);
  if (typeof value !== 'string') return { handler: await requireCallable(site, value, 'an approval handler') };
  if (value === 'allow' || value === 'deny') return value;
  throw new KediError('ValueError', 'an approval policy must be one of allow, deny');
}

export async function hooksOf(
  site: Site,
  directive: BlockDirective,
  before: Configuration['hooks'],
): Promise<Configuration['hooks']> {
  if (directive.value) return { ...before, enabled: await switchOf(site, directive.value, '> hooks:') };
  fieldsOf(directive, HOOK_EVENTS);
  let { handlers } = before;
  for (const { name, value } of directive.fields) {
    const event = name as HookEvent;
    const added = await site.lane.python('handlersIn', await valueOf(site, value as tree.Setting));
    const isDirect = site.scope.profile === undefined;
    handlers =
      added.length === 0
        ? handlers.filter((hook) => hook.event !== event)
        : [...handlers, ...added.map((handler) => ({ event, handler, isDirect }))];
  }
  return { enabled: true, handlers };
}

export function limitsOf({ fields }: BlockDirective): Amounts {
  return Object.fromEntries(
    fields.map(({ name, value }) => [
      name.replace(/_limit$/, ''),
      Number(value?.kind === 'given' ? value.value : (value as tree.Raw).text),
    ]),
  );
}

/** A budget belongs to the running scope, not to the record, and can only narrow. */
export function narrowBudget(scope: Scope, limits: Amounts = {}): void {
  for (const [dimension, limit] of Object.entries(limits) as [Dimension, number][]) {
    scope.limits = { ...scope.limits, [dimension]: Math.min(limit, scope.limits?.[dimension] ?? Infinity) };
  }
}
