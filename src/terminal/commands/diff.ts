import { resolve } from 'node:path';
import { dim, type Line, styled } from '../line';
import type { Session } from '../session';
import type { Command } from './command';

const PAGE_CALLS = 10;
const NAMES: [string, string] = ['the other run', 'this run'];

async function comparisonPage(session: Session, start: number): Promise<Line[]> {
  const { DifferenceWriter, summaryLines } = await import('../../compare/report');
  const { differences, total, totals } = await session.target.client.request('kediCompare', {
    start,
    count: PAGE_CALLS,
  });
  const writer = new DifferenceWriter(NAMES, start);
  const lines = [
    ...(start === 0 ? summaryLines(totals, NAMES) : []),
    ...differences.flatMap((difference) => writer.lines(difference)),
  ].map((line): Line => line.map(({ text, style }) => (style ? styled(style, text) : text)));
  const next = start + PAGE_CALLS;
  session.more = next < total ? () => comparisonPage(session, next) : undefined;
  return next < total ? [...lines, dim(`... ${total - next} more. Type "more".`)] : lines;
}

export const diffCommand: Command = {
  name: 'diff',
  parameters: '[TRACE]',
  summary: 'Compare the model calls with the run before the last restart, or with a trace',
  details: ['A trace stays the other run until the next restart.'],
  run: async (session, argument) => {
    const file = argument.replace(/^(["'])(.+)\1$/, '$2');
    // A run that we attached to has a working directory of its own.
    if (file)
      await session.target.client.request('kediCompareWith', { trace: file.startsWith('~') ? file : resolve(file) });
    return comparisonPage(session, 0);
  },
};
