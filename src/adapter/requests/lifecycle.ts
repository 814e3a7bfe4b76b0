/** The requests that begin and end a session. Clients differ in their order, so `launch` waits for no other. */
import * as z from 'zod/mini';
import { alreadyInitialized, alreadyLaunched, InvalidProgram } from '../../failures';
import { attachSchema, fullLaunchSchema, port } from '../../launch/schema';
import { CAPABILITIES } from '../capabilities';
import { flag, handler, type Handlers } from './handler';
import { callIds, restartRequests } from './restart';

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
const launchArguments = z.extend(fullLaunchSchema, {
  kediDiagnostics: flag,
  kediTerminal: flag,
  kediAnswers: z.optional(z.object({ key: z.string(), sealed: z.optional(z.string()), fresh: callIds, keep: callIds })),
});

const endArguments = z.object({ restart: flag, terminateDebuggee: flag });

export const lifecycleRequests: Handlers = {
  initialize: handler(initializeArguments, (session, client, { afterResponse }) => {
    if (session.isInitialized) throw alreadyInitialized();
    session.isInitialized = true;
    session.format.adopt(client);
    session.terminal.canOpen = client.supportsRunInTerminalRequest === true;
    afterResponse(() => session.clients.owner.event('initialized'));
    return CAPABILITIES;
  }),

  launch: handler(
    launchArguments,
    async (session, { kediDiagnostics, kediTerminal, kediAnswers, ...fields }, { afterResponse }) => {
      const { debuggee, terminal, attachment } = session;
      if (attachment.isBegun) throw alreadyLaunched();
      if (debuggee.isIdle) terminal.isClient = kediTerminal === true;
      session.format.wantsDiagnostics = kediDiagnostics === true;
      const reuse = kediAnswers && debuggee.isIdle ? session.reruns.carry(kediAnswers) : undefined;
      await debuggee.launch(fields, reuse).catch((error: unknown) => {
        if (error instanceof InvalidProgram) error.link = session.format.linkToProblems;
        throw error;
      });
      afterResponse(() => debuggee.startIfReady());
    },
  ),

  attach: handler(attachSchema, ({ attachment }, fields, context) => attachment.attach(fields, context)),

  kediListen: handler(z.object({ port }), async (session, args) => ({ port: await session.listen(args.port) })),

  ...restartRequests,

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
