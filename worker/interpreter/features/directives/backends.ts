/** What Kedi's model frameworks take, and what of it we do. Both frameworks mean the same to a program. */
import { canonicalEffort } from '../../../../base/model-traits';
import { refused, refusedPackageAdapter } from '../../../../base/refusals';
import type * as tree from '../../../../grammar/tree';
import { KediError, unsupported } from '../../../errors';
import type { CallPlan } from '../../../models/plan';
import { LANGCHAIN_SETTINGS, PROGRAM_SETTINGS } from '../../../models/providers/settings';
import type { Json } from '../../../models/request';
import type { Configuration, Site } from '../../state';
import { requireCount, wordOf } from './values';

export const ADAPTERS = ['pydantic', 'langchain'];

const words = (text: string): string[] => text.split(/\s+/);

const FEATURES = words(`structured_output profile_override model_override effort settings stateful_history
  history_replay history_processing tool_registration native_approvals native_approval_handler hooks
  subagents background_subagents mcp artifacts codemode native_compaction native_artifacts capabilities deferred_tools
  model_fallback live_subagent_input subagent_interrupt request_budget tool_attempt_budget media_input image_output
  audio_output stream_events`);

const LANGCHAIN_SPELLINGS: Record<string, string> = {
  stop: 'stop_sequences',
  model_kwargs: 'extra_body',
  max_retries: 'request_retries',
};

const DEFAULT_RETRIES = 2;
const DEFAULT_CONTEXT_LIMIT = 200_000;
const LEAST_CONTEXT_LIMIT = 32_768;

export function requireKnownFeature(name: string): string {
  if (FEATURES.includes(name)) return name;
  throw new KediError('ValueError', `> requires: does not know '${name}'`);
}

function refuseAny(names: readonly string[], refusal: (name: string) => string | undefined): void {
  const feature = names.map(refusal).find(Boolean);
  if (feature) throw unsupported(feature);
}

/** One of `builtIn`. Kedi also takes the adapters of the packages that the file imports. */
export async function backendNameOf(
  site: Site,
  setting: tree.Setting,
  what: string,
  builtIn: string[],
): Promise<string> {
  const { packageAdapters } = site.scope.activation.module;
  const name = await wordOf(site, setting, what, [...builtIn, ...packageAdapters]);
  refuseAny([name], (each) => refusedPackageAdapter(each, packageAdapters));
  return name;
}

export type RequestOptions = Pick<CallPlan, 'settings' | 'effort' | 'retries' | 'contextLimit'> & { adapter: string };

/** Checks that a call can be made under this record, and sorts out its settings. */
export function requestOptions(configuration: Configuration, defaultAdapter = 'pydantic'): RequestOptions {
  const { backend = { kind: 'adapter', name: defaultAdapter }, requires } = configuration;
  if (backend.kind === 'agent') {
    refuseAny([backend.name], refused.agent);
    if (compactionSettings(configuration).compaction_mode)
      throw new KediError(
        'CompactionSettingsError',
        `native compaction is not supported by the agent '${backend.name}'`,
      );
    return { adapter: backend.name, settings: {}, retries: 0, contextLimit: Infinity };
  }
  if (!ADAPTERS.includes(backend.name))
    throw new KediError('ValueError', `the default adapter must be ${ADAPTERS.join(' or ')}`);

  const isLangchain = backend.name === 'langchain';
  if (isLangchain && requires.includes('deferred_tools'))
    throw new KediError('ValueError', "the adapter 'langchain' lacks the required feature 'deferred_tools'");
  const given = Object.entries(configuration.settings).filter(([, value]) => value !== null);
  if (isLangchain)
    refuseAny(
      given.map(([name]) => name),
      refused.langchainSetting,
    );
  const all = Object.fromEntries(
    given.map(([name, value]) => [(isLangchain && LANGCHAIN_SPELLINGS[name]) || name, value]),
  );
  const isSent = ([name]: [string, Json]): boolean =>
    Object.hasOwn(PROGRAM_SETTINGS, name) || (isLangchain && Object.hasOwn(LANGCHAIN_SETTINGS, name));
  const effort = isLangchain && typeof all.reasoning_effort === 'string' ? all.reasoning_effort : configuration.effort;
  const contextLimit = all.context_limit ?? DEFAULT_CONTEXT_LIMIT;
  return {
    adapter: backend.name,
    settings: { ...Object.fromEntries(Object.entries(all).filter(isSent)), ...compactionSettings(configuration) },
    effort: effort && canonicalEffort(effort),
    retries: requireCount(all.request_retries ?? DEFAULT_RETRIES, 'the setting request_retries', 0),
    contextLimit: requireCount(contextLimit, 'the setting context_limit', LEAST_CONTEXT_LIMIT),
  };
}

function compactionSettings({ history: { enabled, compaction } }: Configuration): Record<string, Json> {
  if (!enabled || !compaction) return {};
  const { threshold } = compaction;
  return { compaction_mode: 'native', ...(threshold && { compaction_threshold: threshold }) };
}
