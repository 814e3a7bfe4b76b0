/** Text that resembles credentials must cost little more to print, or to stop beside, than text that does not. */
import { equal } from 'node:assert/strict';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { betweenInputs, compare, type Figures } from '../comparison';
import type { Contender } from '../contenders';
import { ordinaryText } from '../ordinary-text';
import { Session } from '../session';

const STEPS = 8;

const reading = (path: string): string[] => [
  `[text] = \`open(${JSON.stringify(path)}).read()\``,
  '[rows: Any] = `text.splitlines()`',
  `> loop [n]: \`range(${STEPS})\`:  # breakpoint`,
  '  [size: int] = `len(rows) + n`',
  '`print(text, end="")`  # print',
  '> show: done  # end',
];

async function sample(contender: Contender, text: string): Promise<Figures<'masking-step' | 'masking-output'>> {
  const folder = await mkdtemp(join(tmpdir(), 'kedi-bench-'));
  try {
    const path = join(folder, 'text.txt');
    await writeFile(path, text);
    return await Session.use(contender, reading(path), async (session) => {
      let printed = '';
      session.client.on('output', ({ category, output }) => (printed += category === 'stdout' ? output : ''));
      await session.runToBreakpoint();
      const steps = await session.timeSteps(STEPS);
      await session.timeContinue({ print: {} });
      const output = await session.timeContinue({ end: {} });
      equal(printed.replaceAll('\r', '') === text, true, 'The text was changed on its way out.');
      return { 'masking-step': steps, 'masking-output': output };
    });
  } finally {
    await rm(folder, { recursive: true });
  }
}

const masking = compare({
  rows: {
    'masking-step': { measures: 'A step beside 10 MB of prose, code and JSON', target: { atMost: 1.5 } },
    'masking-output': { measures: 'Printing that text, with no false hit', target: { atMost: 4 } },
  },
  maxRounds: 3,
  sides: betweenInputs(
    [
      ['UUIDs and hashes', (): string => ordinaryText(10e6)],
      ['short words', (): string => ordinaryText(10e6).replace(/[^\n]{1,4}/g, (part) => 'the '.slice(0, part.length))],
    ],
    (contender, makeText) => sample(contender, makeText()),
  ),
});

export const MASKING = [masking];
