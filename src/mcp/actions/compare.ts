import type { Phrase } from '../../compare/report';
import type { Call } from '../sessions';
import { fitting, headOf, PAGE_CHARS, PAGE_ROWS, restNote } from '../text';

const NAMES: [string, string] = ['the other run', 'this run'];

const plain = (lines: Phrase[][]): string => lines.map((line) => line.map(({ text }) => text).join('')).join('\n');

export async function compare({ session, input }: Call): Promise<string[]> {
  const { client } = session.target;
  const { path, start = 0, count = PAGE_ROWS } = input;
  const { DifferenceWriter, summaryLines } = await import('../../compare/report');
  if (path !== undefined) await client.request('kediCompareWith', { trace: path });
  const { differences, total, totals } = await client.request('kediCompare', { start, count });
  const writer = new DifferenceWriter(NAMES, start);
  const texts = differences.map((difference) => {
    const text = plain(writer.lines(difference));
    return text.length > PAGE_CHARS ? `${headOf(text, PAGE_CHARS)}\n[cut; model_calls gives this run's texts]` : text;
  });
  const shown = fitting(texts, PAGE_CHARS);
  return [plain(summaryLines(totals, NAMES)), ...shown, ...restNote(total, start + shown.length)];
}
