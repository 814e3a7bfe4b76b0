/** The requests that move or pause a lane, or change a stopped one. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as z from 'zod/mini';
import { masked } from '../../../base/masked';
import { OUTPUT_MARKER, VALUE_MARKER } from '../../../base/secrets';
import type { Movement } from '../../../worker/protocol/messages';
import { cutRow, type Snapshot } from '../../../worker/protocol/snapshot';
import { cannotSet } from '../../failures';
import type { StopView } from '../stops/stop-view';
import { shownValueOf } from '../stops/variables';
import { addressesIn, rowsNamed } from '../stops/watches';
import { flag, handler, type Handler, type Handlers } from './handler';

const NOTED_CHARS = 200;

const setVariableArguments = z.object({
  variablesReference: z.int(),
  name: z.string(),
  value: z.string(),
  /** From an extension, whose change the editor's own views know nothing of. */
  kediInvalidate: flag,
  /** From a front end where the value is typed afresh, and not edited. */
  kediLiteral: flag,
});

const movementArguments = z.object({ threadId: z.int(), singleThread: z._default(z.boolean(), false) });

function move(movement: Movement): Handler {
  return handler(movementArguments, ({ clients, controls }, { threadId, singleThread }, { afterResponse }) => {
    // The worker goes first and works while we answer. Its next stop cannot overtake: nothing here waits.
    const allThreadsContinued = controls.resume(threadId, movement, singleThread);
    afterResponse(() => clients.event<DebugProtocol.ContinuedEvent>('continued', { threadId, allThreadsContinued }));
    return movement === 'continue' ? { allThreadsContinued } : undefined;
  });
}

export const executionRequests: Handlers = {
  continue: move('continue'),
  next: move('next'),
  stepIn: move('stepIn'),
  stepOut: move('stepOut'),
  stepBack: move('stepBack'),
  reverseContinue: move('reverseContinue'),
  pause: handler(z.object({ threadId: z.int() }), ({ controls }, { threadId }) => controls.pause(threadId)),

  setVariable: handler(setVariableArguments, async (session, args) => {
    const { variablesReference, name, value, kediInvalidate, kediLiteral } = args;
    const { lanes, controls, calls, clients, secrets } = session;
    const container = lanes.container(variablesReference);
    const { frame } = container;
    const { view } = frame;
    if (view.stop?.past) throw cannotSet('The past is read-only. Step forward or continue to the present first.');
    const scope = frame.scopes.findIndex(({ rows }) => container.kind === 'scope' && rows === container.rows);
    if (scope < 0) throw cannotSet("Only a scope's own rows can be set. Set the whole variable, or the whole answer.");

    const request = { frame: view.frames.indexOf(frame), scope, name, text: value, isLiteral: kediLiteral };
    const { snapshot, call, overriddenCall } = await controls.setValue(view.lane, request);
    if (call) calls.update(call);
    if (overriddenCall !== undefined) calls.noteOverride(overriddenCall, name);
    view.calls.adopt(calls.log.freeze());
    refresh(view, snapshot);

    const [row = cutRow(VALUE_MARKER)] = await controls.whenRead(view.lane, () => rowsNamed(container.rows, name));
    const subject = call ? `${name === 'rendered_input' ? 'the prompt' : 'the answer'} of call ${call.id}` : name;
    const shown =
      row.value.length > NOTED_CHARS ? masked`${row.value.slice(0, NOTED_CHARS).toWellFormed()}...` : row.value;
    const output = masked`Set ${secrets.mask(subject, OUTPUT_MARKER)} in the debugger: ${shown}\n`;
    clients.output('console', output);
    if (kediInvalidate) clients.event<DebugProtocol.InvalidatedEvent>('invalidated', { areas: ['variables'] });
    return shownValueOf(row, frame, addressesIn(container)(row));
  }),
};

/** In place, since the client keeps its frame ids and its references to the scopes. */
function refresh(view: StopView, snapshot: Snapshot): void {
  for (const [depth, { scopes }] of view.frames.entries()) {
    for (const [at, { rows }] of scopes.entries()) {
      const fresh = snapshot.rows[snapshot.frames[depth]?.scopes[at]?.rows ?? -1];
      if (fresh) rows.splice(0, rows.length, ...fresh);
    }
  }
}
