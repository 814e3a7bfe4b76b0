// `npm run docs`: writes the table of docs/launch.md, and Zed's schema, from the launch schema. Tests hold them together.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { jsonSchemaOf } from '../src/launch/schema';

interface Property {
  type?: string;
  anyOf?: Property[];
  default?: unknown;
  description?: string;
}

export const LAUNCH_PAGE = join(import.meta.dirname, '..', 'docs', 'launch.md');
export const ZED_SCHEMA = join(import.meta.dirname, '..', 'extensions', 'zed', 'debug_adapter_schemas', 'kedi.json');

const typeOf = ({ type, anyOf = [] }: Property): string => type ?? anyOf.map(typeOf).join(' or ');

/** The page, with its first table as the schema has it now. */
export async function launchPage(): Promise<string> {
  const { properties = {}, required = [] } = jsonSchemaOf('launch');
  const rows = Object.entries(properties as Record<string, Property>).map(([name, property]) => {
    const fallback = property.default === undefined ? '' : `\`${JSON.stringify(property.default)}\``;
    return `| \`${name}\` | ${typeOf(property)} | ${required.includes(name) ? 'required' : fallback} | ${property.description} |\n`;
  });
  const table = `| Field | Type | Default | Meaning |\n|---|---|---|---|\n${rows.join('')}`;
  const page = readFileSync(LAUNCH_PAGE, 'utf8').replace(/(?:^\|.*\n)+/m, () => table);
  return format(page, { ...(await resolveConfig(LAUNCH_PAGE)), parser: 'markdown' });
}

/** The fields of a `.zed/debug.json` entry. Zed adds its own, and one of those is `adapter`. */
export async function zedSchema(): Promise<string> {
  const { properties = {}, required = [] } = jsonSchemaOf('launch');
  const { adapter, ...fields } = properties as Record<string, Property>;
  const schema = {
    type: 'object',
    required: ['request', ...required],
    properties: {
      request: { type: 'string', enum: ['launch'], description: 'From Zed, a Kedi program can only be launched.' },
      ...fields,
      cwd: { ...fields.cwd, description: "The working directory. The default is the worktree's root." },
      kediAdapter: adapter,
    },
  };
  return format(JSON.stringify(schema), { ...(await resolveConfig(ZED_SCHEMA)), parser: 'json' });
}

if (process.argv[1] === import.meta.filename) {
  writeFileSync(LAUNCH_PAGE, await launchPage());
  writeFileSync(ZED_SCHEMA, await zedSchema());
}
