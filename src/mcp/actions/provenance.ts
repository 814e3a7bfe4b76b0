/** The actions that tell where a value came from, and which values a variable took. */
import { type Link, type WhyBody, statementOf } from '../../../worker/protocol/provenance';
import { causesOf } from '../../client/links';
import { required } from '../input';
import type { Session } from '../session';
import type { Call } from '../sessions';
import { fitting, PAGE_CHARS } from '../text';
import { brief, placeText } from '../views';

const LINK_CHARS = 400;

function linkLine(session: Session, link: Link, causes: string): string {
  const { id, source, line = 0, code = '', guess } = link;
  const parts = [
    `[${id}] ${brief(session, statementOf(link), LINK_CHARS)}`,
    `${placeText(session, { source, line })} ${brief(session, code)}`,
    causes,
    guess && `a guess: ${guess}`,
  ];
  return parts.filter(Boolean).join(' | ');
}

const notesOf = (session: Session, { note }: WhyBody): string[] => (note ? [brief(session, note, LINK_CHARS)] : []);

export async function showWhy({ session, input }: Call): Promise<string[]> {
  const start =
    input.moment && !input.expression ? { link: input.moment } : { expression: required(input, 'expression') };
  const wanted = { ...start, frameId: (await session.frame(input)).id, count: input.count };
  const body = await session.target.client.request('kediWhy', wanted);
  const ids = new Set(body.links.map(({ id }) => id));
  const labelOf = (id: number): string | undefined => (ids.has(id) ? `[${id}]` : undefined);
  const lines = fitting(
    body.links.map((link) => linkLine(session, link, causesOf(link, labelOf))),
    PAGE_CHARS,
  );
  const hasMore = lines.length < ids.size || body.links.some((link) => link.hasMore);
  return [
    ...lines,
    ...notesOf(session, body),
    `[Newest first. With moment=N, go_to goes to a link${hasMore ? ', and why gives more of what lies behind it' : ''}.]`,
  ];
}

export async function showHistory({ session, input }: Call): Promise<string[]> {
  const wanted = { expression: required(input, 'expression'), before: input.start || undefined, count: input.count };
  const body = await session.target.client.request('kediValueHistory', {
    ...wanted,
    frameId: (await session.frame(input)).id,
  });
  const lines = fitting(
    body.links.map((link) => linkLine(session, link, '')),
    PAGE_CHARS,
  );
  const before = lines.length < body.links.length ? body.links[lines.length - 1]?.id : body.before;
  return [...lines, ...notesOf(session, body), ...(before ? [`[older values: repeat with start=${before}]`] : [])];
}
