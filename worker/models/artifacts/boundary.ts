/** Stands between the tools of one model call and its model. What it needs to store a result is loaded only then. */
import { KediError } from '../../errors';
import type { Delivery, Tool, ToolStep } from '../agent/tool';
import type { Access } from './access';
import type { OpenSandbox } from './code';
import { type ArtifactPolicy, DEFAULT_POLICY, MOST_INLINE_BYTES } from './policy';
import type { Blank } from './reading';
import type { ArtifactSession } from './session';

/** These give instructions, which the model must have at once. */
const INSTRUCTING_TOOLS = ['load_capability', 'search_tools', 'get_tool_schema'];
const MENTION = /tool_call_result_\d|artifact/i;

export interface BoundaryHost {
  /** Its `artifacts` are absent until something is stored. */
  owner: { artifacts?: ArtifactSession };
  blank: Blank;
  openSandbox: OpenSandbox;
  runningTime: () => number;
}

export class ArtifactBoundary {
  private readonly policy: ArtifactPolicy;
  /** Empty until the model can know of an artifact, so that all other requests are those of a run without artifacts. */
  private tools: Tool[] = [];
  private opening?: Promise<(step: ToolStep) => Access>;

  constructor(
    policy: Partial<ArtifactPolicy>,
    private readonly host: BoundaryHost,
  ) {
    this.policy = { ...DEFAULT_POLICY, ...policy };
  }

  /** What the model is offered. A tool of the program's keeps its name. */
  offer(tools: Tool[]): Tool[] {
    const ours = this.tools.filter(({ name }) => !tools.some((tool) => tool.name === name));
    return [...tools.map((tool): Tool => ({ ...tool, ...this.admission(tool) })), ...ours];
  }

  /**
   * Before the first request. Offering the tools whenever the session holds something would make a request depend on
   * how far concurrent calls have come, so the call's own words must speak of an artifact too.
   */
  async meet(words: unknown): Promise<void> {
    if (this.policy.enabled && this.host.owner.artifacts && MENTION.test(JSON.stringify(words))) await this.open();
  }

  private admission({ name }: Tool): Pick<Tool, 'encode' | 'admit'> {
    const { enabled, threshold, exclude_tools } = this.policy;
    const stores = enabled && !exclude_tools.includes(name) && !INSTRUCTING_TOOLS.includes(name);
    const least = Math.min(stores ? threshold : Infinity, MOST_INLINE_BYTES + 1);
    return {
      encode: async (value, python) => (value.type === 'bytes' ? python('base64From', value, least) : null),
      admit: async (delivery, step) => {
        const bytes = Buffer.byteLength(delivery.text);
        if (bytes < least) return delivery.text;
        if (stores) return this.store(name, delivery, step);
        const why = enabled ? 'it is kept out of artifacts' : 'artifacts are disabled';
        throw new KediError(
          'ToolOutputTooLargeError',
          `the result of ${name} is ${bytes} bytes, over the ${MOST_INLINE_BYTES} that a model may be sent, and ${why}`,
        );
      },
    };
  }

  private async store(tool: string, delivery: Delivery, step: ToolStep): Promise<string> {
    const { text, form, value } = delivery;
    const access = (await this.open())(step);
    const type =
      form === 'text'
        ? 'builtins.str'
        : value === undefined
          ? 'builtins.object'
          : await step.python('classNameOf', value);
    access.expire();
    return JSON.stringify(access.store({ text, tool, type, form }, value === undefined));
  }

  private open(): Promise<(step: ToolStep) => Access> {
    return (this.opening ??= this.load());
  }

  private async load(): Promise<(step: ToolStep) => Access> {
    const { policy, host } = this;
    const [{ ArtifactSession }, { Access }, { artifactTools }] = await Promise.all([
      import('./session'),
      import('./access'),
      import('./tools'),
    ]);
    const session = (host.owner.artifacts ??= new ArtifactSession(host.runningTime));
    const accessAt = (step: ToolStep): Access => new Access(session, policy, host.blank, step);
    this.tools = artifactTools(policy, accessAt, host.openSandbox);
    return accessAt;
  }
}
