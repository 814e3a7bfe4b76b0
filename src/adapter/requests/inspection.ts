/** The requests that look at a program. Only what lies past the stop's snapshot has to wait for the worker. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as z from 'zod/mini';
import { limits } from '../../../base/limits';
import type { Outgoing } from '../../../base/masked';
import { noException } from '../../failures';
import type { Session } from '../session';
import { completionsOf } from '../stops/completions';
import { evaluateIn } from '../stops/evaluation';
import { exceptionDetails } from '../stops/exceptions';
import { frameUnder } from '../stops/hovers';
import { page } from '../stops/paging';
import type { Frame } from '../stops/stop-view';
import { shownValueOf, scopesOf, variablesOf } from '../stops/variables';
import { lineIn, openProperty, runLine } from './changes';
import { handler, type Handlers, optionalCount, sourceArgument } from './handler';

type BodyOf<Response extends DebugProtocol.Response> = Outgoing<Response['body']>;
type Variables = BodyOf<DebugProtocol.VariablesResponse>;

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
  source: z.optional(sourceArgument),
  line: z.optional(z.int()),
  column: z.optional(z.int()),
});

const cancelArguments = z.object({ requestId: z.optional(z.int()), progressId: z.optional(z.string()) });

const completionsArguments = z.object({
  text: z.string(),
  column: z.int(),
  line: z.optional(z.int()),
  frameId: z.optional(z.int()),
});

function frameToEvaluateIn({ lanes, format, sources }: Session, args: z.output<typeof evaluateArguments>): Frame {
  const { expression, frameId, context, source, line, column } = args;
  const selected = lanes.frame(frameId);
  if (context !== 'hover' || !source?.path || line === undefined) return selected;
  const path = format.pathIn(source.path);
  const place = { path, line: format.lineIn(line), column: column === undefined ? column : format.columnIn(column) };
  return frameUnder(selected, { expression, text: sources.textOf(path), ...place });
}

export const inspectionRequests: Handlers = {
  threads: handler(z.object({}), ({ lanes }): BodyOf<DebugProtocol.ThreadsResponse> => ({ threads: lanes.threads })),

  stackTrace: handler(stackTraceArguments, ({ lanes, controls, format }, args) =>
    controls.whenStanding(args.threadId, (): BodyOf<DebugProtocol.StackTraceResponse> => {
      const { stack } = lanes.stopOf(args.threadId);
      const shown = page(stack, args.startFrame, args.levels);
      const stackFrames = shown.map(({ id, name, path, line, column, isLibrary }) => ({
        id,
        name,
        source: format.sourceOut(path),
        line: format.lineOut(line),
        column: format.columnOut(column),
        ...(isLibrary && { presentationHint: 'subtle' as const }),
      }));
      return { stackFrames, totalFrames: stack.length };
    }),
  ),

  scopes: handler(z.object({ frameId: z.int() }), ({ lanes }, { frameId }) => ({
    scopes: scopesOf(lanes.frame(frameId)),
  })),

  variables: handler(variablesArguments, (session, { variablesReference, filter, start, count }, request) => {
    const container = session.lanes.container(variablesReference);
    const read = (): Variables | Promise<Variables> =>
      session.controls.whenRead(container.frame.view.lane, () => ({
        variables: variablesOf(container, start, count, filter),
      }));
    return container.property ? openProperty(session, container, request).then(read) : read();
  }),

  evaluate: handler(evaluateArguments, (session, args, request) => {
    const line = lineIn(args);
    if (line !== undefined) return runLine(session, session.lanes.frame(args.frameId), line, request);
    const { controls } = session;
    const { expression, context } = args;
    const frame = frameToEvaluateIn(session, args);
    return evaluateIn(controls, frame, { expression, context }, ({ row, path }) => {
      const { value, ...fields } = shownValueOf(row, frame, path);
      const body = { result: value, ...fields };
      if (context !== 'clipboard') return body;
      const whole = (result: typeof value): typeof body => ({ ...body, result, kediText: fields.kediText && result });
      if (row.reference === undefined) return whole(row.readWhole?.() ?? fields.kediText ?? value);
      return controls.readText(frame.view.lane, row.reference)?.then(whole) ?? body;
    });
  }),

  completions: handler(completionsArguments, ({ lanes, controls, format }, { text, line, column, frameId }) => {
    const frame = lanes.frame(frameId);
    const lineText = text.split('\n')[line === undefined ? 0 : format.lineIn(line) - 1] ?? '';
    const typed = lineText.slice(0, Math.max(0, format.columnIn(column) - 1));
    if (typed.length > limits.expressionChars) return { targets: [] };
    return controls.whenRead(frame.view.lane, (): BodyOf<DebugProtocol.CompletionsResponse> => ({
      targets: completionsOf(frame, typed).map((target) => ({
        ...target,
        start: format.columnOut(typed.length - target.length + 1),
      })),
    }));
  }),

  // The progress that can be cancelled is named after its request.
  cancel: handler(cancelArguments, (_, { requestId, progressId }, { connection }) => {
    connection.cancel(requestId ?? Number(progressId));
  }),

  locations: handler(
    z.object({ locationReference: z.int() }),
    ({ lanes, format }, { locationReference }): BodyOf<DebugProtocol.LocationsResponse> => {
      const { path, line } = lanes.place(locationReference);
      return { source: format.sourceOut(path), line: format.lineOut(line) };
    },
  ),

  exceptionInfo: handler(z.object({ threadId: z.int() }), ({ lanes, controls }, { threadId }) => {
    const { stop, frames } = lanes.stopOf(threadId);
    const exception = stop?.exception;
    if (!exception) throw noException(threadId);
    return controls.whenRead(threadId, (): BodyOf<DebugProtocol.ExceptionInfoResponse> & { kediCall?: number } => ({
      exceptionId: exception.type,
      description: exception.message,
      breakMode: 'always',
      details: exceptionDetails(frames[0] as Frame, exception),
      kediCall: exception.call,
    }));
  }),
};
