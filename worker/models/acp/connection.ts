/** One outside agent's process, and the Agent Client Protocol over its standard streams. */
import {
  type ActiveSession,
  type AgentCapabilities,
  client,
  type ClientConnection,
  methods,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
  type ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import { Readable, Writable } from 'node:stream';
import { limits } from '../../../base/limits';
import { ProcessTree } from '../../../base/process-tree';
import { spawnCommand } from '../../../base/spawn-command';
import { settlesWithin } from '../../../base/waiting';
import type { AgentCommand } from './outside-agent';

const STDERR_LINES = 40;
/** For an agent to end by itself once its input has closed, and again after SIGTERM. */
const GOODBYE_MS = 1000;

export class Connection {
  readonly capabilities: Promise<AgentCapabilities>;
  private readonly tree: ProcessTree;
  private readonly protocol: ClientConnection;
  private readonly stderr: string[] = [];
  /** By session: who hears of its requests for permission. */
  private readonly listeners = new Map<string, (toolCall: ToolCallUpdate) => void>();

  /** Requests to close a session and notices of cancellation, which closing the connection would cut off. */
  private readonly farewells = new Set<Promise<unknown>>();

  constructor(private readonly command: AgentCommand) {
    const { words, cwd, env } = command;
    this.tree = new ProcessTree((options, marker) =>
      spawnCommand(words, { ...options, cwd, env: { ...process.env, ...env, [marker]: '1' } }),
    );
    const { stdin, stdout, stderr } = this.tree.child as ChildProcessWithoutNullStreams;
    createInterface({ input: stderr }).on('line', (line) => {
      if (this.stderr.push(line) > STDERR_LINES) this.stderr.shift();
    });
    this.protocol = client({ name: 'kedi-debugger' })
      .onRequest(methods.client.session.requestPermission, ({ params }) => {
        this.listeners.get(params.sessionId)?.(params.toolCall);
        return { outcome: { outcome: 'cancelled' } };
      })
      .connect(ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout) as ReadableStream<Uint8Array>));
    this.capabilities = this.initialize();
  }

  get isOpen(): boolean {
    return this.tree.isAlive && !this.protocol.signal.aborted;
  }

  async openSession(onPermission: (toolCall: ToolCallUpdate) => void): Promise<ActiveSession> {
    const session = await this.inTime(this.protocol.agent.buildSession(this.command.cwd).start());
    this.listeners.set(session.sessionId, onPermission);
    return session;
  }

  /** Nothing waits for the agent to confirm it. */
  closeSession(session: ActiveSession, { sessionCapabilities }: AgentCapabilities): void {
    const { sessionId } = session;
    this.listeners.delete(sessionId);
    session.dispose();
    if (!sessionCapabilities?.close) return;
    this.sendFarewell(this.protocol.agent.request(methods.agent.session.close, { sessionId }));
  }

  /** Resolves once the turn has ended. An agent that does not end it in time is ended itself. */
  async cancel({ sessionId }: ActiveSession, turn: Promise<unknown>): Promise<void> {
    this.sendFarewell(this.protocol.agent.notify(methods.agent.session.cancel, { sessionId }));
    if (!(await settlesWithin(turn, limits.acpCancelMs))) await this.close();
  }

  /** Completes "the agent …" for what a request has thrown. */
  async explain(error: unknown): Promise<string> {
    const { message, data } = error as RequestError;
    if (error instanceof RequestError) return `answered with an error: ${message} ${JSON.stringify(data) ?? ''}`.trim();
    if (this.isOpen) return message;
    await this.close();
    const ending = await this.tree.exited;
    if (this.tree.child.pid === undefined) return `could not be started: ${ending}`;
    const what = error instanceof SetUpFailure ? message : `disconnected (${ending})`;
    return [what + (this.stderr.length > 0 ? '. Its stderr ends with:' : ''), ...this.stderr].join('\n  ');
  }

  /** Closes its input first, so that it can stop its own children. */
  async close(): Promise<void> {
    await settlesWithin(Promise.all(this.farewells), GOODBYE_MS);
    this.protocol.close();
    this.tree.child.stdin?.end();
    await settlesWithin(this.tree.exited, GOODBYE_MS);
    await this.tree.end(GOODBYE_MS);
  }

  private sendFarewell(sent: Promise<unknown>): void {
    const done: Promise<unknown> = Promise.allSettled([sent]).then(() => this.farewells.delete(done));
    this.farewells.add(done);
  }

  private async initialize(): Promise<AgentCapabilities> {
    try {
      const { protocolVersion, agentCapabilities = {} } = await this.inTime(
        this.protocol.agent.request(methods.agent.initialize, {
          protocolVersion: PROTOCOL_VERSION,
          clientCapabilities: {},
        }),
      );
      if (protocolVersion === PROTOCOL_VERSION) return agentCapabilities;
      throw new SetUpFailure(`speaks version ${protocolVersion} of the protocol, not ${PROTOCOL_VERSION}`);
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  private async inTime<Result>(request: Promise<Result>): Promise<Result> {
    if (await settlesWithin(request, limits.acpSetUpMs)) return request;
    throw new SetUpFailure(`was not ready within ${limits.acpSetUpMs / 1000} s`);
  }
}

class SetUpFailure extends Error {}
