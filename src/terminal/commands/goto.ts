import type { Destination } from '../../../worker/protocol/moments';
import type { Session } from '../session';
import { type Command, readNumber, splitWord } from './command';
import { linkNumbered } from './provenance';

function destinationOf(session: Session, argument: string): Destination {
  const [word, rest] = splitWord(argument);
  if (argument === 'start' || argument === 'end') return { edge: argument };
  if (word === 'call') return { call: readNumber(rest, 'the number of a call, as in "goto call 2"') };
  if (!word.startsWith('#')) throw new Error('Give "call N", a link of "why" such as "#2", "start" or "end".');
  const { moment } = linkNumbered(session, argument);
  if (moment === undefined) throw new Error(`The history does not hold the moment of ${argument}.`);
  return { moment };
}

export const gotoCommand: Command = {
  name: 'goto',
  parameters: 'call N | #N | start | end',
  summary: 'Show the moment of a model call or a link',
  details: ['Nothing runs. In a live run, "goto end" returns to the present.'],
  run: async (session, argument) => {
    const lane = await session.target.goTo(destinationOf(session, argument), session.liveStop.threadId);
    return { stepping: { lane, runsNothing: true } };
  },
};
