/** The requests that look at a program. Only what lies past the stop's snapshot has to wait for the worker. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as z from 'zod/mini';
import { VALUE_MARKER } from '../../../base/secrets';
import { limits } from '../../../base/limits';
import { TRUNCATED } from '../../../worker/protocol/shown-text';
import { CUT_ROW_NAME, pageBudgets } from '../../../worker/protocol/snapshot';
import { noException, sourceNotLoaded } from '../../failures';
import type { ShownRow } from '../calls/rows';
import { completionsOf } from '../stops/completions';
import { pagerOf, whenRead } from '../stops/paging';
import type { Container, Frame } from '../stops/stop-view';
import { addressesIn, evaluateWatch } from '../stops/watches';
import { handler, type Handlers, optionalCount, page, sourceArgument } from './handler';

type BodyOf<Response extends DebugProtocol.Response> = Response['body'];
type Expansion = Pick<
  DebugProtocol.Variable,
  'type' | 'variablesReference' | 'namedVariables' | 'indexedVariables' | 'valueLocationReference'
>;

/** A longer list of calls is marked expensive, so that editors do not fetch it at every step. */
const CHEAP_CALLS = 100;

const stackTraceArguments = z.object({ threadId: z.int(), startFrame: optionalCount, levels: optionalCount });

const variablesArguments = z.object({
  variablesReference: z.int(),
  filter: z.optional(z.enum(['indexed', 'named'])),
  start: optionalCount,
  count: optionalCount,
});

const evaluateArguments = z.object({
  expression: z.string(),
  frameId: z.optional(z.int()),
  context: z.optional(z.string()),
});

const completionsArguments = z.object({
  text: z.string(),
  column: z.int(),
  line: z.optional(z.int()),
  frameId: z.optional(z.int()),
});

export const inspectionRequests: Handlers = {
  threads: handler(z.object({}), ({ lanes }): BodyOf<DebugProtocol.ThreadsResponse> => ({ threads: lanes.threads })),

  stackTrace: handler(stackTraceArguments, ({ lanes, dialect }, args): BodyOf<DebugProtocol.StackTraceResponse> => {
    const { frames } = lanes.stopOf(args.threadId);
    const stackFrames = page(frames, args.startFrame, args.levels).map(({ id, name, path, line, column }) => ({
      id,
      name,
      source: dialect.sourceOut(path),
      line: dialect.lineOut(line),
      column: dialect.columnOut(column),
    }));
    return { stackFrames, totalFrames: frames.length };
  }),

  scopes: handler(z.object({ frameId: z.int() }), ({ lanes }, { frameId }): BodyOf<DebugProtocol.ScopesResponse> => {
    const frame = lanes.frame(frameId);
    const scopes = frame.scopes.map((scope) => ({
      name: scope.name,
      ...(scope.kind === 'locals' && { presentationHint: 'locals' }),
      variablesReference: frame.view.refer(scope, { frame, rows: scope.rows, kind: 'scope' }),
      namedVariables: sizeOf(scope.rows),
      expensive: false,
    }));
    return { scopes: [...scopes, ...callsScopeOf(frame)] };
  }),

  variables: handler(variablesArguments, ({ lanes, debuggee }, { variablesReference, filter, start, count }) => {
    const container = lanes.container(variablesReference);
    const isIndexed = container.kind === 'indexed' && container.from === undefined;
    if (filter && (filter === 'indexed') !== isIndexed) return { variables: [] };
    return whenRead(debuggee, container.frame.view.lane, () => ({ variables: variablesOf(container, start, count) }));
  }),

  evaluate: handler(evaluateArguments, ({ lanes, debuggee }, { expression, frameId, context }) => {
    const frame = lanes.frame(frameId);
    return whenRead(debuggee, frame.view.lane, () => {
      const { row, path } = evaluateWatch(frame, expression);
      const body: BodyOf<DebugProtocol.EvaluateResponse> = { result: row.value, ...expansionOf(row, frame, path) };
      if (context !== 'clipboard') return body;
      if (row.reference === undefined) return { ...body, result: row.readWhole?.() ?? body.result };
      return debuggee.readText(frame.view.lane, row.reference)?.then((result) => ({ ...body, result })) ?? body;
    });
  }),

  completions: handler(completionsArguments, ({ lanes, debuggee, dialect }, { text, line, column, frameId }) => {
    const frame = lanes.frame(frameId);
    const lineText = text.split('\n')[line === undefined ? 0 : dialect.lineIn(line) - 1] ?? '';
    const typed = lineText.slice(0, Math.max(0, dialect.columnIn(column) - 1));
    if (typed.length > limits.watchChars) return { targets: [] };
    return whenRead(debuggee, frame.view.lane, (): BodyOf<DebugProtocol.CompletionsResponse> => ({
      targets: completionsOf(frame, typed).map((target) => ({
        ...target,
        start: dialect.columnOut(typed.length - target.length + 1),
      })),
    }));
  }),

  cancel: handler(z.object({ requestId: z.optional(z.int()) }), (_, { requestId }, { connection }) => {
    if (requestId !== undefined) connection.cancel(requestId);
    return undefined;
  }),

  locations: handler(
    z.object({ locationReference: z.int() }),
    ({ lanes, dialect }, { locationReference }): BodyOf<DebugProtocol.LocationsResponse> => {
      const { path, line } = lanes.place(locationReference);
      return { source: dialect.sourceOut(path), line: dialect.lineOut(line) };
    },
  ),

  exceptionInfo: handler(
    z.object({ threadId: z.int() }),
    ({ lanes }, { threadId }): BodyOf<DebugProtocol.ExceptionInfoResponse> => {
      const { exception } = lanes.stopOf(threadId);
      if (!exception) throw noException(threadId);
      const { type, message, report } = exception;
      const details = { typeName: type, message, stackTrace: report };
      return { exceptionId: type, description: message, breakMode: 'always', details };
    },
  ),

  source: handler(
    z.object({ source: z.optional(sourceArgument) }),
    ({ sources, dialect }, { source }): BodyOf<DebugProtocol.SourceResponse> => {
      const content = source?.path ? sources.textOf(dialect.pathIn(source.path)) : undefined;
      if (content === undefined) throw sourceNotLoaded(source?.path ?? 'a source with no path');
      return { content };
    },
  ),
};

/** Throws `Unread`. Whoever gets fewer rows than asked for also gets a `<snapshot>` row, which expands to the next. */
function variablesOf(container: Container, start = 0, count = 0): DebugProtocol.Variable[] {
  const { frame, rows, from = 0 } = container;
  const addressOf = addressesIn(container);
  const variableOf = (row: ShownRow): DebugProtocol.Variable => {
    const evaluateName = row.address ?? addressOf(row);
    return { name: row.name, value: row.value, evaluateName, ...expansionOf(row, frame, evaluateName) };
  };
  const pager = pagerOf(rows);
  if (!pager) return page(rows, start, count).map(variableOf);

  const first = from + start;
  const end = first + Math.min(count || pager.firstPageRows, pageBudgets.maxPageRows);
  const shown = pager.slice(first, end);
  const variables = shown.map(variableOf);
  if (end >= pager.size || end === first + count) return variables;
  const variablesReference = frame.view.refer(pager.mark(end), { ...container, from: end });
  const value = `${TRUNCATED} ${pager.size - end} more; expand to read on`;
  return [...variables, { name: CUT_ROW_NAME, value, type: '', variablesReference }];
}

function sizeOf(rows: ShownRow[]): number {
  return rows.at(-1)?.rest?.size ?? rows.length;
}

/** The top frame has it, from the run's first call on. Its rows are not built before they are asked for. */
function callsScopeOf(frame: Frame): DebugProtocol.Scope[] {
  const { view } = frame;
  const { calls } = view;
  if (frame !== view.frames[0] || calls.size === 0) return [];
  const variablesReference = view.refer(calls, {
    frame,
    kind: 'indexed',
    get rows() {
      return calls.rows;
    },
  });
  const expensive = calls.size > CHEAP_CALLS;
  return [{ name: 'Model calls', variablesReference, namedVariables: 0, indexedVariables: calls.size, expensive }];
}

/** Where the rest cannot be read, the row that says so counts among a sequence's items, so that editors keep it last. */
export function expansionOf(row: ShownRow, frame: Frame, path: string | undefined): Expansion {
  const call = frame.view.calls.behind(row);
  const own = { type: row.type, ...(call && { valueLocationReference: frame.view.referToPlace(call.record) }) };
  // Few editors follow a location, so a captured value with room for a child leads to its call that way too.
  const showsOrigin = call && !row.children?.length && row.value !== VALUE_MARKER;
  const { children: rows, indexed } = showsOrigin ? { children: [call.origin], indexed: false } : row;
  if (!rows) return { ...own, variablesReference: 0 };
  return {
    ...own,
    variablesReference: frame.view.refer(row, { frame, rows, kind: indexed ? 'indexed' : 'named', path }),
    namedVariables: indexed ? 0 : sizeOf(rows),
    indexedVariables: indexed ? sizeOf(rows) : 0,
  };
}
