/** The requests that begin and end a session. Clients differ in their order, so `launch` waits for no other. */
import * as z from 'zod/mini';
import { masked } from '../../../base/masked';
import { MAIN_LANE } from '../../../worker/protocol/messages';
import { alreadyInitialized, alreadyLaunched, asFailure, InvalidProgram, notWhenAttached } from '../../failures';
import { attachSchema, fullLaunchSchema, port } from '../../launch/schema';
import { CAPABILITIES } from '../capabilities';
import type { Session } from '../session';
import { flag, handler, type Handlers } from './handler';

const RESTART_FAILED = masked`Restart failed`;
const RESTART_HINT = 'Fix this and restart. Continue ends the session.';

const initializeArguments = z.object({
  clientID: z.optional(z.string()),
  linesStartAt1: flag,
  columnsStartAt1: flag,
  pathFormat: z.optional(z.enum(['path', 'uri'])),
  supportsProgressReporting: flag,
  supportsInvalidatedEvent: flag,
  supportsRunInTerminalRequest: flag,
});

/** Our front ends add these fields, so they are not among those that users write. */
const launchArguments = z.extend(fullLaunchSchema, { kediDiagnostics: flag, kediTerminal: flag });

const endArguments = z.object({ restart: flag, terminateDebuggee: flag });

const restartArguments = z.object({ arguments: z.optional(fullLaunchSchema), kediReuseAnswers: flag });

const restart = handler(restartArguments, async ({ debuggee }, args, { afterResponse }) => {
  await debuggee.restart(args.arguments, args.kediReuseAnswers);
  afterResponse(() => debuggee.startIfReady());
});

export const lifecycleRequests: Handlers = {
  initialize: handler(initializeArguments, (session, client, { afterResponse }) => {
    if (session.isInitialized) throw alreadyInitialized();
    session.isInitialized = true;
    session.format.adopt(client);
    session.terminal.canOpen = client.supportsRunInTerminalRequest === true;
    afterResponse(() => session.clients.owner.event('initialized'));
    return CAPABILITIES;
  }),

  launch: handler(launchArguments, async (session, { kediDiagnostics, kediTerminal, ...fields }, { afterResponse }) => {
    const { debuggee, terminal, attachment } = session;
    if (attachment.isBegun) throw alreadyLaunched();
    if (debuggee.isIdle) terminal.isClient = kediTerminal === true;
    session.format.wantsDiagnostics = kediDiagnostics === true;
    await debuggee.launch(fields).catch((error: unknown) => {
      if (error instanceof InvalidProgram) error.link = session.format.linkToProblems;
      throw error;
    });
    afterResponse(() => debuggee.startIfReady());
  }),

  attach: handler(attachSchema, ({ attachment }, fields, context) => attachment.attach(fields, context)),

  kediListen: handler(z.object({ port }), async (session, args) => ({ port: await session.listen(args.port) })),

  restart: async (session, context) => {
    if (session.attachment.isBegun) throw notWhenAttached('restart');
    try {
      await restart(session, context);
    } catch (error) {
      if (session.format.acceptsFailedRestart) throw error;
      context.afterResponse(() => showFailedRestart(session, error));
    }
  },

  configurationDone: handler(z.object({}), ({ debuggee }, _, { afterResponse }) => {
    debuggee.finishConfiguration();
    afterResponse(() => debuggee.startIfReady());
  }),

  // Zed kills the adapter as soon as it has an answer to either of these, so the clean-up comes first.
  terminate: handler(endArguments, ({ debuggee }) => debuggee.terminate()),

  disconnect: handler(endArguments, async (session, { restart, terminateDebuggee }, { afterResponse }) => {
    // VS Code's Restart asks to end even an attached program, which nobody could then start again.
    await session.shutDown(terminateDebuggee && !restart);
    afterResponse(() => void session.close());
  }),
};

/**
 * For a client that cannot be refused a restart. A stop at an error keeps the session and its answers, and shows that
 * nothing is running.
 */
function showFailedRestart({ debuggee, lanes, reporter, secrets }: Session, error: unknown): void {
  if (debuggee.isOver || debuggee.isLaunching) return;
  const reason = secrets.mask(asFailure(error).message);
  const isSyntax = error instanceof InvalidProgram;
  if (!isSyntax) reporter.say('stderr', `${RESTART_FAILED}. ${reason}`);
  // With arguments that were refused, the old run is still there, and would pass for the new one.
  if (!debuggee.isIdle || debuggee.mainFile === undefined) return void debuggee.terminate();
  const place = isSyntax ? error.place : { path: debuggee.mainFile, line: 1, column: 1 };
  lanes.started();
  lanes.stop({
    lane: MAIN_LANE,
    reason: 'exception',
    boundary: 'exception',
    exception: { type: RESTART_FAILED, message: masked`${reason}\n${RESTART_HINT}`, traceback: masked`` },
    snapshot: { frames: [{ name: masked`<restart failed>`, ...place, scopes: [] }], rows: [] },
  });
}
