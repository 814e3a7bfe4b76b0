/** `diff`. It reads the two traces alone, and exits as the `diff` of POSIX does. */
import { pipeline } from 'node:stream/promises';
import { styleText } from 'node:util';
import { TraceFile } from '../../worker/protocol/trace/reader';
import { asTextLine } from '../client/plain-text';
import { messageOf } from '../failures';
import { outcomeOf } from '../share/outcome';
import { DifferenceWriter, disagreements, type Phrase, summaryLines } from './report';
import { type ComparedRun, compareRuns } from './runs';

const EXIT = { agree: 0, differ: 1, trouble: 2 };

const tell = (text: string): void => void process.stderr.write(`${asTextLine(text)}\n`);

export async function diffTraces(...paths: [string, string]): Promise<number> {
  const traces: TraceFile[] = [];
  let exitCode = EXIT.trouble;
  try {
    for (const path of paths) {
      const trace = new TraceFile(path);
      traces.push(trace);
      for (const note of trace.notes) tell(`${path}: ${note}`);
    }
    const [earlier, later] = traces as [TraceFile, TraceFile];
    // A trace was masked as it was written.
    const { totals, differences } = compareRuns(runOf(earlier), runOf(later), (text) => text);
    const [before, after] = [endingOf(earlier), endingOf(later)];
    if (disagreements(totals) > 0 || before !== after) exitCode = EXIT.differ;
    else if (totals.unknown === 0) exitCode = EXIT.agree;
    const writer = new DifferenceWriter(paths);
    await pipeline(function* () {
      yield rendered(summaryLines(totals, paths, before === after ? undefined : { before, after }));
      for (const difference of differences) yield rendered(writer.lines(difference()));
    }, process.stdout);
    return exitCode;
  } catch (error) {
    // A reader such as `head` has seen enough.
    if ((error as NodeJS.ErrnoException).code === 'EPIPE') return exitCode;
    tell(`error: ${messageOf(error)}`);
    return EXIT.trouble;
  } finally {
    for (const trace of traces) trace.close();
  }
}

function runOf(trace: TraceFile): ComparedRun {
  const calls = Array.from(trace.calls(), ({ id, address, line }) => ({ id, address, line }));
  return { calls, read: (id) => trace.call(id) };
}

function endingOf(trace: TraceFile): string {
  const { words, hasFailed, errors } = outcomeOf(trace);
  const error = hasFailed && errors.at(-1);
  return error ? `${words} (${error.type})` : words;
}

function rendered(lines: Phrase[][]): string {
  const hasColors = process.stdout.isTTY && process.stdout.hasColors();
  const render = ({ text, style }: Phrase): string => (style && hasColors ? styleText(style, text) : text);
  return lines.map((line) => `${line.map(render).join('')}\n`).join('');
}
