/** Gets each request of a call answered, by the recording or by a provider, and writes down every attempt. */
import { asKediError } from '../errors';
import type { AttemptRecord, CallRecord } from '../protocol/calls';
import { summaryIn } from './checkpoint';
import { withoutBase64Runs, withoutBytes } from './media';
import type { CallPlan } from './plan';
import type { Asker } from './recording/matching';
import type { Answered, AnswerStore } from './recording/store';
import { type ModelRequest, type Reply, UnusableReply, type Wire } from './request';
import { sendWithRetries } from './retries';
import type { Spending } from './spending';

export interface SenderHost {
  recording?: AnswerStore;
  /** The call as `recording` sees it, for a request that `signal` may abandon. */
  asker(signal: AbortSignal | undefined): Asker;
  /** Absent in a run that shows no price and has no limit on it. */
  spending?: Spending;
  /** Holds the call for the user, if there is one to ask. */
  stopForCost(reason: string): Promise<void> | undefined;
  envFile?: string;
  addSecret?: (value: string) => void;
  /** Milliseconds since the run began. */
  now(): number;
  changed(record: CallRecord): void;
}

export class Sender {
  /** One for each attempt of the record. */
  readonly wires: Wire[] = [];
  /** The model that answered last, then the fallbacks after it. */
  private models: string[];

  constructor(
    private readonly record: CallRecord,
    private readonly plan: Pick<CallPlan, 'models' | 'retries' | 'agent' | 'outside'>,
    private readonly host: SenderHost,
  ) {
    this.models = plan.models;
  }

  /** The one to ask next. A fallback that has answered carries on with the rest of the exchange. */
  get model(): string {
    return this.models[0] as string;
  }

  /** Each attempt costs one request of the budget, and so does a replayed answer. */
  async send(request: ModelRequest, signal: AbortSignal | undefined): Promise<Answered> {
    const { record, plan, host } = this;
    const attemptsBefore = record.attempts.length;
    const wasSent = (): boolean => record.attempts.length > attemptsBefore;
    const sendTo = (model: string): Promise<Reply> => {
      if (wasSent()) plan.agent.charge('request');
      return this.attempt({ ...request, model }, signal);
    };
    const live = (): Promise<Reply> => sendWithRetries(this.models, plan.retries, sendTo, signal);

    plan.agent.charge('request');
    const answered = (await host.recording?.answer(request, live, host.asker(signal))) ?? { reply: await live() };
    const { reply } = answered;
    if (!wasSent()) await this.addReplayed(request, reply);
    this.models = this.models.slice(Math.max(0, this.models.indexOf(reply.model)));
    record.model = this.model;
    return answered;
  }

  private async addReplayed(request: ModelRequest, reply: Reply): Promise<void> {
    const { model, text: answer, reasoning, cut, usage } = reply;
    this.wires.push({ answer });
    const times = { startedMs: this.host.now(), durationMs: 0 };
    const attempt: AttemptRecord = { model, source: 'replayed', ...times, reasoning, answer, cut, usage };
    this.record.attempts.push(Object.assign(attempt, { compaction: summaryIn(reply.messages) }));
    if (reply.cost !== undefined) attempt.cost = reply.cost;
    for (const tool of reply.agentTools ?? [])
      this.plan.agent.host.toolChanged({ ...tool, source: 'replayed', ...times });
    await this.host.spending?.price(this.record, attempt, request);
  }

  private async attempt(request: ModelRequest, signal: AbortSignal | undefined): Promise<Reply> {
    const { record, host } = this;
    const { outside, agent } = this.plan;
    const { sendRequest } = outside ?? (await import('./providers/transport'));
    host.recording?.requireWritable?.();
    await host.spending?.admit((reason) => host.stopForCost(reason));
    const wire: Wire = {};
    const attempt: AttemptRecord = { model: request.model, source: 'live', startedMs: host.now(), durationMs: 0 };
    host.changed(Object.assign(record, { sentMs: attempt.startedMs }));
    const options = { wire, signal, envFile: host.envFile, addSecret: host.addSecret, host: agent.host };
    try {
      const reply = await sendRequest(request, options);
      const { reasoning, text: answer, cut, usage, cost } = reply;
      Object.assign(attempt, { compaction: summaryIn(reply.messages), reasoning, answer, cut, usage, cost });
      return reply;
    } catch (error) {
      if (error instanceof UnusableReply) {
        const { reasoning, text, cut, usage, cost } = error.reply;
        Object.assign(attempt, { reasoning, answer: (cut && text) || undefined, cut, usage, cost });
      }
      attempt.errors = [asKediError(error).message];
      throw error;
    } finally {
      record.sentMs = undefined;
      // Without a body nothing left, as when a key is missing.
      if (wire.body !== undefined) {
        const answer = request.settings.output_media ? wire.answer && withoutBase64Runs(wire.answer) : wire.answer;
        this.wires.push({ ...wire, answer, body: withoutBytes(wire.body, request.messages) });
        const { route, status } = wire;
        record.attempts.push(Object.assign(attempt, { route, status, durationMs: host.now() - attempt.startedMs }));
        await host.spending?.price(record, attempt, request);
        if (attempt.errors) host.changed(record);
      }
    }
  }
}
