/** `> artifacts:` and `> codemode:`. We store no artifact and have no sandbox, but their directives are checked. */
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import type { Configuration, Site } from '../../state';
import { type BlockDirective, dataOf, fieldsOf, isEnabled, requireCount, stringsOf, switchOf, wordOf } from './values';

type Reader = (site: Site, setting: tree.Setting, name: string) => Promise<unknown>;

const BYTES = { b: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 };
const SECONDS = { ms: 1e-3, s: 1, m: 60, h: 3600, d: 86_400 };

const quantity =
  (units: Record<string, number>, wanted: string): Reader =>
  async (site, setting, name) => {
    const data = await dataOf(site, setting);
    const text = typeof data === 'string' || typeof data === 'number' ? String(data).toLowerCase() : '';
    const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*([a-z]{0,3})$/.exec(text) ?? [];
    const factor = unit === '' ? 1 : units[unit];
    if (amount && factor) return Number(amount) * factor;
    throw new KediError('ValueError', `${name} must be ${wanted}`);
  };
const size = quantity(BYTES, 'a size, such as 8kb');
const duration = quantity(SECONDS, 'a duration, such as 30s');
const count: Reader = async (site, setting, name) => requireCount(await dataOf(site, setting), name, 0);

const READERS: Record<string, Reader> = {
  enabled: switchOf,
  query_artifacts: switchOf,
  threshold: size,
  session_quota: size,
  ttl: duration,
  idle_ttl: duration,
  cleanup_interval: duration,
  preview_chars: count,
  read_max_chars: count,
  max_artifacts: count,
  store: wordOf,
  path: wordOf,
  exclude_tools: stringsOf,
};

/** Only the fields that the block names. */
export async function artifactsOf(site: Site, directive: BlockDirective): Promise<Configuration['artifacts']> {
  const read: Record<string, unknown> = {};
  for (const [name, setting] of Object.entries(fieldsOf(directive, Object.keys(READERS))))
    if (setting) read[name] = await READERS[name]?.(site, setting, name);
  return read;
}

/** A block is there to configure code mode, so it is on unless it says otherwise. */
export async function isCodemodeOn(site: Site, { value, fields }: BlockDirective): Promise<boolean> {
  const setting = value ?? fields.find(({ name }) => name === 'enabled')?.value;
  return !setting || isEnabled(site, 'codemode', setting);
}
