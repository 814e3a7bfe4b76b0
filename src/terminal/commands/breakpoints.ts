import { nearestName } from '../../../base/nearest-name';
import type { Location } from '../../client/breakpoints';
import { type Breakpoint, type Options, locationText } from '../breakpoint-list';
import { dim, type Line } from '../line';
import { NAME, procedures } from '../places';
import type { Session } from '../session';
import { type Command, readNumber, splitWord } from './command';

const LOCATIONS = 'A location is LINE, FILE:LINE or a procedure.';
const HITS = 'A hit count is "5" for the fifth hit, ">= 5" from then on, or "% 5" for every fifth.';
const OPTIONS = '[hits COUNT] [if CONDITION]';
const HIT_COUNT = /\shits\s+([<>=%]*\s*\d+)(?=\s+if\s|$)/;
/** pdb puts a comma before the condition, and Delve "if". */
const CONDITION = /^(.*?)(?:\s*,\s*|\s+if\s+)(.*)$/s;

export async function readLocation(session: Session, text: string): Promise<Location> {
  if (session.target.filters.some(({ filter }) => filter === text)) {
    const isProcedure = (await procedures(session.target)).some(({ name }) => name === text);
    if (!isProcedure) throw new Error(`That is a filter. Type "filter ${text}".`);
  }
  if (NAME.test(text)) return { kind: 'procedure', name: text };
  const place = await session.readPlace(text);
  if (!place) throw new Error('Give a line or a procedure, as in "12", "helpers.kedi:12" or "summarize".');
  return { kind: 'line', ...place };
}

function splitOptions(argument: string): [subject: string, options: Options] {
  const hitCondition = HIT_COUNT.exec(argument)?.[1];
  const rest = argument.replace(HIT_COUNT, '');
  const [, subject = rest, condition] = CONDITION.exec(rest) ?? [];
  return [subject.trim(), { condition, hitCondition }];
}

function list({ breakpoints }: Session): Line[] {
  return breakpoints.all.length > 0 ? breakpoints.all.map((each) => breakpoints.describe(each)) : ['No breakpoints.'];
}

async function add(session: Session, site: Location, options: Options): Promise<Line[]> {
  const { breakpoints, target } = session;
  const lines = [breakpoints.describe(await breakpoints.add(site, options))];
  if (site.kind !== 'procedure') return lines;
  const names = (await procedures(target)).map(({ name }) => name);
  if (names.includes(site.name)) return lines;
  const meant = nearestName(site.name, names);
  return [...lines, dim(`No file loaded so far has this procedure.${meant ? ` Did you mean "${meant}"?` : ''}`)];
}

function adding(endsAt?: 'hit'): Command['run'] {
  return async (session, argument) => {
    if (!argument) return list(session);
    const [location, options] = splitOptions(argument);
    return add(session, await readLocation(session, location), { ...options, endsAt });
  };
}

async function addLog(session: Session, argument: string): Promise<Line[]> {
  const [, location = '', logMessage] = /^(\d+|.+?:\d+)\s+(.+)$/s.exec(argument) ?? [];
  if (!logMessage) throw new Error('Give a line and a message, as in "log 12 total is {total}".');
  return add(session, await readLocation(session, location), { logMessage });
}

async function addWatch(session: Session, argument: string): Promise<Line[]> {
  const [name, options] = splitOptions(argument);
  if (!name) throw new Error('Give a variable, as in "watch total".');
  const frameId = session.frame.id;
  const { dataId, description } = await session.target.client.request('dataBreakpointInfo', { name, frameId });
  if (!dataId)
    throw new Error(`${description} It must have a value already. To see a path at each stop, use "display".`);
  return add(session, { kind: 'data', dataId, name: description }, options);
}

function numbered({ breakpoints }: Session, text: string): Breakpoint {
  const wanted = readNumber(text, 'the number of a breakpoint, which "break" lists');
  const found = breakpoints.all.find(({ number }) => number === wanted);
  if (!found) throw new Error(`There is no breakpoint ${wanted}.`);
  return found;
}

/** No number means all of them. */
function allNumbered(session: Session, argument: string): Breakpoint[] {
  if (!argument) return session.breakpoints.all;
  return [...new Set(argument.split(/\s+/).map((word) => numbered(session, word)))];
}

async function remove({ breakpoints }: Session, gone: Breakpoint[]): Promise<Line[]> {
  await breakpoints.remove(gone);
  const lines = gone.map(({ number, site }) => `Cleared breakpoint ${number} ${locationText(site)}`);
  return lines.length > 0 ? lines : ['No breakpoints.'];
}

async function clear(session: Session, argument: string): Promise<Line[]> {
  const { breakpoints } = session;
  if (!argument) throw new Error('Give a location or a number. "delete" alone removes all.');
  if (/^#|^\d+\s+\d/.test(argument)) return remove(session, allNumbered(session, argument));
  const site = await readLocation(session, argument);
  const there = breakpoints.at(site);
  const others = breakpoints.all.filter(
    (each) =>
      String(each.number) === argument || (each.site.kind === 'data' && splitWord(each.site.name)[0] === argument),
  );
  if (there.length + others.length === 0) throw new Error(`No breakpoint ${locationText(site)}.`);
  return remove(session, there.length > 0 ? there : others);
}

async function change(
  { breakpoints }: Session,
  chosen: Breakpoint[],
  optionsFor: (old: Breakpoint) => Options,
): Promise<Line[]> {
  const lines: Line[] = [];
  for (const old of chosen) lines.push(breakpoints.describe(await breakpoints.change(old, optionsFor(old))));
  return lines.length > 0 ? lines : ['No breakpoints.'];
}

/** A command of the form `N [TEXT]`. */
function changing(optionsFor: (text: string | undefined) => Options): Command['run'] {
  return (session, argument) => {
    const [number, text] = splitWord(argument);
    return change(session, [numbered(session, number)], () => optionsFor(text || undefined));
  };
}

function switching(isDisabled: (old: Breakpoint) => boolean): Pick<Command, 'parameters' | 'run'> {
  return {
    parameters: '[N...]',
    run: (session, numbers) =>
      change(session, allNumbered(session, numbers), (old) => ({ isDisabled: isDisabled(old) })),
  };
}

export const breakpointCommands: Command[] = [
  {
    name: 'break',
    aliases: ['b', 'bp', 'breakpoints'],
    parameters: `[LOCATION] ${OPTIONS}`,
    summary: 'Set a breakpoint, or list them',
    details: [LOCATIONS, HITS, '  break 12 if len(rows) > 3', '  break helpers.kedi:4 hits % 10', '  break summarize'],
    completes: 'location',
    run: adding(),
  },
  {
    name: 'tbreak',
    aliases: ['tb'],
    parameters: `LOCATION ${OPTIONS}`,
    summary: 'Set a breakpoint that goes once it is hit',
    details: [LOCATIONS],
    completes: 'location',
    run: adding('hit'),
  },
  {
    name: 'log',
    aliases: ['trace'],
    parameters: '[FILE:]LINE MESSAGE',
    summary: 'Print a message there instead of stopping',
    details: ['Braces hold expressions.', '  log 12 total is {total}, half is {total / 2}'],
    completes: 'location',
    run: addLog,
  },
  {
    name: 'watch',
    parameters: `VARIABLE ${OPTIONS}`,
    summary: 'Stop after a variable is assigned',
    details: ['The condition may use "old" and "new".', '  watch total if new < old'],
    completes: 'value',
    run: addWatch,
  },
  {
    name: 'condition',
    aliases: ['cond'],
    parameters: 'N [CONDITION]',
    summary: "Set or remove a breakpoint's condition",
    details: ['A condition is a Python expression. It runs none of your code.', '  cond 1 name == "Fog" and left < 5'],
    completes: 'value',
    run: changing((condition) => ({ condition })),
  },
  {
    name: 'hits',
    parameters: 'N [COUNT]',
    summary: "Set or remove a breakpoint's hit count",
    details: [HITS],
    run: changing((hitCondition) => ({ hitCondition })),
  },
  {
    name: 'ignore',
    parameters: 'N COUNT',
    summary: "Pass a breakpoint's next COUNT hits",
    run: changing((count = '') => ({ hitCondition: `> ${readNumber(count, 'how many hits to pass')}` })),
  },
  { name: 'disable', summary: 'Switch breakpoints off', ...switching(() => true) },
  { name: 'enable', summary: 'Switch them on again', ...switching(() => false) },
  { name: 'toggle', summary: 'Switch them the other way', ...switching((old) => !old.isDisabled) },
  {
    name: 'clear',
    aliases: ['cl'],
    parameters: 'LOCATION|N',
    summary: 'Remove a breakpoint',
    details: ['A number is a line if that line has a breakpoint, and else a breakpoint\'s number, as "#2" always is.'],
    completes: 'location',
    run: clear,
  },
  {
    name: 'delete',
    aliases: ['clearall'],
    parameters: '[N...]',
    summary: 'Remove breakpoints by number, or all',
    run: (session, numbers) => remove(session, allNumbered(session, numbers)),
  },
];
