/** The commands of the command line and of the terminal debugger, in the words of their own help. */
import type { Command } from 'commander';
import { defineCommands } from '../../src/cli/command-line';
import { GROUPS } from '../../src/terminal/commands/table';
import { code, codes, list, namesByText } from './markdown';

function visibleCommands(): Command[] {
  const cli = defineCommands([]);
  return cli.helpCommand(false).createHelp().visibleCommands(cli);
}

export function commands(): string {
  return list(
    visibleCommands().map((command) => {
      const usage = [command.name(), command.usage().replace('[options]', '').trim()].join(' ').trim();
      return `${code(usage)}: ${command.description()}`;
    }),
  );
}

/** Each once, under the commands that take it. */
export function options(): string {
  const uses = visibleCommands().flatMap((command) =>
    command.options
      .filter(({ hidden }) => !hidden)
      .map(({ flags, description }) => [command.name(), `${code(flags)}: ${description}`] as const),
  );
  const takers = namesByText(uses).map(([names, option]) => [option, codes(names)] as const);
  return namesByText(takers)
    .map(([shared, names]) => `For ${names}:\n\n${list(shared)}`)
    .join('\n\n');
}

export function terminalCommands(): string {
  const groups = Object.entries(GROUPS).map(([title, members]) => {
    const items = members.map(
      ({ name, aliases = [], parameters, summary }) =>
        `${codes([parameters ? `${name} ${parameters}` : name, ...aliases])}: ${summary}`,
    );
    return `### ${title}\n\n${list(items)}`;
  });
  return groups.join('\n\n');
}
