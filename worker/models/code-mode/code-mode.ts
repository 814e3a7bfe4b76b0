/** In code mode the model sees three tools of ours, and reaches the program's from Python in a sandbox. */
import { KediError } from '../../errors';
import type { Sandbox } from '../../python/sandbox';
import { builtinTool } from '../agent/builtin-tool';
import type { Tool, ToolStep } from '../agent/tool';
import { Catalog, type ResultSchema } from './catalog';
import { Execution, type ExecutionHost } from './execution';
import type { CodeModeSettings } from './settings';

const GUIDANCE = `The application's tools are called from Python. Find their names with search_tools, read their schemas with get_tool_schema, and then call them in execute_code.
There each is an async function with keyword arguments only: rows = await list_rows(table="a"). Results are plain JSON data. Filter and sum them in the code, and end with an expression for the little that you need to see.
The sandbox runs a subset of Python: literals, slices, f-strings, if, for, while, comprehensions, small functions and asyncio.gather. It has no generators, files, network, clock or packages.
Variables last between snippets, also after an error, so use them and do not repeat a call that has already run.`;

export interface CodeModeHost extends Pick<ExecutionHost, 'spend'> {
  /** Those on offer now. */
  tools(): Tool[];
  sandbox: Sandbox;
  resultSchema: ResultSchema;
  asksForReasons: boolean;
}

export interface CodeMode {
  /** What the model is offered. */
  tools(): Tool[];
  guidance: string;
  close(): void;
}

/** Tools that steer the run, such as those of skills and capabilities, stay with the model. */
const isOfApplication = (tool: Tool): boolean => tool.isReplayable === true;

export async function openCodeMode(settings: CodeModeSettings, host: CodeModeHost): Promise<CodeMode> {
  const catalog = new Catalog(() => host.tools().filter(isOfApplication), settings, host.asksForReasons);
  const { preload_tools: preloaded } = settings;
  const guidance = [GUIDANCE];
  if (preloaded.length > 0) {
    const schemas = await catalog.hydrate(preloaded, host.resultSchema).catch((error: unknown) => {
      if (error instanceof KediError) error.message = `> codemode: cannot preload its tools: ${error.message}`;
      throw error;
    });
    guidance.push(`These can be called at once, without search_tools or get_tool_schema: ${schemas}`);
  }
  await host.sandbox.start();
  const controls = controlsOf({ ...host, settings, catalog, hidden: new Set() });
  return {
    tools: () => [...controls, ...host.tools().filter((tool) => !isOfApplication(tool))],
    guidance: guidance.join('\n'),
    close: () => host.sandbox.close(),
  };
}

function controlsOf(host: ExecutionHost & CodeModeHost): Tool[] {
  const { catalog, sandbox, settings } = host;
  const search = builtinTool(
    'search_tools',
    'Lists the names of the tools that code can call. With a query, only names that hold one of its words.',
    {
      query: { type: 'string', default: '' },
      limit: { type: 'integer', default: settings.default_search_limit },
      cursor: { type: 'string', default: '', description: 'The next_cursor of the page before.' },
    },
    ({ query, limit, cursor }) => catalog.search(query as string, limit as number, cursor as string),
  );
  const describe = builtinTool(
    'get_tool_schema',
    'Gives the schemas of tools, by their exact names. Only after that can code call them.',
    { tool_names: { type: 'array', items: { type: 'string' } } },
    ({ tool_names }) => catalog.hydrate(tool_names as string[], host.resultSchema),
  );
  const execute = builtinTool(
    'execute_code',
    'Runs Python in the sandbox. Gives what it printed, and the value of its last expression or its error.',
    {
      code: { type: 'string' },
      restart: { type: 'boolean', default: false, description: 'Forget all variables first.' },
    },
    ({ code, restart }, step) => {
      if (restart) sandbox.close();
      return new Execution(host, step as ToolStep).run(code as string);
    },
  );
  return [search, describe, { ...execute, runsCode: true }].map((tool) => ({ ...tool, isFree: true }));
}
