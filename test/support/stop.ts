import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { Movement } from '../../worker/protocol/messages';
import type { DapClient } from '../../src/client/client';

export interface Outcome {
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
}

/** What a stop needs of its session. */
interface Session {
  request: DapClient['request'];
  children(parent: { variablesReference: number }): Promise<Dap.Variable[]>;
  stopped(): Promise<Stop>;
  finished(): Promise<Outcome>;
}

/** Each variable's displayed value, by name. */
export function valuesOf(variables: Dap.Variable[]): Record<string, string> {
  return Object.fromEntries(variables.map(({ name, value }) => [name, value]));
}

/** One stop of one lane. A `frame` argument is a depth, 0 being the innermost. */
export class Stop {
  constructor(
    private readonly session: Session,
    readonly body: Dap.StoppedEvent['body'],
    readonly frames: Dap.StackFrame[],
  ) {}

  get threadId(): number {
    return this.body.threadId!;
  }

  get reason(): string {
    return this.body.reason;
  }

  get line(): number {
    return this.frames[0].line;
  }

  /** Such as `['triple:2', '<program>:6']`. */
  get stack(): string[] {
    return this.frames.map(({ name, line }) => `${name}:${line}`);
  }

  async scopes(frame = 0): Promise<Dap.Scope[]> {
    return (await this.session.request('scopes', { frameId: this.frames[frame].id })).scopes;
  }

  async scopeNames(frame = 0): Promise<string[]> {
    return (await this.scopes(frame)).map(({ name }) => name);
  }

  /** The whole rows of a scope. */
  async variables(scopeName = 'Locals', frame = 0): Promise<Dap.Variable[]> {
    const scopes = await this.scopes(frame);
    const scope = scopes.find(({ name }) => name === scopeName);
    if (!scope) throw new Error(`No scope ${scopeName} among ${scopes.map(({ name }) => name).join(', ')}`);
    return this.session.children(scope);
  }

  /** Such as `{ amount: '14' }`. */
  async scope(scopeName: string, frame = 0): Promise<Record<string, string>> {
    return valuesOf(await this.variables(scopeName, frame));
  }

  locals(frame = 0): Promise<Record<string, string>> {
    return this.scope('Locals', frame);
  }

  /** Rejects with the adapter's message. */
  evaluate(expression: string, { frame = 0, context = 'watch' } = {}): Promise<Dap.EvaluateResponse['body']> {
    return this.session.request('evaluate', { expression, frameId: this.frames[frame].id, context });
  }

  /** The displayed value of a watch. */
  async watch(expression: string, frame = 0): Promise<string> {
    return (await this.evaluate(expression, { frame })).result;
  }

  /** What Copy Value gives: a string's own characters. */
  async copy(expression: string): Promise<string> {
    return (await this.evaluate(expression, { context: 'clipboard' })).result;
  }

  /** The displayed values of a watch's children. */
  async expand(expression: string, frame = 0): Promise<Record<string, string>> {
    return valuesOf(await this.session.children(await this.evaluate(expression, { frame })));
  }

  /** Lets the lane move, without waiting for what comes of it. */
  async resume(movement: Movement = 'continue', options: { singleThread?: boolean } = {}): Promise<void> {
    await this.session.request(movement, { threadId: this.threadId, ...options });
  }

  /** Moves, and gives the next stop of any lane. */
  async move(movement: Movement): Promise<Stop> {
    await this.resume(movement);
    return this.session.stopped();
  }

  continue = () => this.move('continue');
  next = () => this.move('next');
  stepIn = () => this.move('stepIn');
  back = () => this.move('stepBack');
  stepOut = () => this.move('stepOut');

  /** Continues to the end. A further stop is an error. */
  async finish() {
    await this.resume();
    return this.session.finished();
  }
}
