import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { createConnection, type Socket } from 'node:net';
import { limits } from '../../../base/limits';
import { alreadyMasked } from '../../../base/masked';
import { LOOPBACK } from '../../../base/platform';
import { DapClient, RequestFailed } from '../../client/client';
import { attachRefused, noListener, sessionEnded } from '../../failures';
import type { AttachFields } from '../../launch/schema';
import { textOf } from '../../run/source-file';
import { ATTACHED_CAPABILITIES } from '../capabilities';
import type { Connection } from '../connection';
import { tokenPath } from './token-server';

/**
 * Joins our client to a program that runs elsewhere with `--listen`, so that every client attaches by port alone.
 * Requests and events pass through as they are, in order, except those that end the session.
 */
export class Forwarder {
  private readonly run: DapClient;
  /** Our client's requests, by the `seq` that they were sent on with. */
  private readonly unanswered = new Map<number, Dap.Request>();
  /** What came with the run's answer to `attach`, and has to wait for ours. */
  private readonly early: Dap.ProtocolMessage[] = [];
  private receive = (message: Dap.ProtocolMessage): void => void this.early.push(message);
  private isOver = false;

  private constructor(
    private readonly socket: Socket,
    private readonly connection: Connection,
  ) {
    this.run = new DapClient(socket, socket);
    this.run.onMessage((message) => this.receive(message));
  }

  /** `initializeArguments` is the client's `initialize`. */
  static async attach(connection: Connection, fields: AttachFields, initializeArguments: unknown): Promise<Forwarder> {
    const { port, stopOnEntry, token = textOf(tokenPath(port)) } = fields;
    if (token === undefined) throw noListener(port);
    const socket = createConnection({ port, host: LOOPBACK, noDelay: true, timeout: limits.attachMs });
    socket.on('timeout', () => socket.destroy());
    const forwarder = new Forwarder(socket, connection);
    try {
      await forwarder.run.send('initialize', initializeArguments);
      await forwarder.run.request('attach', { token, stopOnEntry });
    } catch (error) {
      socket.destroy();
      throw error instanceof RequestFailed ? attachRefused(error.message) : noListener(port);
    }
    socket.setTimeout(0);
    return forwarder;
  }

  /**
   * Starts passing messages on. `configuration` is what the client asked of us before the run could be asked, and
   * `ended` is called when the program or the link has ended.
   */
  start(configuration: Dap.Request[], ended: () => void): void {
    this.connection.event<Dap.CapabilitiesEvent>('capabilities', { capabilities: ATTACHED_CAPABILITIES });
    this.receive = (message) => {
      if (message.type === 'response') return this.answer(message as Dap.Response);
      const event = message as Dap.Event;
      if (event.event === 'terminated') ended();
      else if (event.event !== 'initialized') this.connection.sendEvent({ ...event, seq: 0 });
    };
    this.early.forEach(this.receive);
    for (const request of configuration) void this.repeat(request);
    void this.run.closed.then(() => {
      this.isOver = true;
      for (const request of this.unanswered.values()) this.connection.refuse(request, sessionEnded());
      ended();
    });
  }

  /** Says whether the run will answer `request`. */
  forward(request: Dap.Request): boolean {
    if (this.isOver || request.command === 'disconnect') return false;
    const args: unknown = request.command === 'cancel' ? this.cancellation(request) : request.arguments;
    this.unanswered.set(this.run.post(request.command, args), request);
    return true;
  }

  hold(isHeld: boolean): void {
    this.socket[isHeld ? 'pause' : 'resume']();
  }

  /** Resolves once the program runs on by itself, or has ended. */
  async detach(terminateDebuggee = false): Promise<void> {
    this.socket.resume().setTimeout(limits.attachMs);
    // This fails only if the link has ended already.
    await this.run.send('disconnect', { terminateDebuggee }).catch(() => undefined);
    this.socket.destroy();
    await this.run.closed;
  }

  private answer(response: Dap.Response): void {
    const request = this.unanswered.get(response.request_seq);
    this.unanswered.delete(response.request_seq);
    if (request) this.connection.sendResponse({ ...response, seq: 0, request_seq: request.seq });
  }

  /** The client has our answer already. The run gives the same ids, and may differ only about a file that was edited. */
  private async repeat({ command, arguments: args }: Dap.Request): Promise<void> {
    const response = await this.run.send(command, args).catch(() => undefined);
    if (response?.success === false)
      this.connection.event<Dap.OutputEvent>('output', {
        category: 'console',
        output: alreadyMasked(`${response.message}\n`),
      });
    if (command !== 'setBreakpoints' || !response?.success) return;
    for (const breakpoint of alreadyMasked((response as Dap.SetBreakpointsResponse).body.breakpoints))
      this.connection.event<Dap.BreakpointEvent>('breakpoint', { reason: 'changed', breakpoint });
  }

  private cancellation({ arguments: args }: Dap.CancelRequest): Dap.CancelArguments {
    return {
      requestId: [...this.unanswered].find(([, { seq }]) => seq === args?.requestId)?.[0],
      progressId: args?.progressId,
    };
  }
}
