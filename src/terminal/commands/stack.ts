/** The commands that choose where to look: frames, lanes and source. */
import { loadedPaths, type Place, placeOf } from '../../client/places';
import { bold, dim, type Line, styled, table } from '../line';
import { fileText, linesOf, placeText, procedureOf, procedures } from '../places';
import type { Session } from '../session';
import { asTextLine } from '../../client/plain-text';
import { frameLine, frameSource, sourceLines } from '../views/source';
import { reasonText, stopLines } from '../views/stop';
import { type Command, readNumber } from './command';

const LIST_RADIUS = 5;
/** Where the other lanes of a trace stand. */
const LATEST = 'its latest statement';

const marker = (isCurrent: boolean): Line => (isCurrent ? styled('green', '->') : '  ');

/** Of a row of library frames, such as pytest's thirty, only the first is listed. */
function stack({ frames, depth }: Session): Line[] {
  const isFolded = (at: number): boolean =>
    at !== depth && [frames[at - 1], frames[at]].every((frame) => frame?.presentationHint === 'subtle');
  return frames.flatMap((frame, at): Line[] => {
    if (!isFolded(at)) return [[marker(at === depth), ` #${at} `, frameLine(frame)].flat()];
    if (isFolded(at - 1)) return [];
    let count = 1;
    while (isFolded(at + count)) count++;
    return [dim(`      and ${count} more in libraries`)];
  });
}

async function selectFrame(session: Session, depth: number): Promise<Line[]> {
  if (depth >= session.frames.length) throw new Error(`The frames go from 0 to ${session.frames.length - 1}.`);
  session.look(session.stop, depth);
  return [[`#${depth} `, ...frameLine(session.frame)], ...(await frameSource(session))];
}

function frameStep(direction: 1 | -1): Pick<Command, 'parameters' | 'repeats' | 'run'> {
  const run: Command['run'] = (session, count) => {
    // A library's frames have no variables, and only `frame N` selects one.
    const ahead = session.frames.flatMap(({ presentationHint }, at) =>
      presentationHint !== 'subtle' && (at - session.depth) * direction > 0 ? at : [],
    );
    if (direction < 0) ahead.reverse();
    const depth = ahead.slice(0, readNumber(count, 'a number of frames', 1)).at(-1) ?? session.depth;
    if (depth === session.depth) throw new Error(`This is the ${direction > 0 ? 'outermost' : 'innermost'} frame.`);
    return selectFrame(session, depth);
  };
  return { parameters: '[COUNT]', repeats: 'line', run };
}

async function lanes(session: Session, argument: string): Promise<Line[]> {
  const { target, liveStop } = session;
  const { threads } = await target.client.request('threads');
  if (argument) {
    const lane = threads.find(({ id, name }) => String(id) === argument || name === argument);
    if (!lane) throw new Error(`There is no lane ${argument}. Type "lanes" for the list.`);
    if (target.stopped.has(lane.id)) session.look(await target.takeStop(lane.id));
    else if (!liveStop.kediIsTrace) throw new Error(`Lane ${lane.id} is not stopped.`);
    else {
      const frames = await target.framesOf(lane.id);
      if (frames.length === 0) throw new Error(`Lane ${lane.id} has run no statement by this moment.`);
      session.look({ reason: LATEST, threadId: lane.id, frames, kediIsTrace: true });
    }
    return stopLines(session, reasonText(session, session.liveStop));
  }
  const rows = threads.map(async ({ id, name }): Promise<Line[]> => {
    const row = [marker(id === liveStop.threadId), String(id), bold(asTextLine(name))];
    const stop = target.stopped.get(id) ?? (liveStop.kediIsTrace && { reason: LATEST });
    if (!stop) return [...row, dim('not stopped')];
    const { stackFrames } = await target.client.request('stackTrace', { threadId: id, levels: 1 });
    if (stackFrames.length === 0) return [...row, dim('no statement yet')];
    return [...row, [...stackFrames.flatMap(frameLine), ` (${reasonText(session, stop)})`]];
  });
  return table(await Promise.all(rows));
}

async function findPlace(session: Session, text: string): Promise<Place> {
  const place =
    (await session.readPlace(text)) ??
    (await procedures(session.target)).find(({ name }) => name === text) ??
    (/[./\\]/.test(text) ? await session.readPlace(`${text}:1`) : undefined);
  if (!place) throw new Error('Give a line, a range, a file or a procedure, as in "12", "3,20" or "helpers.kedi:12".');
  return place;
}

async function list(session: Session, argument: string): Promise<Line[]> {
  const [, location = '', end] = /^(.*?)(?:\s*,\s*(\d+))?$/s.exec(argument) ?? [];
  const resumed = location ? undefined : session.listed;
  const { path, line } =
    resumed ?? (/^\.?$/.test(location) ? placeOf(session.frame) : await findPlace(session, location));
  const first = resumed || end ? line : Math.max(1, line - LIST_RADIUS);
  // As in pdb, an end before the start is a count.
  const last = end ? Number(end) + (Number(end) < first ? first : 0) : first + 2 * LIST_RADIUS;
  const lines = await sourceLines(session, path, first, last);
  if (lines.length === 0 && (await linesOf(session.target, path)).length === 0) {
    throw new Error(`The program has not loaded ${fileText(path)}. Type "sources" for the files that it has.`);
  }
  session.listed = { path, line: last + 1 };
  return lines.length > 0 ? lines : [dim(`The end of ${fileText(path)}.`)];
}

/** A procedure or a Python function ends before the next line that is indented no deeper than its header. */
async function longList(session: Session): Promise<Line[]> {
  const { frame, target } = session;
  const { path, line } = placeOf(frame);
  const texts = await linesOf(target, path);
  const definition = texts.slice(0, line).findLastIndex((text) => text.includes(`def ${frame.name}(`)) + 1;
  const header = (await procedureOf(target, frame))?.line ?? definition;
  if (!header) return sourceLines(session, path, 1, texts.length);
  const indent = texts[header - 1]?.search(/\S/) ?? 0;
  const after = texts.findIndex((text, index) => index >= line && text.trim() && text.search(/\S/) <= indent);
  const last = texts.slice(0, after < 0 ? undefined : after).findLastIndex((text) => text.trim()) + 1;
  return sourceLines(session, path, header, last);
}

async function listProcedures({ target }: Session): Promise<Line[]> {
  const rows = (await procedures(target)).map((each) => [each.name, placeText(each)]);
  return rows.length > 0 ? table(rows) : ['No procedures.'];
}

export const stackCommands: Command[] = [
  { name: 'stack', aliases: ['bt', 'w', 'where'], summary: 'Show the calls in progress, innermost first', run: stack },
  { name: 'up', aliases: ['u'], summary: 'Look at the caller', ...frameStep(1) },
  { name: 'down', aliases: ['d'], summary: 'Look at the callee', ...frameStep(-1) },
  {
    name: 'frame',
    aliases: ['f'],
    parameters: '[N]',
    summary: 'Look at a frame of the stack',
    details: ['Values and source follow the selected frame. Steps always start from the innermost.'],
    run: (session, depth) => selectFrame(session, readNumber(depth, 'the number of a frame', session.depth)),
  },
  {
    name: 'lanes',
    aliases: ['lane', 'threads', 'thread'],
    parameters: '[N]',
    summary: 'List the lanes, or switch to a stopped one',
    details: ['Going on releases every lane whose stop you have seen. One that you have not seen is shown next.'],
    run: lanes,
  },
  {
    name: 'list',
    aliases: ['l', 'ls'],
    parameters: '[LOCATION|FIRST,LAST|.]',
    summary: 'Show source; again for more',
    details: ['"list ." returns to the current line. B marks a breakpoint.'],
    completes: 'location',
    repeats: 'name',
    run: list,
  },
  { name: 'longlist', aliases: ['ll'], summary: 'Show this whole procedure, or file', run: longList },
  {
    name: 'sources',
    aliases: ['modules'],
    summary: 'List the files loaded so far',
    run: async ({ target }: Session): Promise<Line[]> => (await loadedPaths(target.client)).map(fileText),
  },
  {
    name: 'procedures',
    aliases: ['funcs'],
    summary: 'List their procedures',
    run: listProcedures,
  },
];
