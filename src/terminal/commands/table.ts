/** The command table. A command that is added here is also in `help` and in completion. */
import { nearestName } from '../../../base/nearest-name';
import { RequestFailed } from '../../client/client';
import { bold, dim, indented, type Line, table } from '../line';
import type { Session } from '../session';
import { artifactsCommand } from './artifacts';
import { breakpointCommands } from './breakpoints';
import { ASSIGNMENT, isBeyondPython, runLine, set } from './changes';
import { type Command, type CommandResult, splitWord } from './command';
import { modelCommands } from './models';
import { provenanceCommands } from './provenance';
import { recoveryCommands } from './recovery';
import { runningCommands } from './running';
import { sampleCommands } from './samples';
import { saveCommand } from './save';
import { stackCommands } from './stack';
import { tableCommand } from './tables';
import { print, valueCommands } from './values';

export const GROUPS: Record<string, Command[]> = {
  Running: [...runningCommands, ...recoveryCommands],
  Breakpoints: breakpointCommands,
  Values: [...valueCommands, tableCommand, ...provenanceCommands],
  'Stack and source': stackCommands,
  'Model calls': [...modelCommands, artifactsCommand, ...sampleCommands],
  Other: [
    saveCommand,
    {
      name: 'help',
      aliases: ['h', '?'],
      parameters: '[COMMAND]',
      summary: 'Show this list, or more about a command',
      completes: 'command',
      run: (_, word) => (word ? helpOn(word) : help()),
    },
    {
      name: 'quit',
      aliases: ['q', 'exit'],
      summary: 'End the program and leave',
      details: ['A program that we attached to goes on.'],
      run: () => 'quit',
    },
  ],
};

export const COMMANDS = Object.values(GROUPS).flat();

const namesOf = ({ name, aliases = [] }: Command): string[] => [name, ...aliases];

export function commandNamed(word: string): Command | undefined {
  return COMMANDS.find((command) => namesOf(command).includes(word));
}

function unknown(word: string, what = 'command'): Error {
  const names = COMMANDS.flatMap(namesOf).filter((name) => name.length > 2);
  const meant = names.find((name) => name.startsWith(word)) ?? nearestName(word, names);
  return new Error(`Unknown ${what} "${word}". ${meant ? `Did you mean "${meant}"?` : 'Type "help" for the list.'}`);
}

function help(): Line[] {
  const short = ({ name, aliases = [] }: Command): string[] => [
    name,
    ...aliases.filter((each) => each.length < 5).slice(0, 3),
  ];
  const rows = table(COMMANDS.map((command) => [short(command).join(', '), command.summary]));
  return [
    ...Object.entries(GROUPS).flatMap(([title, { length }]) => [bold(title), ...rows.splice(0, length).map(indented)]),
    dim('A line that starts with ! runs as Python in the selected frame.'),
    dim('Enter repeats, Tab completes, Ctrl-C pauses. "help COMMAND" gives its arguments.'),
  ];
}

function helpOn(word: string): Line[] {
  const command = commandNamed(word);
  if (!command) throw unknown(word);
  const { name, aliases, parameters, summary, details = [] } = command;
  const about = [`${summary}.`, ...details, ...(aliases ? [dim(`Also: ${aliases.join(', ')}`)] : [])];
  return [bold(parameters ? `${name} ${parameters}` : name), ...about.map(indented)];
}

/** As in pdb, what is no command is a value to show or an assignment. After a `!` it is Python to run. */
async function runStatement(session: Session, text: string, isExplicit: boolean): Promise<Line[]> {
  if (isExplicit && !(await isBeyondPython(session, text))) return runLine(session, text);
  if (ASSIGNMENT.test(text)) return set(session, text);
  const [word, rest] = splitWord(text);
  // A mistyped command is followed by its arguments, and a variable by an operator.
  const isPlainlyValue =
    isExplicit || /\P{XID_Continue}/u.test(word) || /^(?:[-+*/%<>&|^]|[=!]=|(?:and|or|in|is|not)\b)/.test(rest);
  return print(session, text).catch((error: unknown) => {
    throw isPlainlyValue || (session.stop && !(error instanceof RequestFailed))
      ? error
      : unknown(word, 'command or variable');
  });
}

/** Runs one line of input. Throws, with a message for the user, when the line or its command fails. */
export async function execute(session: Session, line: string): Promise<CommandResult> {
  const text = line.trim();
  const [word, argument] = splitWord(text);
  if (!word) return [];
  session.repeated = '';
  const command = ASSIGNMENT.test(text) ? undefined : commandNamed(word);
  if (command && argument && !command.parameters) throw new Error(`"${command.name}" takes nothing after it.`);
  const morePreviously = session.more;
  const result = await (command?.run(session, argument) ??
    runStatement(session, text.replace(/^!\s*/, ''), text.startsWith('!')));
  if (session.more && session.more !== morePreviously) session.repeated = 'more';
  else if (command?.repeats) session.repeated = command.repeats === 'line' ? text : command.name;
  return result;
}
