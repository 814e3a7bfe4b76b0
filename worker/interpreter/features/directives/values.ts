/** The values of directives, which are plain text, Python, or options of the Python API. */
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import type { Json } from '../../../models/request';
import { Float, PyObject, type Value } from '../../../python';
import type { Sections } from '../../core/lanes/sections';
import { runFragment } from '../../core/python/fragments';
import type { Configuration, Site } from '../../state';

/** What directives need of their run. */
export interface DirectiveContext {
  readonly sections: Sections;
  /** The program's own file. */
  readonly programPath: string;
  /** Masks those of these values whose names mark them as secrets. */
  readonly addSecrets: (named: Record<string, unknown>) => void;
  /** For the members of a profile. */
  apply(site: Site, directive: tree.Directive, before: Configuration): Promise<Configuration>;
}

export type BlockDirective = Extract<tree.Directive, { fields: unknown }>;

const SWITCHES: Record<string, boolean> = { enabled: true, true: true, disabled: false, false: false };

/** Plain text is a number or a boolean where it reads as one. */
export async function dataOf(site: Site, setting: tree.Setting): Promise<Json> {
  if (setting.kind === 'given') return setting.value as Json;
  if (setting.kind === 'python') return jsonOf(site, await runFragment(site, setting, 'value'));
  const { text } = setting;
  if (/^(?:true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  return /^-?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i.test(text) ? Number(text) : text;
}

/** For what may be a function. Plain text is a str. */
export async function valueOf(site: Site, setting: tree.Setting): Promise<Value> {
  if (setting.kind === 'python') return runFragment(site, setting, 'value');
  return setting.kind === 'raw' ? setting.text : (setting.value as Value);
}

async function jsonOf(site: Site, value: Value): Promise<Json> {
  if (value instanceof PyObject) return JSON.parse(await site.lane.python('toJson', value)) as Json;
  return value instanceof Float ? value.value : value;
}

export async function wordOf(
  site: Site,
  setting: tree.Setting,
  what: string,
  choices?: readonly string[],
): Promise<string> {
  const word = setting.kind === 'raw' ? setting.text : await dataOf(site, setting);
  if (typeof word !== 'string') throw new KediError('TypeError', `${what} must be a str`);
  if (choices && !choices.includes(word))
    throw new KediError('ValueError', `${what} must be one of ${choices.join(', ')}`);
  return word;
}

export async function switchOf(site: Site, setting: tree.Setting, what: string): Promise<boolean> {
  return isSwitchedOn(await dataOf(site, setting), what);
}

export function isSwitchedOn(data: Json, what: string): boolean {
  const state = typeof data === 'string' && Object.hasOwn(SWITCHES, data) ? SWITCHES[data] : data;
  if (typeof state !== 'boolean') throw new KediError('ValueError', `${what} must be enabled or disabled`);
  return state;
}

export async function stringsOf(site: Site, setting: tree.Setting | undefined, what: string): Promise<string[]> {
  const data = setting ? await dataOf(site, setting) : [];
  if (Array.isArray(data) && data.every((item) => typeof item === 'string')) return data;
  throw new KediError('TypeError', `${what} must be a list of str, in backticks`);
}

export function requireCount(data: Json, what: string, least: number, most = Infinity): number {
  if (typeof data === 'number' && Number.isInteger(data) && data >= least && data <= most) return data;
  const range = most === Infinity ? `at least ${least}` : `from ${least} to ${most}`;
  throw new KediError('ValueError', `${what} must be a whole number, ${range}`);
}

export async function callableIn(site: Site, setting: tree.Setting, what: string): Promise<Value> {
  return requireCallable(site, await valueOf(site, setting), what);
}

export async function requireCallable(site: Site, value: Value, what: string): Promise<Value> {
  if (value instanceof PyObject && (await site.lane.python('isCallable', value))) return value;
  throw new KediError('TypeError', `${what} must be a function or a procedure, in backticks`);
}

/** The values of a block's fields by name, refusing any that is not `known`. */
export function fieldsOf<Name extends string>(
  { word, fields }: { word: string; fields: tree.Field[] },
  known: readonly Name[],
): Partial<Record<Name, tree.Setting>> {
  const unknown = fields.find(({ name }) => !known.includes(name as Name));
  if (unknown)
    throw new KediError('ValueError', `> ${word}: has no field '${unknown.name}'; it takes ${known.join(', ')}`);
  return Object.fromEntries(fields.map(({ name, value }) => [name, value])) as Partial<Record<Name, tree.Setting>>;
}

/** Whether a switch, or a block with the field `enabled`, is on. */
export function isEnabled(site: Site, word: string, setting: tree.Setting | undefined): Promise<boolean> {
  if (!setting) throw new KediError('ValueError', `a > ${word}: block needs the field 'enabled'`);
  return switchOf(site, setting, `> ${word}:`);
}
