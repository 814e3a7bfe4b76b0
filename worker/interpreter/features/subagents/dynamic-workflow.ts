/** `run_workflow`, with which a model runs its children from code of its own, in the sandbox. */
import { limits } from '../../../../base/limits';
import { hiddenValues, valueFinder } from '../../../models/agent/hidden-parts';
import { Correction, type JsonObject, type Tool, type ToolStep } from '../../../models/agent/tool';
import type { JsonSchema } from '../../../models/request';
import type { Sandbox, SandboxFunction } from '../../../python/sandbox';
import type { Lanes } from '../../core/lanes/lanes';
import type { Lane, Profile } from '../../state';
import type { Subagent } from '../agents/contributions';
import { sandboxOn } from '../agents/sandbox';
import { controlTool, FINAL_SCHEMA, listOf, problemsIn, TEXT } from './control-tool';
import type { Delegation } from './delegation';
import { MAX_RUNNING } from './task-registry';

const SECONDS = 60;
const SIGNATURE = '(*, task: str, final_schema: dict[str, Any] | None = None) -> dict[str, Any]';
const CHILD_PARAMETERS = {
  type: 'object',
  properties: { task: TEXT, final_schema: FINAL_SCHEMA },
  required: ['task'],
  additionalProperties: false,
};
const DESCRIPTION = [
  'Runs Python that gives tasks to subagents and combines their results. Its last expression is the result, and must be JSON data.',
  `Each subagent is a function: async def name${SIGNATURE}. It sees nothing but the task, so include all that it needs.`,
  'It gives a dict with run_id, subagent, task_summary and final_result. final_result fits the JSON Schema final_schema, or else the type that the subagent declares, and is None without either.',
  `Await each call, or several with asyncio.gather, of which ${MAX_RUNNING} run at once. A subagent that fails raises RuntimeError.`,
  'The code has no files, network, clock or packages, and no variables of earlier code. If it fails, send it again corrected: identical calls that succeeded are not run twice.',
  'The subagents:',
].join('\n');

/** A call of a child that has succeeded, and its envelope as JSON. */
interface Finished {
  asked: string;
  json: string;
}

/** Those of one model call, which run one at a time. */
export class DynamicWorkflows {
  /** What the workflows since the last good one have paid for. */
  private finished: Finished[] = [];
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly lanes: Lanes,
    private readonly lane: Lane,
    private readonly delegation: Delegation,
  ) {}

  /** Fails before a request is paid for, if the program's Python has no sandbox. */
  async requireSandbox(): Promise<void> {
    const sandbox = this.sandboxFor([]);
    await sandbox.start();
    sandbox.close();
  }

  /** Code can call only the subagents that it names, so it runs the hooks of just the capabilities that bring those. */
  tool(subagents: readonly Subagent[]): Tool {
    const namedIn = (code: unknown): Subagent[] => {
      const words = new Set(typeof code === 'string' ? code.split(/\W+/) : []);
      return subagents.filter(({ profile }) => words.has(profile.node.name));
    };
    const profilesOf = (some: readonly Subagent[]): Profile[] => some.map(({ profile }) => profile);
    const description = DESCRIPTION + listOf(profilesOf(subagents));
    return {
      ...controlTool<{ code: string }>('run_workflow', description, { code: TEXT }, {}, ({ code }, step) =>
        this.run(code, profilesOf(namedIn(code)), step),
      ),
      runsCode: true,
      hooks: ({ code }) => [...new Set(namedIn(code).flatMap(({ hooks }) => hooks))],
    };
  }

  private async run(code: string, children: Profile[], step?: ToolStep): Promise<JsonObject> {
    if (code.length > limits.workflowChars) refuse(`the code may have only ${limits.workflowChars} characters`);
    const { finished } = this;
    const reusable = [...finished];
    step?.finders.push((text) => valueFinder(finished.flatMap(({ json }) => hiddenValues(json)))(text));
    const functions = Object.fromEntries(children.map((each) => [each.node.name, this.functionOf(each, reusable)]));
    const sandbox = this.sandboxFor(children);
    const ending = await sandbox.run({ code, functions, printed: step?.printed }).finally(() => sandbox.close());
    const { output } = ending;
    if ('error' in ending)
      refuse(`${ending.line ? `line ${ending.line}: ` : ''}${ending.error}${output && `\nIt printed:\n${output}`}`);
    const { result } = ending;
    if (result.length > limits.workflowChars) refuse(`the result may have only ${limits.workflowChars} characters`);
    this.finished = [];
    this.delegation.forgetFailures();
    const { parseLosslessly } = await import('../../../models/exact-json');
    return { result: parseLosslessly(result) as JsonObject, ...(output && { output }) };
  }

  /** The code may catch a child's failure. Whatever keeps a child from starting ends the workflow. */
  private functionOf(profile: Profile, reusable: Finished[]): SandboxFunction {
    const { delegation } = this;
    const start = async (given: string): Promise<() => ReturnType<SandboxFunction>> => {
      const { name } = profile.node;
      const problems = await problemsIn(CHILD_PARAMETERS, given);
      if (problems.length > 0) refuse(`the arguments of ${name}() are wrong: ${problems.join('; ')}`);
      const { task, final_schema = null } = JSON.parse(given) as { task: string; final_schema?: JsonSchema | null };
      const asked = JSON.stringify([name, task, final_schema]);
      const at = reusable.findIndex((each) => each.asked === asked);
      const [reused] = at < 0 ? [] : reusable.splice(at, 1);
      if (reused) return () => Promise.resolve({ json: reused.json });
      const run = await delegation.begin(profile, task, final_schema);
      return async () => {
        const outcome = await delegation.finish(run);
        if ('error' in outcome) return outcome;
        const { stringifyExactly } = await import('../../../models/exact-json');
        const json = stringifyExactly(outcome.result);
        this.finished.push({ asked, json });
        return { json };
      };
    };
    return async (given) => this.inTurn(await this.inTurn(() => start(given)));
  }

  /**
   * The lane does one thing at a time. Calls that the code awaits together all queue to start before any queues to be
   * waited for, so they overlap, and their run ids follow the code's order.
   */
  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(work);
    this.last = result.catch(() => undefined);
    return result;
  }

  private sandboxFor(children: Profile[]): Sandbox {
    const stubs = ['from typing import Any', ...children.map(({ node }) => `async def ${node.name}${SIGNATURE}: ...`)];
    const options = { seconds: SECONDS, printBytes: limits.workflowChars, stubs: stubs.join('\n') };
    return sandboxOn(this.lanes, this.lane, options);
  }
}

/** The model is told, and may correct its code. */
function refuse(message: string): never {
  throw new Correction(message);
}
