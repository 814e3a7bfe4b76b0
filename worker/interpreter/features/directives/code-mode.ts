import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import { CODE_MODE_LIMITS, type CodeModeSettings } from '../../../models/code-mode/settings';
import type { Site } from '../../state';
import { type BlockDirective, dataOf, fieldsOf, isEnabled, requireCount } from './values';

const LIMITS = Object.keys(CODE_MODE_LIMITS) as (keyof typeof CODE_MODE_LIMITS)[];
const TIMES = ['max_feed_seconds', 'request_timeout'];
/** Monty refuses a duration that its clock cannot hold. */
const MOST_SECONDS = 1e9;

/** Undefined if it is off. A block is there to configure code mode, so it is on unless it says otherwise. */
export async function codeModeOf(site: Site, directive: BlockDirective): Promise<CodeModeSettings | undefined> {
  const fields = fieldsOf(directive, ['enabled', 'preload_tools', ...LIMITS]);
  const preload = directive.fields.find(({ name }) => name === 'preload_tools');
  const settings = { ...CODE_MODE_LIMITS, preload_tools: [...new Set(await namesIn(site, preload))] };
  for (const name of LIMITS) {
    const setting = fields[name];
    if (!setting) continue;
    const data = await dataOf(site, setting);
    if (!TIMES.includes(name)) settings[name] = requireCount(data, name, 1, Number.MAX_SAFE_INTEGER);
    else if (typeof data === 'number' && data > 0) settings[name] = Math.min(data, MOST_SECONDS);
    else throw new KediError('ValueError', `${name} must be a number of seconds, above 0`);
  }
  if (fields.default_search_limit && settings.default_search_limit > settings.max_search_limit)
    throw new KediError('ValueError', 'default_search_limit must not be above max_search_limit');
  settings.default_search_limit = Math.min(settings.default_search_limit, settings.max_search_limit);
  const toggle = directive.value ?? fields.enabled;
  return !toggle || (await isEnabled(site, 'codemode', toggle)) ? settings : undefined;
}

async function namesIn(site: Site, field: tree.Field | undefined): Promise<string[]> {
  const { value, items = [] } = field ?? {};
  if (!value) return items.map(({ text }) => text);
  const names = [value.kind === 'raw' ? value.text : await dataOf(site, value)].flat();
  if (names.every((name) => typeof name === 'string')) return names;
  throw new KediError('TypeError', 'preload_tools must be the name of a tool, or a list of them');
}
