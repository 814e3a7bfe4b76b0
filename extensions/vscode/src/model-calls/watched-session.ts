/** Follows one debug session's model calls, from the adapter's own messages and so in their order. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import type * as vscode from 'vscode';
import type { ModelCallsArguments, ModelCallsBody } from '../../../../worker/protocol/call-feed';
import type { CostRow, CostsBody } from '../../../../worker/protocol/costs';
import type { StoppedFields } from '../../../../worker/protocol/kedi-fields';
import { isMovement, MAIN_LANE } from '../../../../worker/protocol/messages';
import type { SampleArguments, SampleBody } from '../../../../worker/protocol/samples';
import { CallStore } from './call-store';
import type { CallDetails, CallStop, Field, Followed } from './messages';

const ROWS: Record<Field, string> = { prompt: 'rendered_input', answer: 'answer' };

const ENDED = 'The session has ended. To try a call again, stop before the end of the run, or open its trace.';

let runs = 0;
let turns = 0;

/** A run that a restart ends has no `terminated`. */
function isMainLaneExit(body: unknown): boolean {
  const { reason, threadId } = body as DebugProtocol.ThreadEvent['body'];
  return reason === 'exited' && threadId === MAIN_LANE;
}

export class WatchedSession implements vscode.DebugAdapterTracker {
  /** Differs for each session and each restart. */
  run = ++runs;
  calls = new CallStore();
  stops: CallStop[] = [];
  followed: Followed | undefined;
  samples: CostRow | undefined;
  /** By call: the number of its latest request for samples. */
  private readonly sampling = new Map<number, number>();
  private isClosed = false;
  /** By path: the text that ran, to which the calls' lines refer. */
  readonly texts = new Map<string, Promise<string | undefined>>();
  /** When the run began, on our clock. No report arrives before its own time, so the earliest estimate is best. */
  private began = Infinity;
  private ended: number | undefined;

  constructor(
    readonly session: vscode.DebugSession,
    private readonly changed: (watched: WatchedSession, id?: number) => void,
  ) {}

  get isOver(): boolean {
    return this.ended !== undefined;
  }

  get nowMs(): number {
    return Math.max(0, (this.ended ?? performance.now()) - this.began);
  }

  onDidSendMessage(message: Partial<DebugProtocol.Event & DebugProtocol.Response>): void {
    const { event, command = '', success } = message;
    if (event === 'initialized') void this.requestCalls({ subscribe: true, details: true });
    else if (event === 'kediModelCall') this.addCall((message.body as { call: CallDetails }).call);
    else if (event === 'terminated' || (event === 'thread' && isMainLaneExit(message.body))) this.end();
    else if (event === 'stopped') void this.stopped(message.body as DebugProtocol.StoppedEvent['body']);
    else if (event === 'continued' || isMovement(command)) void this.refreshStops();
    else if (event === 'kediRestarted') this.reset();
    else if (command === 'attach' && success) void this.fetchEarlierCalls();
  }

  onWillReceiveMessage({ command, seq, arguments: given }: DebugProtocol.Request): void {
    const args = given as SampleArguments;
    if (command === 'kediSample' && !args.dryRun) this.sampling.set(args.id, seq);
  }

  onWillStopSession(): void {
    this.isClosed = true;
    this.end();
  }

  /** Rejects with a message fit for the user. */
  async sample(args: SampleArguments): Promise<SampleBody> {
    if (this.isClosed) throw new Error(ENDED);
    try {
      return await this.request<{ body: SampleBody }>('kediSample', args);
    } finally {
      // Requests that were cancelled may have been paid for too.
      if (!args.dryRun) await this.refreshSamples();
    }
  }

  async cancelSample(id: number): Promise<void> {
    await this.request('cancel', { requestId: this.sampling.get(id) }).catch(() => undefined);
  }

  /** Rejects with a message fit for the user. */
  async edit(id: number, field: Field, value: string): Promise<void> {
    const stop = this.stops.find((each) => each.id === id);
    if (!stop) throw new Error('The program is no longer stopped at this call.');
    const { threadId, boundary } = stop;
    const trace = await this.request<DebugProtocol.StackTraceResponse>('stackTrace', { threadId, levels: 1 });
    const { scopes } = await this.request<DebugProtocol.ScopesResponse>('scopes', {
      frameId: trace.stackFrames[0]?.id,
    });
    const variablesReference = scopes.find(({ name }) => name === boundary)?.variablesReference;
    await this.request('setVariable', { variablesReference, name: ROWS[field], value, kediInvalidate: true });
  }

  private addCall(call: CallDetails): void {
    const ends = call.spans.map(({ startedMs, durationMs = 0 }) => startedMs + durationMs);
    if (call.startedMs !== undefined) {
      this.began = Math.min(this.began, performance.now() - Math.max(call.startedMs, ...ends));
    }
    this.keepText(call.source);
    this.calls.update(call);
    this.changed(this, call.id);
  }

  private keepText(source: DebugProtocol.Source): void {
    if (source.path === undefined || source.sourceReference || this.texts.has(source.path)) return;
    // The adapter goes by the path. Without a reference, a remote window would make that a URI of the user's machine.
    const args = { source: { ...source, sourceReference: 1 }, sourceReference: 1 };
    const text = this.request<DebugProtocol.SourceResponse>('source', args).then(
      ({ content }) => content,
      () => undefined,
    );
    this.texts.set(source.path, text);
  }

  /** Fetches the calls that were made before we attached. Whatever an event has brought meanwhile is as new. */
  private async fetchEarlierCalls(): Promise<void> {
    for (const { id } of (await this.requestCalls({}))?.calls ?? []) {
      const [call] = (await this.requestCalls({ id }))?.calls ?? [];
      if (this.isOver) return;
      if (call && !this.calls.summary(id)) this.addCall(call);
    }
  }

  /** The adapter settles its calls when a run ends, but not when it dies or we detach. */
  private end(): void {
    this.ended ??= performance.now();
    this.stops = [];
    for (const id of this.calls.ids) {
      const state = this.calls.summary(id)?.state;
      const call = (state === 'queued' || state === 'running') && this.calls.details(id);
      if (!call) continue;
      const spans = call.spans.map((span) =>
        span.outcome === 'running' ? { ...span, outcome: 'unfinished' as const } : span,
      );
      this.calls.update({ ...call, state: 'unfinished', spans });
      this.changed(this, id);
    }
    this.changed(this);
  }

  private reset(): void {
    this.run = ++runs;
    this.calls = new CallStore();
    this.texts.clear();
    this.stops = [];
    this.followed = this.samples = undefined;
    this.began = Infinity;
    this.ended = undefined;
    this.changed(this);
  }

  /** An error that is a call's failure leads to that call, as does a stop at a call in a trace. */
  private async stopped({
    reason,
    threadId,
    kediCall,
  }: DebugProtocol.StoppedEvent['body'] & StoppedFields): Promise<void> {
    const { run } = this;
    const failure =
      reason === 'exception'
        ? this.request<{ body: { kediCall?: number } }>('exceptionInfo', { threadId }).catch(() => undefined)
        : undefined;
    await this.refreshStops();
    const id = (await failure)?.kediCall ?? kediCall;
    if (id === undefined || run !== this.run) return;
    this.followed = { id, turn: ++turns };
    this.changed(this);
  }

  private async refreshSamples(): Promise<void> {
    const costs = await this.request<{ body: CostsBody }>('kediCosts', {}).catch(() => undefined);
    this.samples = costs?.samples ?? this.samples;
    this.changed(this);
  }

  private async refreshStops(): Promise<void> {
    this.stops = (await this.requestCalls({ stops: true, count: 1 }))?.stops ?? [];
    this.changed(this);
  }

  /** This request fails only when the session, or the call, has gone. */
  private requestCalls(args: ModelCallsArguments): Promise<ModelCallsBody | undefined> {
    return this.request<{ body: ModelCallsBody }>('kediModelCalls', args).catch(() => undefined);
  }

  private async request<Response extends { body?: unknown }>(command: string, args: object): Promise<Response['body']> {
    return (await this.session.customRequest(command, args)) as Response['body'];
  }
}
