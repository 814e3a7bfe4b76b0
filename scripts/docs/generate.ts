/**
 * `npm run docs`: writes what the code has the facts for. In a page of the manual, that is whatever stands between
 * `<!--generated:NAME-->` and `<!--/generated-->`. A test fails while any of it is out of date.
 */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { limits } from '../../base/limits';
import { CODE_MODE_LIMITS } from '../../worker/models/code-mode/settings';
import { budgets } from '../../worker/protocol/budgets';
import { actions, adapters } from './coding-agents';
import { commands, options, terminalCommands } from './commands';
import { fieldsOf, zedSchema } from './launch';
import { describeLimits, figure } from './limits';
import { providers } from './providers';

const ROOT = join(import.meta.dirname, '..', '..');
const MANUAL = join(ROOT, 'docs');
export const ZED_SCHEMA = join(ROOT, 'extensions', 'zed', 'debug_adapter_schemas', 'kedi.json');

export const SECTIONS: Record<string, () => string> = {
  launch: () => fieldsOf('launch'),
  attach: () => fieldsOf('attach'),
  limits: () => describeLimits(join(ROOT, 'base', 'limits.ts'), limits),
  budgets: () => describeLimits(join(ROOT, 'worker', 'protocol', 'budgets.ts'), budgets),
  codeMode: () =>
    Object.entries(CODE_MODE_LIMITS)
      .map(([name, value]) => figure(name, value))
      .join(', '),
  commands,
  options,
  terminalCommands,
  actions,
  adapters,
  providers,
};

function filled(page: string): string {
  return page.replaceAll(/(?<=<!--generated:(\w+)-->)[^]*?(?=<!--\/generated-->)/g, (_, name: string) => {
    const section = SECTIONS[name];
    if (!section) throw new Error(`No generated section is named ${name}.`);
    return `\n\n${section()}\n\n`;
  });
}

/** By path, the text that each file with generated parts should have. */
export async function generatedFiles(): Promise<Map<string, string>> {
  const files = new Map([[ZED_SCHEMA, zedSchema()]]);
  for (const name of readdirSync(MANUAL).filter((each) => each.endsWith('.md'))) {
    const page = readFileSync(join(MANUAL, name), 'utf8');
    if (page.includes('<!--generated:')) files.set(join(MANUAL, name), filled(page));
  }
  for (const [filepath, text] of files)
    files.set(filepath, await format(text, { ...(await resolveConfig(filepath)), filepath }));
  return files;
}

if (process.argv[1] === import.meta.filename)
  for (const [path, text] of await generatedFiles()) writeFileSync(path, text);
