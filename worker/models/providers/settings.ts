/** The settings that a request may carry, checked before anything is sent. */
import { isRecord } from '../../../base/json';
import { canonicalEffort, type Effort, EFFORTS, efforts, type Traits } from '../../../base/model-traits';
import { KediError, unsupported } from '../../errors';
import type { Json, ModelRequest } from '../request';

interface Kind<Value> {
  name: string;
  holds: (value: unknown) => value is Value;
}

function kind<Value>(name: string, holds: (value: unknown) => boolean): Kind<Value> {
  return { name, holds: (value): value is Value => holds(value) };
}

function oneOf<const Values extends unknown[]>(...values: Values): Kind<Values[number]> {
  return kind(`one of ${values.join(', ')}`, (value) => values.includes(value));
}

const isText = (value: unknown): boolean => typeof value === 'string';
const text = kind<string>('a string', isText);
const number = kind<number>('a number', Number.isFinite);
const count = kind<number>('an integer above 0', (value) => Number.isInteger(value) && (value as number) > 0);
const dict = kind<Record<string, Json>>('a dict', isRecord);

/** Those of `> settings:` that are sent. */
export const PROGRAM_SETTINGS = {
  temperature: number,
  top_p: number,
  max_tokens: count,
  seed: kind<number>('an integer', Number.isInteger),
  presence_penalty: number,
  frequency_penalty: number,
  stop_sequences: kind<string[]>('a list of strings', (value) => Array.isArray(value) && value.every(isText)),
  logit_bias: dict,
  timeout: kind<number>('a number of seconds above 0', (value) => typeof value === 'number' && value > 0),
  extra_headers: kind<Record<string, string>>(
    'a dict of strings',
    (value) => isRecord(value) && Object.values(value).every(isText),
  ),
  extra_body: dict,
  service_tier: oneOf('auto', 'default', 'flex', 'priority'),
  thinking: oneOf(true, false, ...efforts('minimal', 'xhigh')),
  response_cache: oneOf(true, false),
  response_cache_ttl: count,
  tool_choice: oneOf('none', 'auto', 'required'),
  parallel_tool_calls: oneOf(true, false),
};

/** Sent as well under `> adapter: langchain`. */
export const LANGCHAIN_SETTINGS = { api_key: text, base_url: text, organization: text };

const KINDS = {
  ...PROGRAM_SETTINGS,
  ...LANGCHAIN_SETTINGS,
  // These two come from `> history:`.
  compaction_mode: oneOf('native'),
  compaction_threshold: count,
  voice: text,
  // No program writes this one: the answer's type sets it.
  output_media: oneOf('image', 'audio'),
};

export type SettingName = keyof typeof KINDS;
export type Settings = { [Name in SettingName]?: (typeof KINDS)[Name] extends Kind<infer Value> ? Value : never };

export function checkedSettings({ settings }: ModelRequest): Settings {
  const given = Object.entries(settings).filter(([, value]) => value !== null && value !== undefined);
  for (const [name, value] of given) {
    if (!Object.hasOwn(KINDS, name)) throw unsupported(`the setting '${name}'`);
    const expected = KINDS[name as SettingName];
    if (!expected.holds(value)) throw new KediError('ValueError', `the setting '${name}' must be ${expected.name}`);
  }
  return Object.fromEntries(given);
}

/** Turning off a cache that a provider lacks asks nothing of it. */
export function isAskedFor(settings: Settings, name: SettingName): boolean {
  return name === 'response_cache' ? settings[name] === true : settings[name] !== undefined;
}

/**
 * The least effort that the model takes at or above the one asked for, or else its highest. Undefined leaves it to the
 * model. Reasoning is turned off only on request.
 */
export function effortOf(request: ModelRequest, settings: Settings, traits: Traits): Effort | undefined {
  const asked = askedEffort(request, settings);
  if (!asked) return undefined;
  const candidates = traits.efforts.filter((effort) => effort !== 'none' || asked === 'none');
  return candidates.find((effort) => EFFORTS.indexOf(effort) >= EFFORTS.indexOf(asked)) ?? candidates.at(-1);
}

/** `> effort:` wins over `thinking`. */
function askedEffort({ effort }: ModelRequest, { thinking }: Settings): Effort | undefined {
  if (effort) return canonicalEffort(effort) as Effort;
  if (typeof thinking === 'boolean') return thinking ? 'medium' : 'none';
  return thinking;
}
