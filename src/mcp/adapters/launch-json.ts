/** An entry of VS Code's `launch.json` as a launch. Errors name fields and macros, and never quote a value. */
import { homedir } from 'node:os';
import { basename, join, sep } from 'node:path';
import * as z from 'zod/mini';
import { isRecord } from '../../../base/json';
import { launchJsonPlatform } from '../../../base/platform';
import type { LaunchArguments } from '../../client/protocol';
import { resolvePath } from '../../launch/paths';
import { programFields } from './env-file';
import { readSettingsFile } from '../../settings-file';
import { anyObject, checked } from './fields';
import { builtInFor } from '../adapter';

const PLATFORMS = ['linux', 'osx', 'windows'];

const fileSchema = z.object({
  configurations: z._default(z.array(z.unknown()), []),
  compounds: z._default(z.array(z.unknown()), []),
});

const entrySchema = z.looseObject({
  type: z.optional(z.string()),
  request: z.optional(z.enum(['launch', 'attach'])),
  ...programFields,
});

/**
 * `program`, `cwd` and `envFile` come back absolute. The fields in `replaced` are left out, so that a caller with a
 * program of its own can use an entry for `${file}`.
 */
export async function readLaunchEntry(
  name: string,
  workspace: string,
  replaced: string[] = [],
): Promise<LaunchArguments> {
  const path = join(workspace, '.vscode', 'launch.json');
  const subject = `The entry "${name}" of ${path}`;
  const whole = forThisPlatform(await findEntry(name, path), subject);
  const written = Object.fromEntries(Object.entries(whole).filter(([field]) => !replaced.includes(field)));
  const expanded = expandMacros(written, workspace, subject, (field) => field !== 'env');
  const entry = checked(entrySchema, expanded, subject);

  // As in the editor. Other adapters have defaults of their own, such as the folder of a Go package.
  if (entry.cwd || builtInFor(entry)) entry.cwd = resolvePath(entry.cwd ?? '.', workspace);
  if (entry.program) entry.program = resolvePath(entry.program, entry.cwd ?? workspace);
  if (entry.envFile) entry.envFile = resolvePath(entry.envFile, workspace);
  return entry;
}

async function findEntry(name: string, path: string): Promise<Record<string, unknown>> {
  const content = await readSettingsFile(path);
  if (content === undefined) throw new Error(`There is no ${path}.`);
  const { configurations, compounds } = checked(fileSchema, content, path);
  const entries = configurations.filter(isRecord).filter((entry) => typeof entry.name === 'string');
  const [entry, twin] = entries.filter((each) => each.name === name);
  if (twin) throw new Error(`${path} has several entries named "${name}". Rename one.`);
  if (entry) return entry;

  const isCompound = compounds.filter(isRecord).some((compound) => compound.name === name);
  const problem = isCompound
    ? `"${name}" in ${path} is a compound; launch its entries one by one`
    : `${path} has no entry named "${name}"`;
  const names = entries.map((each) => JSON.stringify(each.name)).join(', ');
  throw new Error(`${problem}. ${names ? `Its entries are ${names}` : 'It has no entries'}.`);
}

function forThisPlatform(entry: Record<string, unknown>, subject: string): Record<string, unknown> {
  const common = Object.entries(entry).filter(([field]) => !PLATFORMS.includes(field));
  const own = checked(z.object({ [launchJsonPlatform]: z.optional(anyObject) }), entry, subject)[launchJsonPlatform];
  return { ...Object.fromEntries(common), ...own };
}

/** `isInCall` tells whether the tool's call can give a field in place of the file's. */
export function expandMacros(
  whole: unknown,
  workspace: string,
  subject: string,
  isInCall: (field: string | undefined) => boolean,
): unknown {
  const expand = (value: unknown, at: string[]): unknown => {
    const within = (item: unknown, key: string | number): unknown => expand(item, [...at, String(key)]);
    if (Array.isArray(value)) return value.map(within);
    if (isRecord(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, within(item, key)]));
    if (typeof value !== 'string') return value;
    return value.replace(/\$\{([^${}]*)\}/g, (_, macro: string) => {
      const expansion = expansionOf(macro, workspace);
      if (expansion !== undefined) return expansion;
      // What follows the name, as in ${NAME:-default}, is a value.
      const name = /^[\w.:]*/.exec(macro)?.[0] ?? '';
      throw new Error(
        `${subject} uses \${${name}${name === macro ? '' : '...'}} in "${at.join('.')}", which only an editor can fill in. ` +
          (isInCall(at[0]) ? `Write the value there, or give "${at[0]}" in the call.` : 'Write the value there.'),
      );
    });
  };
  return expand(whole, []);
}

function expansionOf(macro: string, workspace: string): string | undefined {
  if (/^env:./.test(macro)) {
    const name = macro.slice('env:'.length);
    return Object.hasOwn(process.env, name) ? process.env[name] : '';
  }
  return new Map([
    ['workspaceFolder', workspace],
    [`workspaceFolder:${basename(workspace)}`, workspace],
    ['workspaceRoot', workspace],
    ['workspaceFolderBasename', basename(workspace)],
    ['userHome', homedir()],
    ['pathSeparator', sep],
    ['/', sep],
  ]).get(macro);
}
