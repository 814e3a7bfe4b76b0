/** The reply of every action that lets the program run: where it stands now, and what it wrote on the way. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { callWithId } from '../client/model-calls';
import { linesBetween } from '../client/places';
import type { Stop } from '../client/target';
import { localsAmong } from '../client/variables';
import { messageOf } from '../failures';
import type { Excerpt } from './output-buffer';
import type { Session } from './session';
import { fitting, indented } from './text';
import type { Member } from './tree';
import { brief, childLines, frameLine, numbered, sourceOf } from './views';

const SOURCE_RADIUS = 3;
const CALLERS = 4;
const NEW_OUTPUT_CHARS = 3000;
const LONG_TEXT_CHARS = 1500;
const NEWS_CHARS = 2000;
const LOCALS = { count: 30, maxChars: 4000 };
const OWN_SCOPES: Dap.Scope['presentationHint'][] = ['locals', 'arguments'];
const BOUNDARY_SCOPE = { count: 12, maxChars: 4000, valueChars: LONG_TEXT_CHARS };

/** One line, which asks the adapter nothing. */
export function stateOf(session: Session): string {
  const { failure, stop } = session;
  if (failure) return `failed: ${failure.message}`;
  if (session.isStarting) return 'starting';
  const { hasEnded, root, all, focus } = session.tree;
  const { exitCode } = root.target;
  if (hasEnded) return exitCode === undefined ? 'ended' : `ended with exit code ${exitCode}`;
  if (!stop) return all.some((each) => each.isStopped) ? 'stopped' : 'running';
  const { reason, description, kediBoundary } = stop;
  const addsToReason = description && (stop.kediEdge ?? kediBoundary !== 'statement') && reason !== 'exception';
  const why = addsToReason ? `${reason}: ${brief(session, description)}` : reason;
  const [top] = stop.frames;
  const process = session.members.length > 0 ? ` of ${processName(session, focus)}` : '';
  return `stopped (${why})${top ? ` in ${frameLine(session, top)}` : ''}, thread ${stop.threadId}${process}`;
}

/** Such as `s1.2 (worker.js)`. */
export function processName(session: Session, member: Member): string {
  return `${session.idOf(member)} (${member.parent ? brief(session, member.name) : 'the root'})`;
}

function otherProcessLines(session: Session): string[] {
  const others = session.members.filter((each) => each.isStopped && each.stop !== (session.stop ?? null));
  const names = others.map((each) => processName(session, each)).join(', ');
  return names ? [`Waiting at a stop, to be named in "session": ${names}`] : [];
}

/** A call that was cancelled has no reader, so it leaves the stop and the output to the next. */
export async function report(session: Session, signal: AbortSignal, waitedMs: number): Promise<string[]> {
  const { id, stop } = session;
  const state = stateOf(session);
  const details = stop ? await stopLines(session, stop) : [];
  signal.throwIfAborted();
  if (stop) session.stopsSeen.add(stop);
  const headline =
    stop || session.isOver
      ? `Session ${id} ${state}`
      : `Session ${id} is still running after ${waitedMs} ms${session.isStarting ? ' (starting up)' : ''}. Nothing was killed: status waits further, and pause stops it.`;
  const news = session.isStarting || session.failure ? [] : session.breakpoints.unreported();
  return [headline, ...details, ...otherProcessLines(session), ...fitting(news, NEWS_CHARS), ...newOutput(session)];
}

export function newOutput(session: Session): string[] {
  const { output, outputSeen } = session;
  if (outputSeen === output.end) return [];
  session.outputSeen = output.end;
  return outputLines(session, 'New output', outputSeen, output.tail(outputSeen, NEW_OUTPUT_CHARS));
}

/** An excerpt, under a heading that accounts for all between `wantedFrom` and its start. */
export function outputLines(
  { output }: Session,
  title: string,
  wantedFrom: number,
  { start, end, text }: Excerpt,
): string[] {
  const firstKept = Math.max(wantedFrom, output.dropped);
  const notes = [
    firstKept > wantedFrom && `${firstKept - wantedFrom} characters were dropped from the buffer`,
    start > firstKept && `${start - firstKept} earlier characters: output with start=${firstKept}`,
    end < output.end && `${output.end - end} later characters: output with start=${end}`,
  ].filter(Boolean);
  return [`${title}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}:`, text];
}

async function stopLines(session: Session, stop: Stop): Promise<string[]> {
  const [top] = stop.frames;
  const callers = [...stop.frames.entries()].slice(1);
  const others = [...session.target.stopped.keys()].filter((threadId) => threadId !== stop.threadId);
  // A part that cannot be read is replaced by its error, and the others are still shown.
  const parts = await Promise.all(
    [exceptionLines(session, stop), ...(top ? [sourceLines(session, top), scopeLines(session, stop, top)] : [])].map(
      (part) => part.catch((error: unknown) => [`[${brief(session, messageOf(error))}]`]),
    ),
  );
  const shown = callers
    .filter(([, frame]) => frame.presentationHint !== 'subtle')
    .slice(0, CALLERS)
    .map(([depth, frame]) => `#${depth} ${frameLine(session, frame)}`);
  if (callers.length > shown.length) shown.push(`${callers.length - shown.length} more in stack_trace`);
  return [
    ...parts.flat(),
    ...recoveryLines(stop),
    ...(shown.length > 0 ? [`Called from: ${shown.join(', ')}`] : []),
    ...(others.length > 0 ? [`Also stopped: thread ${others.join(', ')}`] : []),
  ];
}

function recoveryLines({ kediRecovery: offer }: Stop): string[] {
  if (!offer) return [];
  const retry = offer.what === 'call' ? 'sends a new request' : 'runs the statement again';
  return [`retry ${retry}; skip goes on without it${offer.needs ? `, and its value is ${offer.needs}` : ''}.`];
}

async function exceptionLines(session: Session, stop: Stop): Promise<string[]> {
  const { reason, threadId, text, description } = stop;
  if (reason !== 'exception') return [];
  const { capabilities, client } = session.target;
  const info = capabilities.supportsExceptionInfoRequest
    ? await client.request('exceptionInfo', { threadId })
    : undefined;
  const parts = info ? [info.exceptionId, info.description] : [text, description];
  const error = brief(session, parts.filter(Boolean).join(': '), LONG_TEXT_CHARS);
  const call = info?.kediCall === undefined ? undefined : await callWithId(client, info.kediCall);
  if (!call) return [error];
  const prompt = call.prompt ? [indented(`prompt: ${brief(session, call.prompt, LONG_TEXT_CHARS)}`)] : [];
  return [error, `Model call ${call.id} failed; model_calls with callId=${call.id} gives all of it.`, ...prompt];
}

async function sourceLines(session: Session, { source, line }: Dap.StackFrame): Promise<string[]> {
  if (!source) return [];
  return numbered(linesBetween(await sourceOf(session, source), line - SOURCE_RADIUS, line + SOURCE_RADIUS), line);
}

/** The names of the scopes that hold what our adapter stopped for, such as a prompt and its answer. */
export function boundaryScopes({ kediBoundary: boundary }: Stop): string[] {
  if (boundary === 'model_result' || boundary === 'model_rejected') return [boundary, 'model_input'];
  return boundary && ['model_input', 'model_code', 'tool_call', 'assignment'].includes(boundary) ? [boundary] : [];
}

async function scopeLines(session: Session, stop: Stop, top: Dap.StackFrame): Promise<string[]> {
  const scopes = await session.target.scopes(top);
  const locals = localsAmong(scopes);
  const boundaries = boundaryScopes(stop).flatMap((wanted) => scopes.filter(({ name }) => name === wanted));
  // gdb keeps a function's arguments apart from its locals, and js-debug each block's.
  const own = scopes.filter((scope) => scope === locals || OWN_SCOPES.includes(scope.presentationHint));
  const shown = [...boundaries, ...own];
  const lines = await Promise.all(
    shown.map(async (scope) => {
      const rows = await childLines(session, scope.variablesReference, own.includes(scope) ? LOCALS : BOUNDARY_SCOPE);
      return rows.length > 0 ? [`${scope.name}:`, ...rows.map(indented)] : [`${scope.name}: none`];
    }),
  );
  const rest = scopes.filter((scope) => !shown.includes(scope)).map(({ name }) => name);
  return [...lines.flat(), ...(rest.length > 0 ? [`Other scopes: ${rest.join(', ')}`] : [])];
}
