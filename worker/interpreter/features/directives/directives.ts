/** What each directive makes of the record before it. Profiles merge by the same rules. */
import type * as tree from '../../../../grammar/tree';
import { DIRECTIVE_EFFORTS } from '../../../../base/model-traits';
import { KediError } from '../../../errors';
import type { Json } from '../../../models/request';
import { render } from '../../core/text';
import type { Configuration, Site } from '../../state';
import { agentOf } from './agent-connection';
import { hooksOf, limitsOf, narrowBudget, policyOf } from './agent-directives';
import { artifactsOf } from './artifacts';
import { ADAPTERS, backendNameOf, requireKnownFeature } from './backends';
import { codeModeOf } from './code-mode';
import { use, withoutGuidance } from './profiles';
import { mcpServerOf, skillsOf } from './tool-sources';
import {
  type BlockDirective,
  callableIn,
  dataOf,
  type DirectiveContext,
  fieldsOf,
  isEnabled,
  requireCount,
  isSwitchedOn,
  valueOf,
  wordOf,
} from './values';

export async function changesOf(
  context: DirectiveContext,
  site: Site,
  directive: tree.Directive,
  before: Configuration,
): Promise<Partial<Configuration>> {
  switch (directive.word) {
    case 'model':
      return { model: await wordOf(site, directive.value, 'a model') };
    case 'fallback':
      return { fallback: await fallbackOf(site, directive.values) };
    case 'effort':
      return { effort: await wordOf(site, directive.value, 'the effort', DIRECTIVE_EFFORTS) };
    case 'adapter':
      return { backend: { kind: 'adapter', name: await backendNameOf(site, directive.value, 'an adapter', ADAPTERS) } };
    case 'agent':
      return { backend: await agentOf(site, directive) };
    case 'instructions': {
      const instructions = await render(site, directive.text);
      site.lane.listener?.reads?.instructed({ ...site, at: directive }, instructions);
      return { instructions, capabilities: withoutGuidance(before) };
    }
    case 'requires':
      return { requires: [...before.requires, ...directive.names.map(({ name }) => requireKnownFeature(name))] };
    case 'settings':
      return { settings: { ...before.settings, ...(await settingsOf(context, site, directive)) } };
    case 'history':
      return { history: await historyOf(site, directive, before.history) };
    case 'use':
      return use(context, site, directive.names, before);
    case 'approval':
      return { approval: await policyOf(site, directive.value) };
    case 'hooks':
      return { hooks: await hooksOf(site, directive, before.hooks) };
    case 'budget':
      narrowBudget(site.scope, limitsOf(directive));
      return {};
    case 'artifacts':
      return { artifacts: { ...before.artifacts, ...(await artifactsOf(site, directive)) } };
    case 'codemode':
      return { codemode: await codeModeOf(site, directive) };
    case 'mcp':
      return { mcp: [...before.mcp, await mcpServerOf(context, site, directive)] };
    case 'skills':
      return { skills: await skillsOf(context, site, directive) };
  }
}

async function fallbackOf(site: Site, settings: tree.Setting[]): Promise<string[]> {
  const models: Json[] = [];
  for (const setting of settings) models.push(...[await dataOf(site, setting)].flat());
  if (models.every((model) => typeof model === 'string')) return models;
  throw new KediError('TypeError', 'a fallback must be a model id or a list of them');
}

async function settingsOf(
  { addSecrets }: DirectiveContext,
  site: Site,
  { fields }: BlockDirective,
): Promise<Record<string, Json>> {
  const settings: Record<string, Json> = {};
  for (const { name, value } of fields) if (value) settings[name] = await settingOf(site, name, value);
  addSecrets({ api_key: settings.api_key, ...(settings.extra_headers as object | undefined) });
  addSecrets({ ...(settings.env as object | undefined) });
  return settings;
}

async function settingOf(site: Site, name: string, value: tree.Setting): Promise<Json> {
  // These hold LangChain's objects, which have no JSON form and are never sent. It counts only whether there is one.
  if (name === 'callbacks' || name === 'rate_limiter') return (await valueOf(site, value)) === null ? null : true;
  const data = await dataOf(site, value);
  return name === 'tool_reason' && data !== null ? isSwitchedOn(data, 'the setting tool_reason') : data;
}

async function historyOf(
  site: Site,
  directive: BlockDirective,
  before: Configuration['history'],
): Promise<Configuration['history']> {
  const fields = fieldsOf(directive, [
    'enabled',
    'processor',
    'processor_condition',
    'compaction_mode',
    'compaction_threshold',
  ]);
  const history = { ...before, enabled: await isEnabled(site, 'history', directive.value ?? fields.enabled) };
  if (fields.processor) {
    history.processor = await callableIn(site, fields.processor, 'a processor');
    history.condition = undefined;
  }
  if (fields.processor_condition)
    history.condition = await callableIn(site, fields.processor_condition, 'a processor_condition');
  const mode =
    fields.compaction_mode && (await wordOf(site, fields.compaction_mode, 'compaction_mode', ['native', 'disabled']));
  if (mode) history.compaction = mode === 'native' ? {} : undefined;
  if (mode === 'native' && !history.enabled)
    throw new KediError('CompactionSettingsError', 'native compaction requires history to be enabled');
  if (fields.compaction_threshold) {
    if (!history.compaction)
      throw new KediError('CompactionSettingsError', 'a compaction_threshold needs compaction_mode: native');
    const threshold = requireCount(await dataOf(site, fields.compaction_threshold), 'compaction_threshold', 1);
    history.compaction = { threshold };
  }
  if (history.condition && !history.processor)
    throw new KediError('ValueError', 'a processor_condition needs a processor');
  return history;
}
