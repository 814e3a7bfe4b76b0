/** The directives that bring in tools from outside the program: MCP servers and skills. */
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type * as tree from '../../../../grammar/tree';
import { isRecord } from '../../../../base/json';
import { KediError } from '../../../errors';
import type { McpServer } from '../../../models/agent/mcp';
import { MOST_SKILLS, type SkillSources, USUAL_SKILLS } from '../../../models/agent/skills';
import type { Site } from '../../state';
import {
  type BlockDirective,
  dataOf,
  type DirectiveContext,
  fieldsOf,
  isEnabled,
  requireCount,
  stringsOf,
  switchOf,
  wordOf,
} from './values';

const TRANSPORTS = ['stdio', 'streamable-http', 'http', 'sse'];

export async function mcpServerOf(
  context: DirectiveContext,
  site: Site,
  directive: BlockDirective,
): Promise<McpServer> {
  const fields = fieldsOf(directive, ['transport', 'name', 'command', 'args', 'env', 'cwd', 'url', 'headers']);
  const required = async (field: 'transport' | 'command' | 'url', choices?: string[]): Promise<string> => {
    const text = fields[field] && (await wordOf(site, fields[field], `an MCP server's ${field}`, choices));
    if (text) return text;
    throw new KediError('ValueError', `this > mcp: block needs the field '${field}'`);
  };
  const transport = fields.command && !fields.transport ? 'stdio' : await required('transport', TRANSPORTS);
  const name = fields.name && (await wordOf(site, fields.name, "an MCP server's name"));
  if (transport === 'stdio') {
    const command = await required('command');
    const args = await stringsOf(site, fields.args, "an MCP server's args");
    const cwd = fields.cwd && fromProgram(context, site, await wordOf(site, fields.cwd, "an MCP server's cwd"));
    return {
      name: name ?? command,
      transport,
      command,
      args,
      cwd,
      env: await secretsOf(context, site, fields.env, 'env'),
    };
  }
  const url = await required('url');
  context.addSecrets({ url });
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new KediError('ValueError', "an MCP server's url must be an http or https address");
  const { origin, pathname, searchParams } = new URL(url);
  context.addSecrets(Object.fromEntries(searchParams));
  const headers = await secretsOf(context, site, fields.headers, 'headers');
  return { name: name ?? origin + pathname, transport: transport === 'sse' ? 'sse' : 'streamable-http', url, headers };
}

/** A dict of strings. Those with secret names are masked from now on, also without a scheme such as `Bearer`. */
async function secretsOf(
  context: DirectiveContext,
  site: Site,
  setting: tree.Setting | undefined,
  field: string,
): Promise<Record<string, string>> {
  const data = setting ? await dataOf(site, setting) : {};
  if (!isRecord(data) || !Object.values(data).every((value) => typeof value === 'string'))
    throw new KediError('TypeError', `an MCP server's ${field} must be a dict of str to str, in backticks`);
  const named = data as Record<string, string>;
  for (const [name, value] of Object.entries(named))
    context.addSecrets({ [name]: value.replace(/^(?:Bearer|Basic|Token) +/i, '') });
  return named;
}

/** Undefined when they are disabled. */
export async function skillsOf(
  context: DirectiveContext,
  site: Site,
  directive: BlockDirective,
): Promise<SkillSources | undefined> {
  const fields = fieldsOf(directive, [
    'enabled',
    'cwd',
    'max_skills',
    'include_registry',
    'include_all',
    'exclude_paths',
  ]);
  const flag = async (name: 'include_registry' | 'include_all'): Promise<boolean | undefined> =>
    fields[name] && (await switchOf(site, fields[name], name));
  const enabled = await isEnabled(site, 'skills', directive.value ?? fields.enabled);
  const cwd = fromProgram(context, site, fields.cwd ? await wordOf(site, fields.cwd, 'cwd') : '.');
  const registry = join(expandHome(process.env.KEDI_HOME || '~/.kedi'), 'registry', 'skills');
  const local = [cwd, homedir()].map((folder) => join(folder, '.agents', 'skills'));
  const sources = {
    roots: (await flag('include_registry')) === false ? local : [registry, ...local],
    excluded: (await stringsOf(site, fields.exclude_paths, 'exclude_paths')).map((path) =>
      resolve(cwd, expandHome(path)),
    ),
    mergesRoots: (await flag('include_all')) ?? false,
    maxSkills: requireCount(
      fields.max_skills ? await dataOf(site, fields.max_skills) : USUAL_SKILLS,
      'max_skills',
      1,
      MOST_SKILLS,
    ),
  };
  return enabled ? sources : undefined;
}

function fromProgram({ programPath }: DirectiveContext, { scope }: Site, path: string): string {
  return resolve(dirname(scope.activation.entry?.path ?? programPath), expandHome(path));
}

function expandHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, () => homedir());
}
