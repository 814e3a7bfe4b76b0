/** The fields of `> artifacts:`. */
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import type { Configuration, Site } from '../../state';
import { type BlockDirective, dataOf, fieldsOf, requireCount, stringsOf, switchOf, wordOf } from './values';

type Reader = (site: Site, setting: tree.Setting, name: string) => Promise<unknown>;

const BYTES = { b: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 };
const SECONDS = { ms: 1e-3, s: 1, m: 60, h: 3600, d: 86_400 };

/** A `timedelta` comes as ISO 8601, in which Pydantic counts 365 days to a year. */
const TIMEDELTA = /^p(?:(\d+)y)?(?:(\d+)d)?(?:t(?:(\d+)h)?(?:(\d+)m)?(?:([\d.]+)s)?)?$/;
const TIMEDELTA_SECONDS = [365 * SECONDS.d, SECONDS.d, SECONDS.h, SECONDS.m, 1];

/** NaN for any other text. */
function amountOf(text: string, units: Record<string, number>): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*([a-z]{0,3})$/.exec(text) ?? [];
  return Number(amount) * (unit === '' ? 1 : (units[unit] ?? NaN));
}

function secondsOf(text: string): number {
  const parts = TIMEDELTA.exec(text);
  if (!parts) return amountOf(text, SECONDS);
  return TIMEDELTA_SECONDS.reduce((sum, factor, at) => sum + factor * Number(parts[at + 1] ?? 0), 0);
}

/** `read` gets the setting in lower case, and gives false if it is not what is `wanted`. */
const quantity =
  (wanted: string, read: (text: string) => number | null | false): Reader =>
  async (site, setting, name) => {
    const data = (await dataOf(site, setting)) ?? 'none';
    const amount = (typeof data === 'string' || typeof data === 'number') && read(String(data).trim().toLowerCase());
    if (amount !== false) return amount;
    throw new KediError('ValueError', `${name} must be ${wanted}`);
  };
const positive = (amount: number): number | false => amount > 0 && amount;
const duration = quantity('a duration above zero, such as 30s', (text) => positive(secondsOf(text)));
const count: Reader = async (site, setting, name) => requireCount(await dataOf(site, setting), name, 1);

const READERS: Record<string, Reader> = {
  enabled: switchOf,
  query_artifacts: switchOf,
  threshold: quantity('a size, such as 8kb', (text) => amountOf(text, BYTES) >= 0 && amountOf(text, BYTES)),
  session_quota: quantity('a size above zero, such as 64mb', (text) => positive(amountOf(text, BYTES))),
  ttl: duration,
  idle_ttl: quantity('none or a duration above zero', (text) => (text === 'none' ? null : positive(secondsOf(text)))),
  // Expiry is checked whenever it could matter, so this one changes nothing.
  cleanup_interval: duration,
  preview_chars: count,
  read_max_chars: count,
  max_artifacts: count,
  store: (site, setting, name) => wordOf(site, setting, name, ['memory', 'file']),
  path: wordOf,
  exclude_tools: stringsOf,
};

/** Only the fields that the block names. */
export async function artifactsOf(site: Site, directive: BlockDirective): Promise<Configuration['artifacts']> {
  const read: Record<string, unknown> = {};
  try {
    for (const [name, setting] of Object.entries(fieldsOf(directive, Object.keys(READERS))))
      if (setting) read[name] = await READERS[name]?.(site, setting, name);
  } catch (error) {
    // What a field's own Python raises stays as it is.
    const isRefusal =
      error instanceof KediError && !error.exception && ['ValueError', 'TypeError'].includes(error.type);
    throw isRefusal ? new KediError('ArtifactPolicyError', error.message) : error;
  }
  return read;
}
