/** One snippet of code mode, and the calls of tools that it makes. */
import { parseJson } from '../../../base/json';
import { KediError } from '../../errors';
import type { Ending, Sandbox, SandboxFunction } from '../../python/sandbox';
import { hiddenValues, valueFinder } from '../agent/hidden-parts';
import { Correction, type Delivery, type Tool, type ToolStep } from '../agent/tool';
import type { Catalog } from './catalog';
import type { CodeModeSettings } from './settings';

/** Code that goes on calling this far past its limit is catching the refusals, and is ended. */
const REFUSED_CALLS = 10_000;

export interface ExecutionHost {
  settings: CodeModeSettings;
  catalog: Catalog;
  sandbox: Sandbox;
  /** The values that names hid in the results which snippets have had. Their variables outlive them. */
  hidden: Set<string>;
  /** Before each call of a tool. It may throw, to fail the model call. */
  spend(): void;
}

export class Execution {
  private calls = 0;
  private resultBytes = 0;
  /** What the code has been told of the calls that failed. */
  private readonly failures = new Set<string>();
  /** The lane has one Python thread, so its tools take turns. None runs after one has failed the model call. */
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly host: ExecutionHost,
    private readonly step: ToolStep,
  ) {}

  /** A mistake in the code is a result. A limit, or a tool's failure that the code did not catch, is a `Correction`. */
  async run(code: string): Promise<string> {
    const { catalog, sandbox, settings } = this.host;
    const chars = [...code].length;
    if (chars > settings.max_code_chars)
      throw new Correction(`The code has ${chars} characters, and max_code_chars is ${settings.max_code_chars}.`);
    const functions = Object.fromEntries(
      [...catalog.hydrated].map(([callable, name]) => [callable, this.caller(name)]),
    );
    this.step.finders.push(valueFinder(this.host.hidden));
    const ending = await sandbox.run({ code, functions, printed: this.step.printed });
    const { output } = ending;
    const isLost = 'error' in ending && ending.isLost;
    if (this.calls > settings.max_nested_calls)
      throw new Correction(this.report({ output, error: this.tooMany, isLost }));
    if ('result' in ending) return `{"output":${JSON.stringify(output)},"result":${ending.result}}`;
    if (isLost || this.failures.has(ending.error)) throw new Correction(this.report(ending));
    return this.report(ending);
  }

  private get tooMany(): string {
    return `One snippet may call tools ${this.host.settings.max_nested_calls} times (max_nested_calls). Later calls did not run.`;
  }

  private report({ output, error, line, isLost }: Extract<Ending, { error: string }>): string {
    const [, unknown = ''] = /^NameError: name '(.*)' is not defined/.exec(error) ?? [];
    const hint = this.host.catalog.hasCallable(unknown) ? 'Call get_tool_schema for this tool first.' : undefined;
    return JSON.stringify({ output, error, line, note: isLost ? 'The variables are gone.' : hint });
  }

  private caller(name: string): SandboxFunction {
    return async (given) => {
      const excess = ++this.calls - this.host.settings.max_nested_calls;
      if (excess > REFUSED_CALLS) throw new Correction(this.report({ output: '', error: this.tooMany, isLost: true }));
      if (excess > 0) return { error: this.tooMany };
      const turn = this.last.then(() => this.call(name, given));
      this.last = turn;
      return turn;
    };
  }

  private async call(name: string, given: string): ReturnType<SandboxFunction> {
    const tool = this.host.catalog.named(name) as Tool;
    this.host.spend();
    let json = '';
    const admit = (delivery: Delivery): Promise<string> => {
      json = this.admitted(tool, delivery);
      for (const value of hiddenValues(json)) this.host.hidden.add(value);
      return Promise.resolve(delivery.text);
    };
    const { text, outcome } = await this.step.call({ ...tool, admit }, given);
    if (outcome === 'done') return { json };
    const error = `${name}: ${text}`;
    this.failures.add(`RuntimeError: ${error}`);
    return { error };
  }

  /** The body has run, so a result that is too large ends the model call: a correction would only run it again. */
  private admitted({ name, origin }: Tool, { text, form }: Delivery): string {
    const { max_tool_result_bytes: each, max_total_tool_result_bytes: total } = this.host.settings;
    // An MCP server sends data as text.
    const isJson = form === 'json' || (origin === 'mcp' && /^\s*[[{]/.test(text) && parseJson(text) !== undefined);
    const json = isJson ? text : JSON.stringify(text);
    const bytes = Buffer.byteLength(json);
    this.resultBytes += bytes;
    const refuse = (problem: string): never => {
      throw new KediError('ToolOutputTooLargeError', `the result of ${name} ${problem} of > codemode:`);
    };
    if (bytes > each) refuse(`is ${bytes} bytes, over the max_tool_result_bytes (${each})`);
    if (this.resultBytes > total)
      refuse(`brings one snippet to ${this.resultBytes} bytes, over the max_total_tool_result_bytes (${total})`);
    return json;
  }
}
