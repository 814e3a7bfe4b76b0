/** The tool's actions. One that is added here is also in the input's schema. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { launchSchema } from '../../launch/schema';
import type { Run } from '../sessions';
import { adapters } from './adapters';
import { artifacts } from './artifacts';
import { setData, setInstructions, setting } from './breakpoints';
import { execute, setVariable } from './changes';
import { compare } from './compare';
import { loadedSources, modules, output, sessions, source, stackTrace, threads } from './listings';
import { modelCalls } from './model-calls';
import { disassemble, showMemory, writeMemory } from './native';
import { showHistory, showWhy } from './provenance';
import { recovering } from './recovery';
import { customRequest, goTo, moving, pause, restart, start, terminate, waitAndReport } from './running';
import { costs, sample, SAMPLE_WAIT_MS, takeSample } from './samples';
import { saveTrace } from './save-trace';
import { showTable } from './tables';
import { complete, scopes, showValue, variables } from './values';

export interface Action {
  /** Those that it reads, besides `session` and `timeoutMs`. */
  fields: string[];
  /** Without this capability, or for `kedi` under another adapter than ours, the action is refused. */
  needs?: keyof Dap.Capabilities | 'kedi';
  /** It waits for the program, and reports a deadline itself. */
  waits?: true;
  /** In place of the usual default. */
  timeoutMs?: number;
  run: Run;
}

const PAGE = ['start', 'count'];
const FRAME = ['threadId', 'frame'];
const STOPS = ['stopOnEntry', 'breakpoints', 'functions', 'filters'];
const START = [...STOPS, 'configuration', 'workspace', 'type', 'adapterOptions', 'port'];

export const ACTIONS: Record<string, Action> = {
  launch: { fields: [...new Set([...Object.keys(launchSchema.shape), ...START])], waits: true, run: start },
  attach: { fields: [...START, 'pid', 'program', 'cwd', 'env', 'python'], waits: true, run: start },
  set_breakpoints: { fields: ['breakpoints'], run: setting('breakpoints') },
  set_function_breakpoints: { fields: ['functions'], needs: 'supportsFunctionBreakpoints', run: setting('functions') },
  set_data_breakpoints: { fields: ['watch', 'ref', 'scope', ...FRAME], needs: 'supportsDataBreakpoints', run: setData },
  set_exception_breakpoints: { fields: ['filters'], needs: 'exceptionBreakpointFilters', run: setting('filters') },
  set_instruction_breakpoints: {
    fields: ['addresses', ...FRAME],
    needs: 'supportsInstructionBreakpoints',
    run: setInstructions,
  },
  continue: { fields: ['threadId'], waits: true, run: moving('continue') },
  next: { fields: ['threadId'], waits: true, run: moving('next') },
  step_in: { fields: ['threadId'], waits: true, run: moving('stepIn') },
  step_out: { fields: ['threadId'], waits: true, run: moving('stepOut') },
  step_back: { fields: ['threadId'], waits: true, needs: 'supportsStepBack', run: moving('stepBack') },
  reverse_continue: { fields: ['threadId'], waits: true, needs: 'supportsStepBack', run: moving('reverseContinue') },
  go_to: { fields: ['callId', 'moment', 'edge', 'threadId'], waits: true, needs: 'kedi', run: goTo },
  retry: { fields: ['threadId'], waits: true, needs: 'kedi', run: recovering('retry') },
  skip: { fields: ['value', 'threadId'], waits: true, needs: 'kedi', run: recovering('skip') },
  pause: { fields: ['threadId'], waits: true, run: pause },
  threads: { fields: PAGE, run: threads },
  stack_trace: { fields: ['threadId', ...PAGE], run: stackTrace },
  scopes: { fields: [...FRAME, ...PAGE], run: scopes },
  variables: { fields: ['ref', 'scope', 'expression', ...FRAME, ...PAGE], run: variables },
  evaluate: { fields: ['expression', ...FRAME, ...PAGE], run: showValue },
  table: {
    fields: ['expression', 'ref', 'where', 'sortBy', 'descending', 'columnStart', ...FRAME, ...PAGE],
    run: showTable,
  },
  why: { fields: ['expression', 'moment', 'count', ...FRAME], needs: 'kedi', run: showWhy },
  history: { fields: ['expression', ...FRAME, ...PAGE], needs: 'kedi', run: showHistory },
  set_variable: { fields: ['name', 'value', 'ref', 'scope', ...FRAME], needs: 'supportsSetVariable', run: setVariable },
  execute: { fields: ['code', ...FRAME], waits: true, run: execute },
  disassemble: { fields: ['address', ...FRAME, ...PAGE], needs: 'supportsDisassembleRequest', run: disassemble },
  read_memory: { fields: ['address', ...FRAME, ...PAGE], needs: 'supportsReadMemoryRequest', run: showMemory },
  write_memory: { fields: ['address', 'value', ...FRAME], needs: 'supportsWriteMemoryRequest', run: writeMemory },
  source: { fields: ['path', 'line', ...FRAME, ...PAGE], run: source },
  loaded_sources: { fields: PAGE, needs: 'supportsLoadedSourcesRequest', run: loadedSources },
  modules: { fields: PAGE, needs: 'supportsModulesRequest', run: modules },
  completions: { fields: ['expression', ...FRAME, ...PAGE], needs: 'supportsCompletionsRequest', run: complete },
  model_calls: { fields: ['callId', 'query', ...PAGE], needs: 'kedi', run: modelCalls },
  artifacts: { fields: ['artifactId', 'start'], needs: 'kedi', run: artifacts },
  compare: { fields: ['path', ...PAGE], needs: 'kedi', run: compare },
  sample: {
    fields: ['callId', 'count', 'model', 'effort', 'prompt', 'instructions'],
    waits: true,
    timeoutMs: SAMPLE_WAIT_MS,
    needs: 'kedi',
    run: sample,
  },
  take_sample: { fields: ['callId', 'group'], needs: 'kedi', run: takeSample },
  costs: { fields: [], needs: 'kedi', run: costs },
  save_trace: { fields: ['path'], needs: 'kedi', run: saveTrace },
  output: { fields: ['start'], run: output },
  status: { fields: [], waits: true, run: waitAndReport },
  sessions: { fields: PAGE, run: sessions },
  adapters: { fields: [], run: adapters },
  restart: {
    fields: [...STOPS, 'reuseAnswers', 'returnHere', 'fresh', 'keep', 'threadId'],
    waits: true,
    needs: 'supportsRestartRequest',
    run: restart,
  },
  terminate: { fields: ['kill'], waits: true, run: terminate },
  custom_request: { fields: ['command', 'arguments', 'threadId', 'start'], waits: true, run: customRequest },
};
