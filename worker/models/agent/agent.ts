/** What stands around a call's requests: its tools, hooks, policies and budgets. */
import { KediError } from '../../errors';
import type { ToolCallRecord } from '../../protocol/calls';
import type { ApprovalRequest } from '../../protocol/messages';
import { type Attachment, factsOf } from '../media';
import type { ToolDefinition } from '../request';
import type { Decision, Fields } from './handlers';
import type { AskPython, Hook, HookEvent, JsonObject, Policy, Tool, ToolArguments } from './tool';

const REASON_PARAMETER = { type: 'string', description: 'Why this call is needed, for whoever approves it.' };

export type Dimension = 'request' | 'tool_attempt';
export type Amounts = Partial<Record<Dimension, number>>;

/** One level of the running nesting: what it has spent, and the limits that stood there at the call's statement. */
export interface Budget {
  spent: Amounts;
  limits?: Amounts;
}

export interface AgentPlan {
  /** Those on offer now. Using one may add others. */
  tools(): Tool[];
  /** In the order in which they run. */
  hooks: readonly Hook[];
  /** Outermost first, and never empty. Undefined stands for an agent that has none. */
  policies: readonly (Policy | undefined)[];
  budgets: readonly Budget[];
  asksForReasons: boolean;
  /** The fields that every hook event has. */
  identity: JsonObject & { adapter_shortname: string };
}

export interface AgentHost {
  python: AskPython;
  /** Runs a hook, so that the model calls that it makes fire none. */
  callHook(hook: Hook, fields: Fields): Promise<Decision>;
  /** The model has asked for a tool. The call waits for the promise. */
  toolReached(tool: Tool | undefined, record: ToolCallRecord, given?: ToolArguments): Promise<void> | undefined;
  toolChanged(record: ToolCallRecord): void;
  /** Whether a person allows a call that no policy decides. Undefined when nobody is there to ask. */
  askPerson(call: ApprovalRequest): Promise<boolean | undefined>;
  /** Makes a request with a signal that aborts with the given one, and when the run is interrupted. */
  interruptibly<Result>(
    signal: AbortSignal | undefined,
    send: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result>;
  /** Tells the user something, once. */
  note(text: string): void;
  /** Milliseconds since the run began, and a clock that leaves out the time spent stopped. */
  now(): number;
  runningTime(): number;
}

function hasRoomForReason({ risk, parameters }: Tool): boolean {
  return risk !== 'read_only' && !Object.hasOwn((parameters.properties ?? {}) as object, 'reason');
}

/** The tool as the model is told of it. */
export function definitionOf(tool: Tool, asksForReasons: boolean): ToolDefinition {
  const { name, description, parameters } = tool;
  if (!asksForReasons || !hasRoomForReason(tool)) return { name, description, parameters };
  const properties = { ...(parameters.properties as JsonObject), reason: REASON_PARAMETER };
  return { name, description, parameters: { ...parameters, properties } };
}

let sequence = 0;

export class Agent {
  /** By tool: how many of its calls have failed in a row. */
  readonly failures = new Map<string, number>();

  constructor(
    readonly plan: AgentPlan,
    readonly host: AgentHost,
  ) {}

  get definitions(): ToolDefinition[] {
    return this.plan.tools().map((tool) => definitionOf(tool, this.plan.asksForReasons));
  }

  takesReason(tool: Tool): boolean {
    return this.plan.asksForReasons && hasRoomForReason(tool);
  }

  /** Charges one operation to every budget, outermost first, or to none if one of them has no room. */
  charge(dimension: Dimension): void {
    const { budgets } = this.plan;
    for (const [depth, { spent, limits }] of budgets.entries()) {
      const [limit = Infinity, consumed = 0] = [limits?.[dimension], spent[dimension]];
      if (consumed < limit) continue;
      const error = new KediError('RunBudgetExceeded', `the budget's ${dimension}_limit of ${limit} is used up`);
      error.attributes = { dimension, limit, consumed, scope_depth: depth };
      throw error;
    }
    for (const { spent } of budgets) spent[dimension] = (spent[dimension] ?? 0) + 1;
  }

  /** Gives the prompt as the hooks leave it. */
  async submit(prompt: string, attached: Attachment[]): Promise<string> {
    let content = prompt;
    const edit = ({ edited }: Decision): void => void (content = edited as string);
    const denial = await this.fire(
      'user_prompt_submit',
      this.plan.hooks,
      () => ({ data: { content, media: attached.map(factsOf) } }),
      edit,
    );
    if (denial)
      throw new KediError('HookDeniedError', `a hook denied the prompt: ${denial.reason ?? 'it gave no reason'}`);
    return content;
  }

  /** Runs the handlers of an event one by one, each after the edit before it, and gives the denial that ends them. */
  async fire(
    event: HookEvent,
    hooks: readonly Hook[],
    fields: () => Fields,
    edit: (decision: Decision) => void | Promise<void>,
  ): Promise<Decision | undefined> {
    for (const hook of hooks) {
      if (hook.event !== event) continue;
      const { data, natives } = fields();
      const decision = await this.host.callHook(hook, {
        data: { ...this.plan.identity, event, sequence: ++sequence, ...data },
        natives,
      });
      if (decision.action === 'deny') return decision;
      if (decision.action === 'edit') await edit(decision);
    }
    return undefined;
  }
}
