/** The commands that tell where a value came from, and which values a variable took. */
import { type Link, type WhyArguments, statementOf } from '../../../worker/protocol/provenance';
import { causesOf } from '../../client/links';
import { pathOf } from '../../client/places';
import { bold, dim, type Line, styled } from '../line';
import { fileText } from '../places';
import type { Session } from '../session';
import { type Command, readNumber } from './command';

const PAGE_LINKS = 20;

/** The link that `#N` stands for. */
export function linkNumbered({ links }: Session, text: string): Link {
  const link = links[readNumber(text, "a link's number, as in #2") - 1];
  if (!link) throw new Error(`There is no link ${text}. "why NAME" and "history NAME" list links.`);
  return link;
}

/** Gives those that are not on show yet the next numbers. */
function addLinks(session: Session, links: Link[], withCauses: boolean): Line[] {
  const known = new Set(session.links.map(({ id }) => id));
  const added = links.filter(({ id }) => !known.has(id));
  session.links.push(...added);
  const labels = new Map(session.links.map(({ id }, at) => [id, `#${at + 1}`]));
  const width = `#${session.links.length}`.length + 2;
  const margin = ' '.repeat(width);
  return added.flatMap((link): Line[] => {
    const causes = withCauses ? causesOf(link, (id) => labels.get(id)) : '';
    const place = `${fileText(pathOf(link.source))}:${link.line}`;
    return [
      [(labels.get(link.id) ?? '').padEnd(width), bold(statementOf(link)), dim(causes && `  ${causes}`)],
      [margin, dim(place), link.code ? `  ${link.code}` : ''],
      ...(link.guess ? [[margin, styled('yellow', `A guess: ${link.guess}`)]] : []),
    ];
  });
}

async function whyLines(session: Session, wanted: WhyArguments, count: number): Promise<Line[]> {
  const { links, note } = await session.target.client.request('kediWhy', { ...wanted, count });
  if (count === PAGE_LINKS) session.links = [];
  const lines = addLinks(session, links, true);
  const hasMore = lines.length > 0 && links.some((link) => link.hasMore);
  session.more = hasMore ? () => whyLines(session, wanted, count + PAGE_LINKS) : undefined;
  const hint = hasMore ? 'Type "more" for further links, or "why #N" to follow one. ' : '';
  return [...lines, ...(note ? [dim(note)] : []), dim(`${hint}"goto #N" goes to a link.`)];
}

async function historyLines(session: Session, expression: string, from?: number): Promise<Line[]> {
  const wanted = { expression, frameId: session.frame.id, before: from, count: PAGE_LINKS };
  const { links, note, before } = await session.target.client.request('kediValueHistory', wanted);
  if (from === undefined) session.links = [];
  session.more = before === undefined ? undefined : () => historyLines(session, expression, before);
  const notes = [note, session.more && 'Type "more" for older values.'];
  return [...addLinks(session, links, false), ...notes.flatMap((each) => (each ? dim(each) : []))];
}

function required(command: string, argument: string): string {
  if (argument) return argument;
  throw new Error(`Give a variable, as in "${command} total". For a variable of this name: print ${command}`);
}

function why(session: Session, argument: string): Promise<Line[]> {
  const start = required('why', argument).startsWith('#')
    ? { link: linkNumbered(session, argument).id }
    : { expression: argument };
  return whyLines(session, { ...start, frameId: session.frame.id }, PAGE_LINKS);
}

function history(session: Session, argument: string): Promise<Line[]> {
  return historyLines(session, required('history', argument));
}

export const provenanceCommands: Command[] = [
  {
    name: 'why',
    parameters: 'NAME | #N',
    summary: 'Show where a value came from',
    details: ['The links are newest first. "why #N" goes on from one of them, and "goto #N" goes to it.'],
    completes: 'value',
    run: why,
  },
  {
    name: 'history',
    parameters: 'NAME',
    summary: 'List the values that a variable took',
    details: ['They are newest first. "why #N" explains one of them, and "goto #N" goes to it.'],
    completes: 'value',
    run: history,
  },
];
