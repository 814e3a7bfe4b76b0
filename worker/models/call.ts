/** One model call: the exchange from its first request to an accepted answer. */
import { isDeepStrictEqual } from 'node:util';
import { KediError } from '../errors';
import type { AttemptRecord, CallRecord } from '../protocol/calls';
import type { ModelBoundary } from '../protocol/messages';
import { redactedAnswer } from '../protocol/shown-text';
import type { Value } from '../python/values';
import { runToolCalls } from './agent/tool-round';
import { madeIn, recordedMedia, userMessage } from './media';
import type { CallPlan, Turn } from './plan';
import { repairMessage } from './prompting';
import type { Answered } from './recording/store';
import { type Message, ModelError, plainAnswer, type Reply, RequestFailure, requireRoom, type Wire } from './request';
import type { RequestParts } from './sampling/last-request';
import { Sender, type SenderHost } from './sender';

const REPAIRS = 1;
/** Tool rounds and repairs, but not retries. */
const MAX_REQUESTS = 50;

/** An answer that has passed the call's format. */
export interface GivenAnswer {
  text: string;
  values: Value[];
  /** It stands for a call that failed, and so stays out of the conversation. */
  isSkip?: boolean;
}

export interface CallHost extends SenderHost {
  /** The call waits for the promise. */
  reached(boundary: ModelBoundary, call: ModelCall): Promise<void> | undefined;
  /** Hears of each request before it is made, and of the first one before the call's input. */
  asking?: (parts: RequestParts) => void;
  /** Runs the part of the call that lies between its input and its result. */
  transaction(exchange: () => Promise<void>): Promise<void>;
}

/** By record: the call that has failed under it, for a retry to go on from. */
const failedCalls = new WeakMap<CallRecord, ModelCall>();

export class ModelCall {
  /** Once the answer is accepted. */
  values: Value[] = [];
  /** The earlier turns as they were sent, and after success this one too. */
  history: Turn[];
  /** The user's, in the place of the model's answer. It never passes through the recording. */
  given: GivenAnswer | undefined;
  /** The conversation up to the accepted answer. */
  private asked: { earlier: Turn[]; turn: Turn } | undefined;
  /** The prompt as it was sent, and the rounds of tools that are complete. */
  private progress: { prompt: string; turn(): Turn } | undefined;
  /** Rejected answers are sent back within the exchange, but are no part of the conversation. */
  private readonly rejected = new Set<Message>();
  private readonly sender: Sender;

  constructor(
    readonly record: CallRecord,
    readonly plan: CallPlan,
    private readonly host: CallHost,
  ) {
    this.history = plan.history;
    this.sender = new Sender(record, plan, host);
  }

  /** One for each attempt of the record. */
  get wires(): readonly Wire[] {
    return this.sender.wires;
  }

  async run(): Promise<void> {
    const { record, plan, host } = this;
    const schema = plan.format.schema && JSON.stringify(plan.format.schema);
    record.startedMs ??= host.now();
    this.takeOver(failedCalls.get(record));
    this.noteRequest([]);
    record.media = recordedMedia(plan.media);
    host.changed(Object.assign(record, { state: 'running', system: plan.system, prompt: plan.prompt, schema }));
    await host.reached('model_input', this);
    try {
      await host.transaction(() => this.exchange());
    } catch (error) {
      failedCalls.set(record, this);
      throw error instanceof RequestFailure ? this.failure(error.message) : error;
    }
    host.changed(Object.assign(record, { state: 'done' }));
    await host.reached('model_result', this);
  }

  /** Before the exchange. */
  setPrompt(prompt: string): void {
    const { record, plan } = this;
    const changes = (record.changes ??= []);
    if (!changes.some(({ what }) => what === 'prompt'))
      changes.push({ what: 'prompt', at: 'model_input', original: plan.prompt });
    plan.prompt = prompt;
    Object.assign(record, { prompt, substitutions: undefined });
  }

  /** While the call waits at a boundary. No answer withdraws an earlier one. */
  setAnswer(given: GivenAnswer | undefined, at: ModelBoundary): void {
    const changes = this.record.changes?.filter((change) => change.what !== 'answer' || change.at !== at) ?? [];
    if (given) changes.push({ what: 'answer', at });
    Object.assign(this.record, { changes: changes.length > 0 ? changes : undefined, answer: given?.text });
    this.given = given;
    if (given) this.adopt(given);
  }

  private takeOver(failed: ModelCall | undefined): void {
    if (!failed) return;
    const { record, plan } = this;
    failedCalls.delete(record);
    this.sender.wires.push(...failed.wires);
    if (isDeepStrictEqual(failed.plan.media, plan.media)) this.progress = failed.progress;
    // A prompt that the user has set holds for as long as the program's own is the same.
    const set = record.changes?.find(({ what }) => what === 'prompt');
    if (set?.original === plan.prompt) return this.setPrompt(failed.plan.prompt);
    const others = record.changes?.filter((change) => change !== set) ?? [];
    record.changes = others.length > 0 ? others : undefined;
  }

  private accept(turn: Turn, answer: GivenAnswer, reply?: Reply): void {
    const { plan } = this;
    if (plan.steering) plan.steering.isClosed = true;
    plan.beforeAnswer?.();
    this.asked = { earlier: this.history, turn };
    this.adopt(answer, reply);
  }

  private adopt({ text, values, isSkip }: GivenAnswer, reply?: Reply): void {
    if (!this.asked) return;
    const said = reply?.messages ?? plainAnswer(text);
    this.values = values;
    this.record.media = recordedMedia(this.plan.media, madeIn(said), this.record.captures[0]);
    this.history = isSkip ? this.asked.earlier : [...this.asked.earlier, [...this.asked.turn, ...said]];
    Object.assign(this.record, { answer: text, cut: reply?.cut });
  }

  private async exchange(): Promise<void> {
    const { record, plan } = this;
    const prompt = await plan.agent.submit(plan.prompt, plan.media);
    if (prompt !== plan.prompt) Object.assign(record, { prompt, substitutions: undefined });
    const turn: Turn = this.progress?.prompt === prompt ? this.progress.turn() : [userMessage(prompt, plan.media)];
    const { rejected } = this;
    const kept = (): Turn => turn.filter((message) => !rejected.has(message));
    this.progress = { prompt, turn: kept };
    for (let requests = 0, repairs = 0; ; requests++) {
      if (this.given) return this.accept(kept(), this.given);
      if (requests === MAX_REQUESTS) throw new ModelError(`there is still no answer after ${requests} requests`);
      const answered = await this.steeredRequest(turn);
      if (!answered) continue;
      const { reply, results } = answered;
      // An outside agent does not wait for us, so a stop at its tools comes after its turn.
      for (const tool of reply.agentTools ?? [])
        await plan.agent.host.toolReached(undefined, { ...tool, startedMs: 0 });
      if (reply.toolRequests.length > 0) {
        plan.spend?.('tool calls', reply.toolRequests.length);
        turn.push(...reply.messages, await runToolCalls(plan.agent, reply.toolRequests, results));
        continue;
      }
      const verdict = reply.rejection
        ? { problems: [reply.rejection] }
        : await plan.format.judge(reply.text, madeIn(reply.messages));
      plan.signal?.throwIfAborted();
      if (plan.steering?.hasMessages) {
        turn.push(...reply.messages);
        continue;
      }
      if ('values' in verdict) return this.accept(kept(), { text: reply.text, ...verdict }, reply);
      await this.reject(verdict.problems, repairs++ < REPAIRS);
      const content = repairMessage(verdict.problems, plan.format.repair);
      const repair: Message[] = [...reply.messages, { role: 'user', content }];
      for (const message of repair) rejected.add(message);
      turn.push(...repair);
    }
  }

  /** At this boundary the user may give an answer, which saves a call that has no repair left. */
  private async reject(problems: string[], canRepair: boolean): Promise<void> {
    const { record, host } = this;
    (record.attempts.at(-1) as AttemptRecord).errors = problems;
    host.changed(record);
    await host.reached('model_rejected', this);
    if (!canRepair && !this.given) throw this.failure('the answer was rejected again after a repair');
  }

  /** Adds the messages that have come to the turn. Gives nothing when another interrupts the request. */
  private async steeredRequest(turn: Turn): Promise<Answered | undefined> {
    const { plan } = this;
    const { signal, steering } = plan;
    signal?.throwIfAborted();
    if (!steering) return this.request(turn, signal);
    plan.spend?.('requests', 1);
    const { messages, interrupted } = steering.take();
    turn.push(...messages.map((content): Message => ({ role: 'user', content })));
    try {
      const answered = await this.request(turn, AbortSignal.any([interrupted, ...(signal ? [signal] : [])]));
      signal?.throwIfAborted();
      return interrupted.aborted ? undefined : answered;
    } catch (error) {
      signal?.throwIfAborted();
      if (interrupted.aborted) return undefined;
      throw error;
    }
  }

  private async request(turn: Turn, signal: AbortSignal | undefined): Promise<Answered> {
    const { plan, sender } = this;
    const { model } = sender;
    if (plan.processHistory) this.history = await plan.processHistory(this.history, turn, model);
    if (plan.processHistory || turn.length > 1) this.noteRequest(turn);
    const { system, settings, effort, format, agent } = plan;
    const messages = [...this.history.flat(), ...turn];
    const request = { model, system, messages, schema: format.schema, tools: agent.definitions, effort, settings };
    requireRoom(request, plan.contextLimit);
    return agent.host.interruptibly(signal, (either) =>
      sender.send({ ...request, agent: plan.outside?.digest }, either),
    );
  }

  private noteRequest(turn: Turn): void {
    if (!this.host.asking) return;
    const { settings, effort, media, agent } = this.plan;
    const later = turn.slice(1).filter((message) => !this.rejected.has(message));
    this.host.asking({ settings, effort, tools: agent.definitions, media, earlier: this.history.flat(), later });
  }

  /** Shows every attempt, where there is more to say than `reason`. */
  private failure(reason: string): KediError {
    const { attempts, captures } = this.record;
    const lines = attempts.map(({ model, answer, errors = [] }, at) => {
      const said = answer === undefined ? 'failed' : `answered ${redactedAnswer(answer, captures)}`;
      return `\n  attempt ${at + 1} (${model}) ${said}${errors.map((error) => `\n    ${error}`).join('')}`;
    });
    return new ModelError(attempts.length > 1 ? reason + lines.join('') : reason);
  }
}
