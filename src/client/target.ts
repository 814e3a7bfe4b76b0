import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { EventEmitter, once } from 'node:events';
import type { DapClient } from './client';
import { initialize, launch } from './launch';
import type { BodyOf, LaunchArguments, Movement } from './protocol';

export interface Stop extends BodyOf<'stopped'> {
  threadId: number;
  /** Innermost first. */
  frames: [Dap.StackFrame, ...Dap.StackFrame[]];
}

/** An adapter need not give an exit code, and gives none when it detaches. */
export type Halt = { kind: 'stopped'; stop: Stop } | { kind: 'ended'; exitCode?: number };

export interface SourceLine {
  line: number;
  text: string;
}

/**
 * A program under any debug adapter, with what a front end has to remember about it. It prints nothing.
 *
 * Stops are taken one at a time. Where the adapter can move threads singly, a thread whose stop has not been taken is
 * never moved, so no breakpoint goes unseen.
 */
export class Target {
  capabilities: Dap.Capabilities = {};
  /** The threads that are stopped now, in the order in which they stopped. */
  readonly stopped = new Map<number, BodyOf<'stopped'>>();
  hasEnded = false;
  exitCode: number | undefined;
  private readonly taken = new WeakSet<BodyOf<'stopped'>>();
  private readonly changes = new EventEmitter();
  private closedBy: Error | undefined;

  constructor(readonly client: DapClient) {
    client.on('capabilities', ({ capabilities }) => Object.assign(this.capabilities, capabilities));
    client.on('stopped', (body) => {
      if (body.threadId !== undefined) this.stopped.set(body.threadId, body);
      this.changes.emit('change');
    });
    client.on('thread', ({ reason, threadId }) => reason === 'exited' && this.stopped.delete(threadId));
    client.on('exited', ({ exitCode }) => (this.exitCode = exitCode));
    client.on('terminated', () => {
      this.hasEnded = true;
      this.stopped.clear();
      this.changes.emit('change');
    });
    void client.closed.then((reason) => {
      this.closedBy = reason;
      this.changes.emit('change');
    });
  }

  /** The filters that the adapter wants on until the user chooses. */
  get defaultFilters(): string[] {
    return (this.capabilities.exceptionBreakpointFilters ?? []).flatMap((each) => (each.default ? [each.filter] : []));
  }

  /** Launches, or attaches when `config.request` says so. `configure` runs when breakpoints and filters are due. */
  async start(
    config: LaunchArguments,
    configure: () => Promise<unknown>,
    introduction?: Partial<Dap.InitializeRequestArguments>,
  ): Promise<void> {
    this.capabilities = await initialize(this.client, introduction);
    await launch(this.client, config, configure);
  }

  async restart(args?: { arguments?: LaunchArguments; kediReuseAnswers?: boolean }): Promise<void> {
    // Before the request, since the new run's first events may come with its response.
    const before = { hasEnded: this.hasEnded, exitCode: this.exitCode };
    Object.assign(this, { hasEnded: false, exitCode: undefined });
    await this.client.request('restart', args).catch((error: unknown) => {
      if (before.hasEnded) Object.assign(this, before);
      throw error;
    });
  }

  /**
   * The oldest stop that has not been taken, of any thread or of `only` that one, or the end. When `signal` aborts this
   * rejects, and loses nothing.
   */
  async nextHalt(signal?: AbortSignal, only?: number): Promise<Halt> {
    for (;;) {
      const [threadId] = [...this.stopped].find(([id, body]) => id === (only ?? id) && !this.taken.has(body)) ?? [];
      if (threadId !== undefined) return { kind: 'stopped', stop: await this.takeStop(threadId) };
      if (this.hasEnded) return { kind: 'ended', exitCode: this.exitCode };
      if (this.closedBy) throw this.closedBy;
      await once(this.changes, 'change', { signal });
    }
  }

  async takeStop(threadId: number): Promise<Stop> {
    const body = this.stopped.get(threadId);
    if (!body) throw new Error(`Thread ${threadId} is not stopped.`);
    this.taken.add(body);
    const [top, ...callers] = (await this.client.request('stackTrace', { threadId })).stackFrames;
    if (!top) throw new Error('The debug adapter stopped without a stack.');
    return { ...body, threadId, frames: [top, ...callers] };
  }

  /** Going forward also continues the other threads whose stops have been taken, since this one may need them. */
  async move(threadId: number, movement: Movement): Promise<void> {
    const singleThread = this.capabilities.supportsSingleThreadExecutionRequests === true;
    const others = [...this.stopped].filter(([id, body]) => id !== threadId && this.taken.has(body));
    await this.resume(threadId, movement, singleThread);
    if (!singleThread || movement === 'stepBack' || movement === 'reverseContinue') return;
    await Promise.all(others.map(([id]) => this.resume(id, 'continue', true)));
  }

  async pause(): Promise<void> {
    const { threads } = await this.client.request('threads');
    await Promise.all(threads.map(({ id }) => this.client.request('pause', { threadId: id })));
  }

  async scopes({ id }: Pick<Dap.StackFrame, 'id'>): Promise<Dap.Scope[]> {
    return (await this.client.request('scopes', { frameId: id })).scopes;
  }

  async children({ variablesReference }: { variablesReference: number }): Promise<Dap.Variable[]> {
    if (variablesReference === 0) return [];
    return (await this.client.request('variables', { variablesReference })).variables;
  }

  /**
   * The lines within `radius` of a place, or none where the adapter will not give the text. It comes from the adapter,
   * whose copy is the one that runs and hides secrets.
   */
  async linesAround({ source, line }: Pick<Dap.StackFrame, 'source' | 'line'>, radius: number): Promise<SourceLine[]> {
    if (!source) return [];
    const first = Math.max(1, line - radius);
    const texts = (await this.linesOf(source)).slice(first - 1, line + radius);
    return texts.map((text, index) => ({ line: first + index, text }));
  }

  private async linesOf(source: Dap.Source): Promise<string[]> {
    const response = await this.client.send('source', { source, sourceReference: source.sourceReference ?? 0 });
    if (!response.success) return [];
    return (response as Dap.SourceResponse).body.content.replace(/\r?\n$/, '').split(/\r?\n/);
  }

  /** Forgets the stops before asking, since the next one may come with the response. */
  private async resume(threadId: number, movement: Movement, singleThread: boolean): Promise<void> {
    const left = [...this.stopped].filter(([id]) => id === threadId || !singleThread);
    for (const [id] of left) this.stopped.delete(id);
    await this.client.request(movement, { threadId, singleThread }).catch((error: unknown) => {
      if (!this.hasEnded) for (const [id, body] of left) this.stopped.set(id, body);
      throw error;
    });
  }
}
