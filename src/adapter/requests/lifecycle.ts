/** The requests that begin and end a session. Clients differ in their order, so `launch` waits for no other. */
import * as z from 'zod/mini';
import { alreadyInitialized, alreadyLaunched, notWhenAttached } from '../../failures';
import { attachSchema, launchSchema, port } from '../../launch/schema';
import { CAPABILITIES } from '../capabilities';
import { showFailedRestart } from '../program/failed-restart';
import { flag, handler, type Handlers } from './handler';

const initializeArguments = z.object({
  clientID: z.optional(z.string()),
  linesStartAt1: flag,
  columnsStartAt1: flag,
  pathFormat: z.optional(z.enum(['path', 'uri'])),
  supportsProgressReporting: flag,
  supportsRunInTerminalRequest: flag,
});

/** Our front ends add these fields, so they are not among those that users write. */
const launchArguments = z.extend(launchSchema, { kediDiagnostics: flag, kediTerminal: flag });

const endArguments = z.object({ restart: flag, terminateDebuggee: flag });

const restartArguments = z.object({ arguments: z.optional(launchSchema), kediReuseAnswers: flag });

const restart = handler(restartArguments, async ({ debuggee }, args, { afterResponse }) => {
  await debuggee.restart(args.arguments, args.kediReuseAnswers);
  afterResponse(() => debuggee.startIfReady());
  return undefined;
});

export const lifecycleRequests: Handlers = {
  initialize: handler(initializeArguments, (session, client, { afterResponse }) => {
    if (session.isInitialized) throw alreadyInitialized();
    session.isInitialized = true;
    session.dialect.adopt(client);
    session.terminal.canOpen = client.supportsRunInTerminalRequest === true;
    afterResponse(() => session.owner.event('initialized'));
    return CAPABILITIES;
  }),

  launch: handler(launchArguments, async (session, { kediDiagnostics, kediTerminal, ...fields }, { afterResponse }) => {
    const { debuggee, terminal, attachment } = session;
    if (attachment.isBegun) throw alreadyLaunched();
    if (debuggee.isIdle) terminal.isClient = kediTerminal === true;
    session.dialect.wantsDiagnostics = kediDiagnostics === true;
    await debuggee.launch(fields);
    afterResponse(() => debuggee.startIfReady());
    return undefined;
  }),

  attach: handler(attachSchema, async ({ attachment }, fields, exchange) => {
    await attachment.attach(fields, exchange);
    return undefined;
  }),

  kediListen: handler(z.object({ port }), async (session, args) => {
    return { port: await session.listen(args.port) };
  }),

  restart: async (session, exchange) => {
    if (session.attachment.isBegun) throw notWhenAttached('restart');
    try {
      await restart(session, exchange);
    } catch (error) {
      if (session.dialect.acceptsFailedRestart) throw error;
      exchange.afterResponse(() => showFailedRestart(session, error));
    }
    return undefined;
  },

  configurationDone: handler(z.object({}), ({ debuggee }, _, { afterResponse }) => {
    debuggee.finishConfiguration();
    afterResponse(() => debuggee.startIfReady());
    return undefined;
  }),

  // Zed kills the adapter as soon as it has an answer to either of these, so the clean-up comes first.
  terminate: handler(endArguments, async ({ debuggee }) => {
    await debuggee.terminate();
    return undefined;
  }),

  disconnect: handler(endArguments, async (session, { restart, terminateDebuggee }, { afterResponse }) => {
    // VS Code's Restart asks to end even an attached program, which nobody could then start again.
    await session.windDown(terminateDebuggee && !restart);
    afterResponse(() => void session.close());
    return undefined;
  }),
};
