/** The run's model calls: all as a table with a time bar, or one with its texts. */
import { basename } from 'node:path';
import type { CallDetails, CallSummary, Span } from '../../../worker/protocol/call-feed';
import { type AttemptRecord, costText, timeText, type ToolCallRecord } from '../../../worker/protocol/calls';
import { conversationOf } from '../../../worker/protocol/conversation';
import { differsText, toolWords } from '../../client/call-words';
import { attemptFacts, callFacts } from '../../client/model-calls';
import { placeOf } from '../../client/places';
import { asTextLine, clipped } from '../../client/plain-text';
import {
  bold,
  dim,
  indented,
  type Line,
  type Piece,
  piecesOf,
  quoted,
  type Style,
  styled,
  table,
  widthOf,
} from '../line';
import { placeText } from '../places';

const BAR_CELLS = { min: 10, max: 40 };
/** About what the other columns take, without the model's name. */
const TABLE_CHARS = 68;
const NAME_CHARS = 24;
const COST_CHARS = 10;
/** With less room than this, a call's label goes under its row. */
const LEAST_LABEL_CHARS = 20;

/** Each has a glyph of its own, so that the bar reads without colour. */
const MARKS = {
  request: { glyph: '█', style: 'green' },
  tool: { glyph: '▒', style: 'blue' },
  running: { glyph: '░', style: 'yellow' },
  unfinished: { glyph: '?', style: 'gray' },
  rejected: { glyph: '!', style: 'yellow' },
  failed: { glyph: 'x', style: 'red' },
} satisfies Record<string, { glyph: string; style: Style }>;

const markOf = ({ kind, outcome }: Span): keyof typeof MARKS =>
  outcome === 'done' || outcome === 'replayed' ? kind : outcome;
const endOf = ({ startedMs, durationMs = 0 }: Span): number => startedMs + durationMs;

/** Exactly `cells` wide. However short a span is, it gets a cell; one that still runs reaches the end. */
export function timeBar(spans: Span[], fromMs: number, toMs: number, cells: number): Piece[] {
  const position = (ms: number): number => ((ms - fromMs) / (toMs - fromMs || 1)) * cells;
  const bar = Array.from({ length: cells }, () => dim('·'));
  for (const span of spans) {
    const { glyph, style } = MARKS[markOf(span)];
    const first = Math.min(cells - 1, Math.floor(position(span.startedMs)));
    const end = span.durationMs === undefined ? cells : Math.round(position(endOf(span)));
    bar.fill(styled(style, glyph), first, Math.max(first + 1, end));
  }
  return bar;
}

function stateOf({ state, cut, answered }: CallSummary): Line {
  if (state === 'failed') return styled('red', state);
  if (cut) return styled('yellow', answered === 'live' ? 'cut' : `${answered}, cut`);
  return state === 'done' && answered !== 'live' ? (answered ?? state) : state;
}

export function callTable(calls: CallSummary[], columns: number): Line[] {
  const spans = calls.flatMap((call) => call.spans);
  const fromMs = spans.reduce((least, { startedMs }) => Math.min(least, startedMs), Infinity);
  const toMs = spans.reduce((most, span) => Math.max(most, endOf(span)), 0);
  const name = (text: string): string => clipped(asTextLine(text), NAME_CHARS);
  // With one model, its name would only push the bar off a narrow screen.
  const models = [...new Set(calls.map(({ model }) => model))];
  const perCall = models.length > 1;
  const hasCosts = calls.some(({ cost }) => cost !== undefined);
  const hasLabels = calls.some(({ label }) => label);
  const room = (columns - TABLE_CHARS - (perCall ? NAME_CHARS : 0) - (hasCosts ? COST_CHARS : 0)) / (hasLabels ? 3 : 1);
  const cells = Math.min(BAR_CELLS.max, Math.max(BAR_CELLS.min, Math.floor(room)));
  const rows = calls.map((call): Line[] => {
    const { id, captures, kind, usage, timeMs, cost } = call;
    return [
      call.differs ? [String(id), styled('yellow', '*')] : String(id),
      name(`${basename(placeOf(call).path)}:${call.line}`),
      name(captures.join(', ') || kind),
      perCall ? name(call.model) : '',
      stateOf(call),
      usage ? `${usage.input_tokens ?? '?'}+${usage.output_tokens ?? '?'}` : '',
      timeMs === undefined ? '' : timeText(timeMs),
      cost === undefined ? '' : costText(cost),
      spans.length > 0 ? timeBar(call.spans, fromMs, toMs, cells) : '',
    ];
  });
  const scale = spans.length > 0 ? `${timeText(toMs - fromMs)} across` : '';
  const headings = [
    '#',
    'Where',
    'For',
    perCall ? 'Model' : '',
    'State',
    'Tokens',
    'Time',
    hasCosts ? 'Cost' : '',
    scale,
  ];
  const legend = [...new Set(spans.map(markOf))].map((mark) => `${MARKS[mark].glyph} ${mark}`);
  if (calls.some(({ differs }) => differs)) legend.push('* see "diff"');
  const footer = [...(perCall ? [] : models.map(asTextLine)), ...legend, '"calls N" shows one'];
  const lines = table([headings.map(bold), ...rows]);
  const width = Math.max(...lines.map(widthOf)) + 2;
  const labelled = lines.flatMap((line, at): Line[] => {
    const label = asTextLine(calls[at - 1]?.label ?? '');
    if (!label) return [line];
    if (columns - width < LEAST_LABEL_CHARS) return [line, indented(dim(clipped(label, columns - 2)))];
    return [[...piecesOf(line), ' '.repeat(width - widthOf(line)), clipped(label, columns - width)]];
  });
  return [...labelled, dim(footer.join('   '))];
}

export function section(title: string, text: string | undefined): Line[] {
  return text ? [bold(title), ...quoted(text)] : [];
}

const listed = (...parts: (string | false | undefined)[]): string => asTextLine(parts.filter(Boolean).join(', '));

const problemLine = (text: string): Line => indented(styled('red', asTextLine(text)));

function attemptLines(attempt: AttemptRecord, number: number, accepted: string | undefined): Line[] {
  const { reasoning, answer, errors = [] } = attempt;
  return [
    [bold(`Attempt ${number}`), ` ${asTextLine(attemptFacts(attempt))}`],
    ...section('History compacted to', attempt.compaction),
    ...section('Reasoning', reasoning),
    ...(answer && answer !== accepted ? (reasoning ? section('Reply', answer) : quoted(answer)) : []),
    ...errors.map(problemLine),
  ];
}

function toolLines(tool: ToolCallRecord): Line[] {
  const { heading, notes, result, problem } = toolWords(tool);
  const lines: Line[] = [
    [bold('Tool'), ` ${asTextLine(heading)}`],
    ...notes.map((note) => indented(dim(asTextLine(note)))),
    ...section('Code', tool.snippet?.code),
    ...section('Output', tool.snippet?.output.trimEnd()),
    ...(tool.snippet ? section('Result', result) : result ? quoted(result) : []),
    ...(problem ? [problemLine(problem)] : []),
  ];
  return tool.parent === undefined ? lines : lines.map((line) => indented(line));
}

export function callLines(call: CallDetails): Line[] {
  const { id, kind, lane, changes = [] } = call;
  return [
    [
      bold(`Call ${id}`),
      ` at ${placeText(placeOf(call))}: ${listed(kind, lane, ...callFacts(call), differsText(call))}`,
    ],
    ...section('System', call.system),
    ...section('Prompt', call.prompt),
    ...section('Schema', call.schema),
    ...conversationOf(call).flatMap((turn) =>
      turn.kind === 'tool' ? toolLines(turn.tool) : attemptLines(turn.attempt, turn.number, call.answer),
    ),
    ...changes.flatMap(({ what, original, isKept }) => [
      dim(
        what === 'request'
          ? 'Its earlier answer was kept, although the request has changed.'
          : `The ${asTextLine(what)} was set in the debugger${isKept ? ', in an earlier run' : ''}.`,
      ),
      ...section('Original prompt', original),
    ]),
    ...section('Answer', call.answer),
    ...section('Error', call.error),
    ...(call.dropped ? [dim(call.dropped)] : []),
  ];
}
