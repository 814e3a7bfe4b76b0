/** A trace as one page. The run's texts are JSON in it, and the page's script alone turns them into text nodes. */
import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { limits } from '../../base/limits';
import type { CallDetails } from '../../worker/protocol/call-feed';
import { type CallRecord, counted, timeText } from '../../worker/protocol/calls';
import type { ReportedRun } from '../../worker/protocol/report';
import type { TraceFile } from '../../worker/protocol/trace/reader';
import { measuresOf } from '../adapter/calls/content';
import { spansOf } from '../adapter/calls/spans';
import { fileNameOf, inertJson } from './files';
import { outcomeOf } from './outcome';

/** `pages/report`, which the build puts here. */
declare const REPORT_PAGE: { script: string; style: string };

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

const dataBlock = (kind: 'run' | 'call', data: ReportedRun | CallDetails): string =>
  `<script type="application/json" class="${kind}">${inertJson(JSON.stringify(data))}</script>\n`;

/** In parts, so that one call at a time is in memory. */
export function* reportOf(trace: TraceFile): Iterable<string> {
  const { script, style } = REPORT_PAGE;
  const policy = `default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}; img-src data:; media-src data:; base-uri 'none'; form-action 'none'`;
  yield `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Kedi run</title>
<style>${style}</style>
</head>
<body>
<noscript>This report is drawn by its own script. Open it in a browser with JavaScript on.</noscript>
`;
  yield dataBlock('run', runOf(trace));
  for (const call of trace.calls()) yield dataBlock('call', detailsOf(call));
  yield `<script>${script}</script>\n</body>\n</html>\n`;
}

function detailsOf(call: CallRecord): CallDetails {
  const { path, address, ...shown } = call;
  // The page does not show where a request went, so it does not hold that either.
  const attempts = call.attempts.map(({ route, ...attempt }) => attempt);
  return { ...shown, attempts, source: { name: fileNameOf(path) }, spans: spansOf(call), ...measuresOf(call) };
}

function runOf(trace: TraceFile): ReportedRun {
  const { run, ending } = trace;
  const { errors, errorCount, words } = outcomeOf(trace);
  const { output, droppedChars } = lastOutputOf(trace);
  const notes = [
    ...trace.notes,
    errorCount > errors.length && `Of ${errorCount} errors, the last ${errors.length} are shown.`,
    droppedChars > 0 && `The first ${counted(droppedChars, 'character')} of the output are only in the trace.`,
  ];
  const began = `began ${new Date(run.startedAt).toUTCString()}`;
  const facts = [words, began, ending && `took ${timeText(ending.durationMs)}`, `Kedi debugger ${run.debugger}`];
  return {
    program: fileNameOf(run.program),
    facts: facts.filter((fact) => typeof fact === 'string'),
    notes: notes.filter((note) => typeof note === 'string'),
    errors: errors.map(({ type, message, traceback, call }) => ({ title: `${type}: ${message}`, traceback, call })),
    output,
  };
}

/** Neighbours of one category are joined, since a colour's escape sequence may span two. */
function lastOutputOf(trace: TraceFile): Pick<ReportedRun, 'output'> & { droppedChars: number } {
  let parts: ReportedRun['output'] = [];
  let chars = 0;
  let droppedChars = 0;
  const trim = (): void => {
    for (const part of parts) {
      const excess = Math.min(part.text.length, Math.max(0, chars - limits.reportOutputChars));
      part.text = part.text.slice(excess);
      chars -= excess;
      droppedChars += excess;
    }
    parts = parts.filter(({ text }) => text);
  };
  for (const { category, text } of trace.entries('output')) {
    const last = parts.at(-1);
    if (last?.category === category) last.text += text;
    else if (text) parts.push({ category, text });
    chars += text.length;
    if (chars > 2 * limits.reportOutputChars) trim();
  }
  trim();
  return {
    output: parts.map(({ category, text }) => ({ category, text: stripVTControlCharacters(text) })),
    droppedChars,
  };
}
