/** The commands that run the saved files again. */
import type { RestartArguments } from '../../client/protocol';
import type { Session } from '../session';
import type { Command, Wait } from './command';

/** A word, or a quoted run of them. */
const WORD = /"([^"]*)"|'([^']*)'|(\S+)/g;
const CALL_OPTIONS = new Map<string, 'kediFresh' | 'kediKeep'>([
  ['--fresh', 'kediFresh'],
  ['--keep', 'kediKeep'],
]);

/** Our options come first, and `rest` is all from the first other word on. */
function readOptions(argument: string): { how: RestartArguments; rest: string[] } {
  const rest = [...argument.matchAll(WORD)].map((match) => match[1] ?? match[2] ?? match[0]);
  const how: RestartArguments = {};
  for (let option = rest[0] ?? ''; option === '--reuse' || CALL_OPTIONS.has(option); option = rest[0] ?? '') {
    rest.shift();
    how.kediReuseAnswers = true;
    const field = CALL_OPTIONS.get(option);
    if (!field) continue;
    const ids = rest.shift() ?? '';
    if (!/^\d+(?:,\d+)*$/.test(ids)) throw new Error(`${option} needs the number of a call, such as 3 or 3,5.`);
    how[field] = [...(how[field] ?? []), ...ids.split(',').map(Number)];
  }
  return { how, rest };
}

async function runAgain(session: Session, send: () => Promise<void>): Promise<Wait> {
  const { target } = session;
  if (!target.capabilities.supportsRestartRequest) throw new Error('A program that we attached to cannot restart.');
  await send().catch((error: unknown) => {
    // The old run may have ended although the new one cannot start.
    if (target.hasEnded) session.look(undefined);
    throw error;
  });
  session.look(undefined);
  return { isRestart: true };
}

function restart(session: Session, argument: string): Promise<Wait> {
  const { how, rest: args } = readOptions(argument);
  if (args.length > 0) session.config = { ...session.config, args: args[0] === '--' ? args.slice(1) : args };
  return runAgain(session, () => session.target.restart({ arguments: session.config, ...how }));
}

function reload(session: Session, argument: string): Promise<Wait> {
  const { target } = session;
  if (argument.trim() === '--frame') return runAgain(session, () => target.restartFrame(session.frame.id));
  const { how, rest } = readOptions(argument);
  if (rest.length > 0) throw new Error('reload takes --fresh N and --keep N, or --frame alone.');
  const kediThreadId = target.stopped.size > 0 ? session.liveStop.threadId : undefined;
  return runAgain(session, () => target.restart({ ...how, kediReturnHere: true, kediThreadId }));
}

export const restartCommands: Command[] = [
  {
    name: 'restart',
    aliases: ['run'],
    parameters: '[--reuse] [ARGS]',
    summary: 'Start again from the saved files',
    details: [
      'Breakpoints, filters and displays stay. --reuse answers unchanged prompts from this session, with no request.',
      '--fresh N asks call N anew and reuses the rest. --keep N reuses its answer although its prompt has changed.',
      'ARGS replace the arguments of the program; "--" alone removes them.',
    ],
    run: restart,
  },
  {
    name: 'reload',
    parameters: '[--frame]',
    summary: 'Run the saved files again, and return here',
    details: [
      'It stops at this statement, in the same call and loop pass. Answers and tool results are reused; Python runs again.',
      '--frame stops at the start of the selected frame instead. --fresh N and --keep N work as for "restart".',
    ],
    run: reload,
  },
];
