/** The requests that change a stop: setting a value, and running a line of Python. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as z from 'zod/mini';
import { masked } from '../../../base/masked';
import { OUTPUT_MARKER, VALUE_MARKER } from '../../../base/secrets';
import type { ChangeResult, LineRequest, PropertyRequest, SetRequest } from '../../../worker/protocol/messages';
import { cutRow, type Row } from '../../../worker/protocol/snapshot';
import { cannotSet, lineFailed } from '../../failures';
import type { RequestContext } from '../connection';
import type { Session } from '../session';
import type { Container, Frame } from '../stops/stop-view';
import { shownValueOf } from '../stops/variables';
import { addressesIn, rowsNamed } from '../stops/watches';
import { flag, handler, type Handlers } from './handler';

type ShownValue = ReturnType<typeof shownValueOf>;

const NOTED_CHARS = 200;

const setVariableArguments = z.object({
  variablesReference: z.int(),
  name: z.string(),
  value: z.string(),
  /** From an extension, whose change the editor's own views know nothing of. */
  kediInvalidate: flag,
});

const setExpressionArguments = z.object({ expression: z.string(), value: z.string(), frameId: z.optional(z.int()) });

export const changeRequests: Handlers = {
  setVariable: handler(setVariableArguments, async (session, args) => {
    const { variablesReference, name, value: text, kediInvalidate } = args;
    const container = session.lanes.container(variablesReference);
    const { frame, rows } = container;
    requirePresent(frame);
    const scope = frame.scopes.findIndex((each) => container.kind === 'scope' && each.rows === rows);
    const pathOf = (): string => {
      const holder = rowsNamed(rows, name).length > 0 ? rows : (container.owner?.members ?? []);
      const [row] = rowsNamed(holder, name);
      const path = row && addressesIn({ ...container, rows: holder })(row);
      if (path) return path;
      throw cannotSet(
        'No path reaches this row from this frame. Set what holds it, or assign in the console, after a !.',
      );
    };
    const place =
      scope < 0 ? { target: await session.controls.whenRead(frame.view.lane, pathOf) } : { scope, target: name };
    const shown = await set(session, frame, { ...place, text });
    if (kediInvalidate) invalidate(session);
    return shown;
  }),

  setExpression: handler(setExpressionArguments, (session, { expression, value, frameId }) => {
    const frame = session.lanes.frame(frameId);
    requirePresent(frame);
    return set(session, frame, { target: expression, text: value });
  }),
};

/** The Python of a console entry that starts with `!`. No other context runs code. */
export function lineIn({ expression, context }: { expression: string; context?: string }): string | undefined {
  return context === 'repl' ? /^\s*!(?!=)\s*(.*)$/s.exec(expression)?.[1] : undefined;
}

export async function runLine(
  session: Session,
  frame: Frame,
  line: string,
  context: RequestContext,
): Promise<Omit<ShownValue, 'value'> & { result: ShownValue['value'] }> {
  const { result, failure } = await runCode(session, frame, { line }, context);
  if (session.format.supportsInvalidated) invalidate(session);
  if (failure !== undefined) throw lineFailed(failure);
  if (!result) return { result: masked``, variablesReference: 0 };
  const { value, ...fields } = shownValueOf(result, frame, undefined);
  return { result: value, ...fields };
}

/** Fills a lazy variable with its one child, once. Nothing is invalidated, or an editor would close it again. */
export async function openProperty(session: Session, container: Container, context: RequestContext): Promise<void> {
  const { frame, property, rows } = container;
  if (!property || rows.length > 0) return;
  const { result } = await runCode(session, frame, property, context);
  if (result) rows.splice(0, rows.length, result);
}

/** Settles when the code is over, even if it was cancelled, so that what the client reads next is true. */
async function runCode(
  session: Session,
  frame: Frame,
  request: LineRequest | PropertyRequest,
  { seq, onCancel }: RequestContext,
): Promise<ChangeResult> {
  const { debuggee, controls, clients, format } = session;
  if (!debuggee.allowsLines) throw lineFailed('This session runs no code, because "execute" is false in its launch.');
  requirePresent(frame);
  onCancel(() => controls.cancelChanges(frame.view.lane));
  // The button on this is the only way in which an editor cancels a console entry.
  const progress = format.supportsProgress && { progressId: String(seq) };
  const details = { title: masked`Running Python`, requestId: seq, cancellable: true };
  if (progress) clients.event<DebugProtocol.ProgressStartEvent>('progressStart', { ...progress, ...details });
  return change(session, frame, request).finally(() => {
    if (progress) clients.event<DebugProtocol.ProgressEndEvent>('progressEnd', progress);
  });
}

function requirePresent({ view }: Frame): void {
  if (view.stop?.past) throw cannotSet('The past is read-only. Step forward or continue to the present first.');
}

export async function set(session: Session, frame: Frame, request: SetRequest): Promise<ShownValue> {
  const { assigned, call } = await change(session, frame, request);
  const { target, scope } = request;
  if (!call) return shownValueOf(assigned[0]?.row as Row, frame, scope === undefined ? target : undefined);
  const { rows = [] } = frame.scopes.find(({ name }) => name === frame.view.stop?.boundary) ?? {};
  const [row = cutRow(VALUE_MARKER)] = rowsNamed(rows, target);
  note(session, `Set ${target === 'rendered_input' ? 'the prompt' : 'the answer'} of call ${call.id}`, row.value);
  return shownValueOf(row, frame, target);
}

async function change(
  session: Session,
  frame: Frame,
  request: SetRequest | LineRequest | PropertyRequest,
): Promise<ChangeResult> {
  const { controls, calls } = session;
  const { view } = frame;
  const result = await controls.change(view.lane, { frame: view.frames.indexOf(frame), ...request });
  if (result.call) calls.update(result.call);
  for (const { target, row, overriddenCall, isNew } of result.assigned) {
    if (overriddenCall !== undefined) calls.noteOverride(overriddenCall, target);
    note(session, `${isNew ? 'Added' : 'Set'} ${target}`, shownValueOf(row, frame, undefined).value);
  }
  view.calls.adopt(calls.log.freeze());
  for (const [depth, { scopes }] of view.frames.entries()) {
    for (const [at, { rows }] of scopes.entries()) {
      const fresh = result.snapshot.rows[result.snapshot.frames[depth]?.scopes[at]?.rows ?? -1];
      if (fresh) refresh(rows, fresh);
    }
  }
  return result;
}

function note({ clients, secrets }: Session, what: string, value: Row['value']): void {
  const shown = value.length > NOTED_CHARS ? masked`${value.slice(0, NOTED_CHARS).toWellFormed()}...` : value;
  clients.output('console', masked`${secrets.mask(what, OUTPUT_MARKER)} in the debugger: ${shown}\n`);
}

export function invalidate({ clients }: Session): void {
  clients.event<DebugProtocol.InvalidatedEvent>('invalidated', { areas: ['variables'] });
}

/** In place, since the client keeps its frame ids and its references to scopes and values. */
function refresh(rows: Row[], fresh: Row[]): void {
  const earlier = new Map(rows.map((row) => [row.name, row]));
  for (const row of fresh) {
    const old = earlier.get(row.name);
    earlier.delete(row.name);
    if (!old?.children || !row.children || old.children === row.children || old.indexed !== row.indexed) continue;
    refresh(old.children, row.children);
    row.children = old.children;
  }
  rows.splice(0, rows.length, ...fresh);
}
