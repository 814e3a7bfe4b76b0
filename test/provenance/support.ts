import { type Link, type WhyArguments, statementOf } from '../../worker/protocol/provenance';
import type { Session } from '../support';

/** Such as `4: total = 12`, with a `?` after a guess. */
export const textOf = (link: Link): string => `${link.line}: ${statementOf(link)}${link.guess ? ' ?' : ''}`;

export async function why(session: Session, wanted: string | WhyArguments): Promise<string[]> {
  const asked = typeof wanted === 'string' ? { expression: wanted } : wanted;
  return (await session.request('kediWhy', asked)).links.map(textOf);
}

export async function history(session: Session, expression: string): Promise<string[]> {
  return (await session.request('kediValueHistory', { expression })).links.map(textOf);
}
