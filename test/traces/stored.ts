/** Looks into a trace's file. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { History } from '../../worker/protocol/history/history';
import { decodeHeader, expand, HEADER_BYTES } from '../../worker/protocol/trace/frames';
import { TraceFile } from '../../worker/protocol/trace/reader';

/** Written by the first release that had traces. It is never made again. */
export const FROZEN = join(import.meta.dirname, 'version-1.keditrace');

export function open(path: string): TraceFile {
  const trace = new TraceFile(path);
  onTestFinished(() => trace.close());
  return trace;
}

export function framesIn(bytes: Buffer) {
  const frames = [];
  for (let at = bytes.indexOf('\n') + 1; at < bytes.length;) {
    const header = decodeHeader(bytes.subarray(at));
    const whole = bytes.subarray(at, (at += HEADER_BYTES + header.storedBytes));
    frames.push({ ...header, whole, content: expand(header, whole.subarray(HEADER_BYTES)) });
  }
  return frames;
}

/** All that anyone could get out of the file. */
export const expandedText = (path: string): string =>
  Buffer.concat(framesIn(readFileSync(path)).map(({ content }) => content)).toString();

export const printedIn = (trace: TraceFile, category = 'stdout'): string =>
  [...trace.entries('output')].flatMap((entry) => (entry.category === category ? entry.text : [])).join('');

export const eventsIn = (trace: TraceFile) => [...new History(trace).walk(trace.starts[0] ?? 0, 1)];

export const linesIn = (trace: TraceFile): number[] =>
  eventsIn(trace).flatMap(({ kind, line }) => (kind === 'statement' ? line : []));

/** The scalars that a variable took. */
export const scalarsOf = (trace: TraceFile, name: string): unknown[] =>
  eventsIn(trace).flatMap((event) =>
    event.kind === 'value' && event.name === name && event.how !== 'seen' && event.value.kind === 'scalar'
      ? [event.value.value]
      : [],
  );
