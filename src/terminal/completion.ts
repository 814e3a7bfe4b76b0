/** What Tab offers. */
import { readdir } from 'node:fs/promises';
import { loadedPaths } from '../client/places';
import { completions } from '../client/variables';
import { type Argument, splitWord } from './commands/command';
import { commandNamed, COMMANDS } from './commands/table';
import type { Completions } from './keyboard';
import { fileText, procedures } from './places';
import type { Session } from './session';
import { asTextLine } from '../client/plain-text';

/** Never rejects: where nothing can be looked up, nothing is offered. */
export async function complete(session: Session, line: string): Promise<Completions> {
  const [candidates, typed] = await candidatesFor(session, line.trimStart()).catch((): Completions => [[], '']);
  // The line editor prints them as they are.
  const fitting = candidates.filter((each) => each.startsWith(typed) && asTextLine(each) === each);
  return [[...new Set(fitting)], typed];
}

async function candidatesFor(session: Session, line: string): Promise<Completions> {
  const [word, argument] = splitWord(line);
  if (word === line) {
    const commands = COMMANDS.filter(({ name }) => name.startsWith(word)).map(({ name }) => `${name} `);
    return commands.length > 0 ? [commands, word] : values(session, word);
  }
  const kind = /\sif\s/.test(argument) ? 'value' : commandNamed(word)?.completes;
  if (kind === 'value') return values(session, argument);
  return [kind ? await words(session, kind, argument) : [], argument];
}

async function words(session: Session, kind: Exclude<Argument, 'value'>, typed: string): Promise<string[]> {
  const { target } = session;
  switch (kind) {
    case 'command':
      return COMMANDS.map(({ name }) => name);
    case 'filter':
      return target.filters.map(({ filter }) => filter);
    case 'scope':
      return (await target.scopes(session.frame)).map(({ name }) => name);
    case 'location':
      return [
        ...(await procedures(target)).map(({ name }) => name),
        ...(await loadedPaths(target.client)).map((path) => `${fileText(path)}:`),
        ...(await filesLike(typed)),
      ];
  }
}

/** The folders and programs in the folder that `typed` has reached. */
async function filesLike(typed: string): Promise<string[]> {
  const folder = typed.replace(/[^/\\]*$/, '');
  const entries = await readdir(folder || '.', { withFileTypes: true }).catch(() => []);
  return entries.flatMap((entry) => {
    if (entry.name.startsWith('.')) return [];
    if (entry.isDirectory()) return `${folder}${entry.name}/`;
    return entry.name.endsWith('.kedi') ? `${folder}${entry.name}:` : [];
  });
}

async function values({ target, frame }: Session, text: string): Promise<Completions> {
  const targets = await completions(target.client, text, frame.id);
  return [targets.map(({ label }) => label), text.slice(text.length - (targets[0]?.length ?? 0))];
}
