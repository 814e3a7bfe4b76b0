import { parseJson } from '../../../base/json';
import { asKediError, KediError } from '../../errors';
import type { ToolCallRecord } from '../../protocol/calls';
import { dropException } from '../../python/failures';
import { drop, using } from '../../python/holds';
import { Float, type Value } from '../../python/values';
import type { ToolResult, ToolResults, ToolUse } from '../recording/store';
import type { Json, ToolRequest } from '../request';
import type { Agent } from './agent';
import { type Decision, failureData, type Fields, toolFields } from './handlers';
import { coverSent, type Finder } from './hidden-parts';
import { seekApproval } from './seek-approval';
import {
  checkArguments,
  Correction,
  type Delivery,
  deliveryOf,
  type Hook,
  type HookEvent,
  parseArguments,
  type Tool,
  type ToolArguments,
  type ToolOutcome,
  type ToolStep,
  withoutReason,
} from './tool';

const CORRECTABLE = ['ValueError', 'LookupError', 'OSError'];
/** These tell of the run, not of the tool, so they are no result of it. */
const INTERRUPTIONS = ['CancelledError', 'ReplayMissError', 'RecordingError'];
const SHOWN_ERROR_CHARS = 600;

/** What the tool calls of one reply share, with those that their snippets make. */
export interface Round {
  agent: Agent;
  results: ToolResults | undefined;
  /** A stored result is found by its call's place. The calls of snippets come after all of the model's own. */
  nextIndex: number;
}

/** One call of a tool: validation, hooks, approval, the body, and the hooks after it. */
export class ToolCall {
  private readonly record: ToolCallRecord;
  private arguments: ToolArguments = { text: '', data: {} };
  private reason: Json = null;
  private attempts = 0;
  private readonly finders: Finder[] = [];
  private readonly agent: Agent;
  private readonly results: ToolResults | undefined;
  /** A call that its snippet made has failed the model call. */
  private isDoomed = false;

  constructor(
    private readonly round: Round,
    private readonly request: ToolRequest,
    private readonly tools: Tool[],
    private readonly index: number,
    parent?: string,
  ) {
    ({ agent: this.agent, results: this.results } = round);
    const { id, name } = request;
    this.record = { id, name, arguments: request.arguments, parent, startedMs: round.agent.host.now() };
  }

  /** Rejects with an error that fails the whole model call. */
  async run(): Promise<ToolOutcome> {
    const { record } = this;
    const { host } = this.agent;
    const began = host.runningTime();
    try {
      const ended = await this.pass();
      record[ended.outcome === 'done' ? 'result' : 'error'] = this.shown(ended.text);
      return ended;
    } catch (thrown) {
      const error = asKediError(thrown);
      record.error = this.shown(thrown instanceof Correction ? thrown.message : `${error.type}: ${error.message}`);
      if (thrown instanceof Correction) return { text: thrown.message, outcome: 'failed' };
      throw error;
    } finally {
      this.replaceArguments({ text: '', data: {} });
      record.durationMs = host.runningTime() - began;
      host.toolChanged(record);
    }
  }

  private shown(text: string): string {
    return coverSent(text, () => this.finders.flatMap((find) => find(text)));
  }

  private async pass(): Promise<ToolOutcome> {
    const tool = await this.accept();
    const denial = await this.fire('pre_tool_use', tool);
    if (denial) throw new Correction(`A hook denied this call: ${denial.reason ?? 'it gave no reason'}`);
    const { decision, reason } = (this.record.approval = await seekApproval(this.agent, {
      id: this.request.id,
      tool,
      reason: this.reason,
      arguments: () => this.arguments,
      edit: (edit) => this.edit(tool, 'approval', edit),
    }));
    if (decision === 'denied') return { text: `This call was denied: ${reason}.`, outcome: 'unapproved' };
    const stored = tool.isReplayable ? this.results?.find(this.useOf(tool)) : undefined;
    const text = stored
      ? await this.replay(tool, stored)
      : await using(await this.runBody(tool), (result) => this.deliver(tool, result));
    return { text, outcome: 'done' };
  }

  /** Finds the tool and checks the model's arguments. The listener hears of the call even when they are wrong. */
  private async accept(): Promise<Tool> {
    const { agent, request, record } = this;
    const tool = this.tools.find(({ name }) => name === request.name);
    try {
      if (!tool)
        throw new Correction(
          `There is no tool ${request.name}. The tools are: ${this.tools.map(({ name }) => name).join(', ')}.`,
        );
      const written = request.arguments.trim() || '{}';
      const data = (record.arguments = parseArguments(written));
      const hasReason = agent.takesReason(tool) && 'reason' in data;
      if (hasReason) this.reason = data.reason ?? null;
      const text = hasReason ? await withoutReason(written) : written;
      this.replaceArguments(await checkArguments(tool, text, agent.host.python));
      this.noteCode(tool);
      return tool;
    } finally {
      agent.host.toolChanged(record);
      await agent.host.toolReached(tool, record, this.arguments);
    }
  }

  private async edit(tool: Tool, by: 'hook' | 'approval', { edited, editedJson }: Decision): Promise<void> {
    (this.record.edits ??= []).push({ by, arguments: edited });
    this.replaceArguments(await checkArguments(tool, editedJson, this.agent.host.python));
    this.noteCode(tool);
  }

  private noteCode({ runsCode }: Tool): void {
    if (runsCode) this.record.snippet = { code: this.arguments.data.code as string, output: '' };
  }

  private replaceArguments(next: ToolArguments): void {
    for (const [, value] of this.arguments.values ?? []) drop(value);
    this.arguments = next;
  }

  private async runBody(tool: Tool): Promise<Value> {
    const { agent } = this;
    const began = agent.host.runningTime();
    for (;;) {
      if (!tool.isFree) agent.charge('tool_attempt');
      this.attempts++;
      try {
        return await tool.run(this.arguments, agent.host.python, undefined, this.stepOf(tool));
      } catch (thrown) {
        const error = asKediError(thrown);
        if (error.type === 'RunBudgetExceeded') throw error;
        if (thrown instanceof Correction) {
          await this.fireFailure(tool, new KediError('ValueError', thrown.message), agent.host.runningTime() - began);
          throw thrown;
        }
        const retryOn = tool.retryOn?.length ? tool.retryOn : ['Exception'];
        if (this.attempts <= (tool.retries ?? 0) && error.isAny(retryOn)) {
          dropException(error);
          continue;
        }
        const isFatal = this.isDoomed || !error.isAny(CORRECTABLE);
        if (error.isAny(['Exception']) && !INTERRUPTIONS.includes(error.type))
          this.keep(tool, { text: error.message, error: error.type, ...(isFatal && { isFatal }) });
        return this.fail(tool, error, isFatal, agent.host.runningTime() - began);
      }
    }
  }

  /** In the place of the body. The budget and the hooks see what they saw then, as far as text can show it. */
  private async replay(tool: Tool, result: ToolResult): Promise<string> {
    const { text, isJson, error, isFatal = false, attempts = 1 } = result;
    this.record.source = 'replayed';
    for (; this.attempts < Math.min(attempts, 1 + (tool.retries ?? 0)); this.attempts++)
      this.agent.charge('tool_attempt');
    this.keep(tool, result);
    if (error !== undefined) return this.fail(tool, new KediError(error, text), isFatal, 0);
    const data = isJson ? (parseJson(text) as Json | undefined) : undefined;
    return this.deliver(tool, text, data === undefined ? text : data, isJson);
  }

  private useOf({ name, origin }: Tool): ToolUse {
    return { index: this.index, tool: name, arguments: this.arguments.data, isMcp: origin === 'mcp' };
  }

  private stepOf(tool: Tool): ToolStep {
    const useFor = (fact: string): ToolUse => ({ ...this.useOf(tool), arguments: {}, fact });
    return {
      record: this.record,
      python: this.agent.host.python,
      recall: (fact) => this.results?.find(useFor(fact))?.text,
      remember: (fact, text) => this.results?.keep(useFor(fact), { text }),
      finders: this.finders,
      printed: (text) => {
        const { record } = this;
        const output = this.shown(text);
        if (!record.snippet || record.snippet.output === output) return;
        record.snippet = { ...record.snippet, output };
        this.agent.host.toolChanged(record);
      },
      call: (nested, given) => this.callNested(nested, given),
    };
  }

  private callNested(tool: Tool, given: string): Promise<ToolOutcome> {
    const { round, request } = this;
    const index = round.nextIndex++;
    const nested = { id: `${request.id}.${index}`, name: tool.name, arguments: given };
    return new ToolCall(round, nested, [tool], index, request.id).run().catch((error: unknown) => {
      this.isDoomed = true;
      throw error;
    });
  }

  private keep(tool: Tool, result: ToolResult): void {
    const { attempts } = this;
    if (tool.isReplayable) this.results?.keep(this.useOf(tool), { ...result, ...(attempts > 1 && { attempts }) });
  }

  private async fireFailure(tool: Tool, error: KediError, durationMs: number): Promise<void> {
    const natives = { duration_seconds: new Float(durationMs / 1000), error: error.exception ?? null };
    await this.fire('post_tool_use_failure', tool, { data: failureData(error), natives });
  }

  private async fail(tool: Tool, error: KediError, isFatal: boolean, durationMs: number): Promise<never> {
    await this.fireFailure(tool, error, durationMs);
    if (isFatal) throw error;
    this.record.raised = true;
    dropException(error);
    throw new Correction(`${error.type}: ${error.message.slice(0, SHOWN_ERROR_CHARS)}`);
  }

  /** Hooks are shown `replayed` for a result that is only its text. */
  private async deliver(tool: Tool, value: Value, replayed?: Json, isJson = false): Promise<string> {
    const shown = (name: string, data = {}): Fields =>
      replayed === undefined ? { data, natives: { [name]: value } } : { data: { ...data, [name]: replayed } };
    // A text is kept at once, so that a hook which fails does not cost it. A hook may still change any other value.
    if (typeof value === 'string' && replayed === undefined) this.keep(tool, { text: value });
    let failure_stage = 'post_hook';
    try {
      await this.fire('post_tool_use', tool, shown('result'));
      failure_stage = 'delivery';
      const delivery: Delivery =
        replayed === undefined
          ? await deliveryOf(tool, value, this.agent.host.python)
          : { text: value as string, form: isJson ? 'json' : 'text' };
      if (typeof value !== 'string')
        this.keep(tool, { text: delivery.text, ...(delivery.form === 'json' && { isJson: true }) });
      return tool.admit ? await tool.admit(delivery, this.stepOf(tool)) : delivery.text;
    } catch (error) {
      const data = { ...failureData(asKediError(error)), tool_call: { attempt: this.attempts, failure_stage } };
      await this.fire('post_tool_result_failure', tool, shown('output', data));
      throw error;
    }
  }

  /** Runs the agent's hooks for an event, then those of the tool's owner. Gives the denial that ends them. */
  private async fire(event: HookEvent, tool: Tool, own?: Partial<Fields>): Promise<Decision | undefined> {
    const { agent } = this;
    const run = (hooks: readonly Hook[] = []): Promise<Decision | undefined> =>
      agent.fire(
        event,
        hooks,
        () => toolFields(this.request.id, tool, this.arguments, own),
        (decision) => this.edit(tool, 'hook', decision),
      );
    return (await run(agent.plan.hooks)) ?? run(tool.hooks?.(this.arguments.data));
  }
}
