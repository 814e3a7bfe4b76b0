/** The benchmark's output, as a Markdown table. */
import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus } from 'node:os';
import { format } from 'prettier';
import type { Row } from './comparison';

export interface Result extends Row {
  name: string;
  /** A third one is the first without debugpy's socket delay. */
  sides: { label: string; median: number }[];
}

export function describeMachine(python: string): string {
  const ask = (...args: string[]): string => execFileSync(python, args, { encoding: 'utf8' }).trim();
  const debugpy = ask('-c', 'import debugpy; print(debugpy.__version__)');
  return `${availableParallelism()} cores of ${cpus()[0]?.model}, ${process.platform}, Node ${process.version}, ${ask('--version')}, debugpy ${debugpy}`;
}

function ratioOf({ sides }: Result, side = 0): number {
  return (sides[side]?.median ?? NaN) / (sides[1]?.median ?? NaN);
}

export function isMissed(result: Result): boolean {
  const { target } = result;
  if (!target) return false;
  return !('atLeast' in target ? ratioOf(result) >= target.atLeast : ratioOf(result) <= target.atMost);
}

/** Three significant digits, or all those before the point. */
function formatNumber(value: number): string {
  return value.toLocaleString('en-US', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

function formatRow(result: Result): string {
  const { name, measures, unit = 'ms', sides, target } = result;
  const undelayed = unit !== 'MiB' && sides[2];
  const fairRatio = undelayed ? `${formatNumber(ratioOf(result, 2))} (${formatNumber(undelayed.median)} ${unit})` : '';
  const figures = sides.slice(0, 2).map(({ label, median }) => `${label}: ${formatNumber(median)} ${unit}`);
  const goal = !target ? '' : 'atLeast' in target ? `at least ${target.atLeast}` : `at most ${target.atMost}`;
  const verdict = isMissed(result) ? `${goal}: **missed**` : goal;
  return `| ${[`\`${name}\``, measures, ...figures, formatNumber(ratioOf(result)), fairRatio, verdict].join(' | ')} |`;
}

export function formatTable(results: Result[]): Promise<string> {
  const head = [
    '| Row | Measures | First | Second | Ratio | Without socket delay | Target |',
    '|---|---|---|---|--:|--:|---|',
  ];
  return format([...head, ...results.map(formatRow)].join('\n'), { parser: 'markdown' });
}
