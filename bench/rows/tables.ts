/** What a large DataFrame costs: while stepping past it, and to open as a table. */
import { equal } from 'node:assert/strict';
import { ensureVenv } from '../../scripts/venv';
import { compare, type Side, time } from '../comparison';
import { kedi } from '../contenders';
import { Session } from '../session';

const STEPS = 200;
const PAGES = 30;
const MILLION = 1_000_000;

const loopBeside = (rows: number): string[] => [
  '```',
  'import numpy as np, pandas as pd',
  '```',
  `[ids: Any] = \`range(${rows})\``,
  '[sheet: Any] = `pd.DataFrame({"id": ids, "total": np.array(ids) / 8, "city": [f"Town {n % 97}" for n in ids], "paid": np.array(ids) % 2 == 0, "at": pd.to_datetime(np.array(ids), unit="s")})`',
  `> loop [n]: \`range(${STEPS})\`:  # breakpoint`,
  '  [twice: int] = `n * 2`',
];

function beside<Name extends string>(
  label: string,
  name: Name,
  rows: number,
  measure: (session: Session) => Promise<number[]>,
): Side<Name> {
  const sample = (): Promise<Record<Name, number[]>> =>
    Session.use(kedi(ensureVenv('data-venv')), loopBeside(rows), async (session) => {
      await session.runToBreakpoint();
      const times = await measure(session);
      session.expectLocal('sheet', `DataFrame (${rows} rows, 5 columns)`);
      return { [name]: times } as Record<Name, number[]>;
    });
  return { label, sample };
}

const timeSteps = (session: Session): Promise<number[]> => session.timeSteps(STEPS);

/** Each is at a stop of its own, so that none finds the table open. */
async function timeFirstPages(session: Session): Promise<number[]> {
  const times: number[] = [];
  while (times.length < PAGES) {
    await session.move('next');
    const readPage = async (): Promise<void> => {
      const frameId = session.stop.frame.id;
      const { rows } = await session.client.request('kediTable', { expression: 'sheet', frameId });
      equal(rows[99]?.cells[2]?.text, 'Town 2');
    };
    times.push(await time(readPage));
  }
  return times;
}

export const TABLES = [
  compare({
    rows: { 'step-frame': { measures: 'A step in a loop, beside a DataFrame', target: { atMost: 2 } } },
    maxRounds: 3,
    sides: [beside('a million rows', 'step-frame', MILLION, timeSteps), beside('10 rows', 'step-frame', 10, timeSteps)],
  }),
  compare({
    rows: { 'table-page': { measures: "The first page of a million-row DataFrame's table", target: { atMost: 20 } } },
    maxRounds: 3,
    sides: [beside('100 rows', 'table-page', MILLION, timeFirstPages), beside('a step', 'table-page', 10, timeSteps)],
  }),
];
