import { isBackward, type Movement } from '../../../worker/protocol/messages';
import type { Stop } from '../../client/target';
import type { Session } from '../session';
import { readLocation } from './breakpoints';
import type { Command, Wait } from './command';
import { gotoCommand } from './goto';
import { restartCommands } from './restart';

async function move(session: Session, movement: Movement): Promise<Wait> {
  const { threadId, kediPast, kediIsTrace } = session.liveStop;
  await session.target.move(threadId, movement);
  // A trace has one stop at a time, in whichever lane.
  if (kediIsTrace) return {};
  if (movement === 'continue') return { passes: (stop) => (wasRemoved(session, stop) ? 'continue' : undefined) };
  const runsNothing = isBackward(movement) || kediPast !== undefined;
  return { stepping: { lane: threadId, runsNothing } };
}

/** While its lane waited for its turn, the user took away what had stopped it. */
function wasRemoved({ breakpoints, filters, target }: Session, stop: Stop): boolean {
  const { reason, kediBoundary = '', hitBreakpointIds = [] } = stop;
  const isFilter = target.filters.some(({ filter }) => filter === kediBoundary);
  if (isFilter) return reason === 'breakpoint' && !filters.has(kediBoundary);
  return hitBreakpointIds.length > 0 && hitBreakpointIds.every((id) => breakpoints.removedIds.has(id));
}

function moving(movement: Movement): Pick<Command, 'run' | 'repeats'> {
  return { repeats: 'line', run: (session) => move(session, movement) };
}

async function runTo(session: Session, location: string): Promise<Wait> {
  const { breakpoints } = session;
  const goal = await breakpoints.add(await readLocation(session, location), { endsAt: 'stop' });
  return move(session, 'continue').catch(async (error: unknown) => {
    await breakpoints.remove([goal]);
    throw error;
  });
}

/** As in pdb: the way out of a loop from its last line. */
async function runPastLine(session: Session): Promise<Wait> {
  const { threadId, frames } = session.liveStop;
  const lineOf = ([top]: Stop['frames']): number => top?.line ?? NaN;
  const isBehind = (stop: Stop): boolean =>
    stop.threadId === threadId && stop.frames.length === frames.length && lineOf(stop.frames) <= lineOf(frames);
  return {
    ...(await move(session, 'next')),
    passes: (stop) => (stop.reason === 'step' && isBehind(stop) ? 'next' : undefined),
  };
}

export const runningCommands: Command[] = [
  {
    name: 'continue',
    aliases: ['c', 'cont'],
    parameters: '[LOCATION]',
    summary: 'Run to the next stop',
    details: ['With a location, it is "until". Ctrl-C pauses the program.'],
    completes: 'location',
    repeats: 'line',
    run: (session, location) => (location ? runTo(session, location) : move(session, 'continue')),
  },
  { name: 'next', aliases: ['n'], summary: 'Run one statement, calls included', ...moving('next') },
  { name: 'step', aliases: ['s'], summary: 'Run one statement, and stop inside a call', ...moving('stepIn') },
  {
    name: 'out',
    aliases: ['o', 'r', 'so', 'return', 'stepout', 'finish'],
    summary: 'Run until this procedure has returned',
    ...moving('stepOut'),
  },
  {
    name: 'until',
    aliases: ['unt'],
    parameters: '[LOCATION]',
    summary: 'Run to a location, or past this line',
    details: ['Without a location it steps until a later line, which leaves a loop from its last line.'],
    completes: 'location',
    repeats: 'line',
    run: (session, location) => (location ? runTo(session, location) : runPastLine(session)),
  },
  {
    name: 'back',
    aliases: ['rs'],
    summary: 'Go back one statement',
    details: ['Nothing runs again. "next", "step", "out" and "continue" go forward through the past, to the present.'],
    ...moving('stepBack'),
  },
  {
    name: 'rewind',
    aliases: ['rw', 'rc', 'reverse'],
    summary: 'Go back to the previous breakpoint, or the start',
    ...moving('reverseContinue'),
  },
  gotoCommand,
  ...restartCommands,
];
