/** The processes of one session: the one that was started, and the child sessions that its adapter asks for. */
import { EventEmitter, once } from 'node:events';
import { limits } from '../../base/limits';
import type { Movement } from '../../worker/protocol/messages';
import type { DapClient } from '../client/client';
import type { LaunchArguments } from '../client/protocol';
import { type Stop, Target } from '../client/target';
import { messageOf } from '../failures';
import { type Connection, disconnect, type OutputListener, type OutputStream, type StartedAdapter } from './adapter';
import { builtInRowsNamed } from './adapters/built-in-rows';
import { Masking } from './masking';
import { TreeBreakpoints } from './tree-breakpoints';

/** One DAP session. Its thread ids and references mean nothing in another. */
export class Member {
  readonly target: Target;
  readonly masking: Masking;
  /** The latest stop that was taken. */
  latestStop: Stop | undefined;
  /** A pause that it was asked for, until it has gone on. One that is `over` may still arrive, as in an idle process. */
  pause: 'wanted' | 'over' | undefined;

  constructor(
    /** From 0 for the root, and never used again. */
    readonly number: number,
    readonly name: string,
    readonly parent: Member | undefined,
    client: DapClient,
    adapter: StartedAdapter,
  ) {
    this.target = new Target(client);
    this.target.onChange(() => this.skipPause());
    this.masking = new Masking(adapter.secrets);
  }

  get depth(): number {
    return this.parent ? this.parent.depth + 1 : 0;
  }

  get stop(): Stop | undefined {
    return this.latestStop && this.target.standsAt(this.latestStop) ? this.latestStop : undefined;
  }

  get isStopped(): boolean {
    return this.target.stopped.size > 0;
  }

  endPause(): void {
    this.pause &&= 'over';
    this.skipPause();
  }

  private skipPause(): void {
    const [first] = this.target.stopped;
    if (this.pause !== 'over' || !first) return;
    this.pause = undefined;
    // js-debug may call a pause a step. If the move is refused, the stop is shown.
    const isOnlyPaused = [...this.target.stopped.values()].every(({ reason }) => ['pause', 'step'].includes(reason));
    if (isOnlyPaused) this.target.move(first[0], 'continue').catch(() => undefined);
  }
}

export class Tree {
  readonly root: Member;
  /** Those that have not ended, oldest first. */
  readonly children = new Set<Member>();
  readonly breakpoints = new TreeBreakpoints(this);
  /** The one that actions go to. */
  focus: Member;
  /** Their stops do not end the wait, which is for the focus to move or for a stop that is new. */
  private passedOver: Member[] = [];
  private isFocusNamed = false;
  private readonly changes = new EventEmitter();
  private closedBy: Error | undefined;
  private opened = 0;
  private connecting = 0;

  /** `onOutput` gets masked text. */
  constructor(
    private readonly adapter: StartedAdapter,
    private readonly onOutput: OutputListener,
  ) {
    this.focus = this.root = this.add(0, '', undefined, adapter.client);
    void adapter.client.closed.then((reason) => {
      this.closedBy = reason;
      this.forgetChildren();
    });
  }

  get all(): Member[] {
    return [this.root, ...this.children];
  }

  get hasEnded(): boolean {
    return this.root.target.hasEnded && this.children.size === 0;
  }

  get hasBranched(): boolean {
    return this.opened > 0;
  }

  start(configure: () => Promise<unknown>): Promise<void> {
    return this.startTarget(this.root.target, this.adapter.config, configure);
  }

  write(stream: OutputStream, text: string, { masking } = this.root): void {
    this.onOutput(stream, masking.output(stream, text));
  }

  /** With no member named, the focus leaves one that runs for one that is stopped. */
  address(named: Member | undefined): void {
    this.passedOver = [];
    this.isFocusNamed = named !== undefined;
    if (!named && this.focus.isStopped) return;
    this.focus = named ?? this.all.find((each) => each.isStopped) ?? this.focus;
    if (named) this.waitForFocus();
    this.changes.emit('change');
  }

  /** Other processes stay where they are, except that `continue` ends a pause in all. */
  beforeMove(movement: Movement): void {
    this.focus.pause = undefined;
    if (movement !== 'continue') return this.waitForFocus();
    this.passedOver = [];
    for (const member of this.all) member.endPause();
  }

  /** At each stop, and when a member ends. */
  onChange(listener: () => void): void {
    this.changes.on('change', listener);
  }

  /** Gives the focus to a member that has a stop to show. False if there is none. */
  focusOnStop(): boolean {
    const found = [this.focus, ...this.all].find(
      (each) => !this.passedOver.includes(each) && (each.stop ?? each.target.newlyStopped()) !== undefined,
    );
    this.focus = found ?? this.focus;
    return found !== undefined;
  }

  /** The process that the call named, or else all. One that is blocked may never answer, so the first answer will do. */
  async pause(): Promise<void> {
    const wanted = this.isFocusNamed ? [this.focus] : this.all.filter(({ target }) => !target.hasEnded);
    for (const member of wanted) member.pause = 'wanted';
    await Promise.any(wanted.map(({ target }) => target.pause())).catch(({ errors }: AggregateError) => {
      throw errors[0];
    });
  }

  /** Rejects once the adapter is gone. */
  async changed(): Promise<void> {
    if (this.closedBy) throw this.closedBy;
    await once(this.changes, 'change');
  }

  /** For when the run that they belong to is over. */
  forgetChildren(): void {
    for (const child of this.children) this.forget(child);
    this.changes.emit('change');
  }

  private waitForFocus(): void {
    this.passedOver = this.all.filter((each) => each !== this.focus && each.isStopped);
  }

  private add(number: number, name: string, parent: Member | undefined, client: DapClient): Member {
    const member = new Member(number, name, parent, client, this.adapter);
    member.target.onChange(() => this.changes.emit('change'));
    const noise = builtInRowsNamed(this.adapter.id)[0]?.noise;
    client.on('output', ({ category, output: given }) => {
      const output = noise && category === 'stderr' ? given.replace(noise, '') : given;
      if (category !== 'telemetry')
        this.write(category === 'stdout' || category === 'stderr' ? category : 'console', output, member);
    });
    const flush = (): void => member.masking.flush(this.onOutput);
    client.on('terminated', flush);
    void client.closed.then(flush);
    this.serveChildren(client, member);
    return member;
  }

  private forget(child: Member): void {
    if (!this.children.delete(child)) return;
    this.breakpoints.leave(child);
    if (this.focus === child) {
      this.focus = this.root;
      this.passedOver = [];
    }
    this.changes.emit('change');
  }

  private startTarget(target: Target, config: LaunchArguments, configure: () => Promise<unknown>): Promise<void> {
    const ours = {
      adapterID: this.adapter.id,
      supportsRunInTerminalRequest: true,
      supportsMemoryReferences: true,
      supportsStartDebuggingRequest: this.adapter.openChild !== undefined,
    };
    return target.start(config, configure, ours, builtInRowsNamed(this.adapter.id)[0]);
  }

  /** The answer does not wait for the child, since debugpy would do nothing else meanwhile. */
  private serveChildren(client: DapClient, parent: Member | undefined): void {
    client.serve('startDebugging', ({ request, configuration }) => {
      // debugpy copies the parent's launch.
      const config: LaunchArguments = { ...configuration, request, stopOnEntry: false };
      const name = typeof config.name === 'string' ? config.name : 'A child';
      this.openChild(config, name, parent).catch((error: unknown) => {
        if (!this.closedBy) this.write('console', `${name} could not be debugged: ${messageOf(error)}\n`);
      });
      return Promise.resolve({});
    });
  }

  private async openChild(config: LaunchArguments, name: string, parent: Member | undefined): Promise<void> {
    const { openChild } = this.adapter;
    if (!openChild) throw new Error('The adapter has no child sessions.');
    const fits =
      parent && parent.depth < limits.agentChildLevels && this.children.size + this.connecting < limits.agentChildren;
    if (!fits) return this.release(await openChild(config), config, name);
    this.connecting++;
    const link = await openChild(config).finally(() => this.connecting--);
    const child = this.add(++this.opened, name, parent, link.client);
    this.children.add(child);
    void link.client.closed.then(() => this.forget(child));
    link.client.on('terminated', () => {
      this.forget(child);
      void disconnect(link.client, { request: 'attach' }).then(() => link.close());
    });
    await this.startTarget(child.target, config, () => this.breakpoints.join(child)).catch((error: unknown) => {
      link.close();
      if (this.children.has(child)) throw error;
    });
  }

  /** An adapter holds a child until a client has come for it, so one past the limits is attached to and let go. */
  private async release(link: Connection, config: LaunchArguments, name: string): Promise<void> {
    const limit = `${limits.agentChildren} children at a time and ${limits.agentChildLevels} levels`;
    this.write('console', `${name} runs without the debugger, past the limit of ${limit}.\n`);
    this.serveChildren(link.client, undefined);
    try {
      await this.startTarget(new Target(link.client), config, () => Promise.resolve());
      await disconnect(link.client, { request: 'attach' });
    } finally {
      link.close();
    }
  }
}
