/** `> agent:`, and the command in the body of `> agent: acp:`. */
import { basename } from 'node:path';
import { split } from 'shlex';
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import type { Configuration, Site } from '../../state';
import { backendNameOf } from './backends';
import { type BlockDirective, dataOf, fieldsOf } from './values';

const AGENTS = ['claude', 'codex', 'acp', 'a2a'];
/** Enough for `uv run NAME`. */
const NAMING_WORDS = 3;

export async function agentOf(site: Site, directive: BlockDirective): Promise<Configuration['backend']> {
  const { value, fields } = directive;
  const written = value ?? { ...site.at, kind: 'raw', text: fields[0]?.name ?? '' };
  const name = await backendNameOf(site, written, 'an agent', AGENTS);
  if (name !== 'acp') return { kind: 'agent', name };
  const { command } = value ? fieldsOf(directive, ['command']) : { command: undefined };
  if (!command)
    throw new KediError(
      'ValueError',
      "an ACP agent needs its command: write '> agent: acp:' over an indented 'command: …'",
    );
  return { kind: 'agent', name, command: await commandOf(site, command) };
}

/** Stands for the model in a call's record. It ends before any option or URL, which may hold a credential. */
export function agentNameOf({ backend }: Configuration): string | undefined {
  if (!backend?.command) return undefined;
  const [program = '', ...rest] = backend.command;
  const end = rest.findIndex((word) => /^-|=|:\/\//.test(word));
  const words = [program, ...(end < 0 ? rest : rest.slice(0, end))].slice(0, NAMING_WORDS);
  return `acp:${words.map((word) => basename(word, '.exe')).join(' ')}`;
}

async function commandOf(site: Site, setting: tree.Setting): Promise<string[]> {
  const data = setting.kind === 'raw' ? setting.text : await dataOf(site, setting);
  const words = typeof data === 'string' ? wordsIn(data) : data;
  if (Array.isArray(words) && words[0] && words.every((word) => typeof word === 'string')) return words;
  throw new KediError('TypeError', "an agent's command must be a str or a list of str, and not empty");
}

function wordsIn(command: string): string[] {
  try {
    return split(command);
  } catch (error) {
    throw new KediError('ValueError', `an agent's command cannot be split into words: ${(error as Error).message}`);
  }
}
