import { asKediError, type KediError } from '../../errors';
import type { ToolCallRecord } from '../../protocol/calls';
import { Float, PyObject, type Value } from '../../python/values';
import type { Json, ToolRequest } from '../request';
import type { Agent } from './agent';
import { type Applicant, approve } from './approvals';
import { callHandler, type Decision, type Fields, type HookEvent } from './handlers';
import type { JsonObject, Tool, ToolArguments, ToolResult } from './tool';

const CORRECTABLE = ['ValueError', 'LookupError', 'OSError'];
const SHOWN_ERROR_CHARS = 600;

export interface ToolOutcome {
  /** What the model is told. */
  text: string;
  /** `failed` uses up one of the model's corrections; a policy's denial does not. */
  outcome: 'done' | 'failed' | 'unapproved';
}

/** Ends a tool call with something for the model to put right. */
class Correction extends Error {}

/** One call of a tool: validation, hooks, approval, the body, and the hooks after it. */
export class ToolCall {
  private readonly record: ToolCallRecord;
  private arguments: ToolArguments = { text: '', data: {} };
  private reason: Json = null;
  private attempts = 0;

  constructor(
    private readonly agent: Agent,
    private readonly request: ToolRequest,
    private readonly tools: Tool[],
  ) {
    const { id, name } = request;
    this.record = { id, name, arguments: request.arguments, startedMs: agent.host.now() };
  }

  /** Rejects with an error that fails the whole model call. */
  async run(): Promise<ToolOutcome> {
    const { record } = this;
    const { host } = this.agent;
    const began = host.runningTime();
    try {
      const ended = await this.pass();
      record[ended.outcome === 'done' ? 'result' : 'error'] = ended.text;
      return ended;
    } catch (thrown) {
      const error = asKediError(thrown);
      record.error = thrown instanceof Correction ? thrown.message : `${error.type}: ${error.message}`;
      if (thrown instanceof Correction) return { text: thrown.message, outcome: 'failed' };
      throw error;
    } finally {
      record.durationMs = host.runningTime() - began;
      host.toolChanged(record);
    }
  }

  private async pass(): Promise<ToolOutcome> {
    const { agent, record } = this;
    const tool = await this.accept();
    const denial = await agent.fire(
      'pre_tool_use',
      tool,
      () => this.fields(tool),
      (decision) => this.edit(tool, 'hook', decision),
    );
    if (denial) throw new Correction(`A hook denied this call: ${denial.reason ?? 'it gave no reason'}`);

    const policies = [...agent.plan.policies(tool)];
    if (tool.policy) policies.splice(-1, 1, tool.policy);
    const { lacksPolicy, ...approval } = await approve(this.applicant(tool), policies);
    record.approval = approval;
    if (lacksPolicy) {
      agent.host.note(
        `The tool ${tool.name} was denied, because ${approval.reason}. To let it run, put "> approval: allow" (or a handler) before the prompt.`,
      );
    }
    if (approval.decision === 'denied')
      return { text: `This call was denied: ${approval.reason}.`, outcome: 'unapproved' };
    const text = await this.deliver(tool, await this.runBody(tool));
    if (Buffer.byteLength(text) >= (tool.artifactBytes ?? Infinity)) {
      agent.host.note(
        `A result of the tool ${tool.name} reached the artifact threshold of ${tool.artifactBytes} bytes. It was sent whole, where Kedi would store it and send a preview.`,
      );
    }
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
      let text = request.arguments.trim() || '{}';
      const data = (record.arguments = parseArguments(text));
      if (agent.takesReason(tool) && 'reason' in data) {
        // Written again with every digit of its numbers, which JSON.parse would round.
        const { parse, stringify } = await import('lossless-json');
        const exact = parse(text, null, { onDuplicateKey: ({ newValue }) => newValue }) as object;
        [this.reason, text] = [data.reason, stringify({ ...exact, reason: undefined }) ?? '{}'];
      }
      await this.adopt(tool, text);
      return tool;
    } finally {
      agent.host.toolChanged(record);
      await agent.host.toolReached(tool, record, this.arguments);
    }
  }

  private async adopt(tool: Tool, text: string): Promise<void> {
    const data = parseArguments(text);
    const checked = await tool.check(text, this.agent.host.python);
    if ('problems' in checked) throw new Correction(`The arguments are wrong: ${checked.problems.join('; ')}`);
    this.arguments = { text, data, values: checked.values };
  }

  private edit(tool: Tool, by: 'hook' | 'approval', { edited, editedJson }: Decision): Promise<void> {
    (this.record.edits ??= []).push({ by, arguments: edited });
    return this.adopt(tool, editedJson);
  }

  private applicant(tool: Tool): Applicant {
    const { agent } = this;
    const current = (): ToolArguments => this.arguments;
    return {
      tool,
      get arguments() {
        return current();
      },
      edit: (decision) => this.edit(tool, 'approval', decision),
      askPerson: (risk) => agent.host.askPerson({ tool: tool.name, risk, arguments: current().data }),
      ask: ({ handler }, risk) => {
        const { adapter_shortname } = agent.plan.identity;
        const request = {
          risk,
          adapter_shortname,
          reason: this.reason,
          tool_reason_enabled: agent.plan.asksForReasons,
        };
        return callHandler(agent.host.python, handler, 'ApprovalDecision', this.fields(tool, request));
      },
    };
  }

  private async runBody(tool: Tool): Promise<ToolResult> {
    const { agent } = this;
    const began = agent.host.runningTime();
    for (;;) {
      agent.charge('tool_attempt');
      this.attempts++;
      try {
        return await tool.run(this.arguments, agent.host.python);
      } catch (thrown) {
        const error = asKediError(thrown);
        if (error.type === 'RunBudgetExceeded') throw error;
        const retryOn = tool.retryOn?.length ? tool.retryOn : ['Exception'];
        if (this.attempts <= (tool.retries ?? 0) && error.isAny(retryOn)) continue;
        const duration_seconds = new Float((agent.host.runningTime() - began) / 1000);
        await this.tell('post_tool_use_failure', tool, failureFields(error), {
          duration_seconds,
          error: error.exception ?? null,
        });
        if (!error.isAny(CORRECTABLE)) throw error;
        throw new Correction(`${error.type}: ${error.message.slice(0, SHOWN_ERROR_CHARS)}`);
      }
    }
  }

  private async deliver(tool: Tool, { value, text }: ToolResult): Promise<string> {
    const { python } = this.agent.host;
    let failure_stage = 'post_hook';
    try {
      await this.tell('post_tool_use', tool, {}, { result: value });
      failure_stage = 'delivery';
      if (text !== undefined || typeof value === 'string') return text ?? (value as string);
      return await python(value instanceof PyObject && value.type === 'str' ? 'textForm' : 'toJson', value);
    } catch (error) {
      const data = { ...failureFields(asKediError(error)), tool_call: { attempt: this.attempts, failure_stage } };
      await this.tell('post_tool_result_failure', tool, data, { output: value });
      throw error;
    }
  }

  private async tell(event: HookEvent, tool: Tool, data: JsonObject, natives: Record<string, Value>): Promise<void> {
    await this.agent.fire(event, tool, () => this.fields(tool, data, natives));
  }

  private fields(
    { name, origin, description, risk }: Tool,
    data: JsonObject = {},
    natives: Fields['natives'] = {},
  ): Fields {
    const { values } = this.arguments;
    return {
      data: {
        tool_call_id: this.request.id,
        tool_name: name,
        native_tool_name: name,
        origin: origin === 'mcp' ? 'mcp' : 'kedi',
        description,
        arguments: this.arguments.data,
        metadata: { risk },
        ...data,
      },
      natives: values ? { ...natives, arguments: values } : natives,
    };
  }
}

function failureFields({ type, message }: KediError): JsonObject {
  return { error_type: type, error_message: message, interrupted: false };
}

function parseArguments(text: string): JsonObject {
  try {
    const data: unknown = JSON.parse(text);
    if (typeof data === 'object' && data !== null && !Array.isArray(data)) return data as JsonObject;
  } catch {
    // Refused below, like any other value that is not an object.
  }
  throw new Correction('The arguments must be a JSON object.');
}
