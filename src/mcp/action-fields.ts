/** The tool's actions, and the fields that each one reads. */
import { launchSchema } from '../launch/schema';

const PAGE = ['start', 'count'];
const FRAME = ['threadId', 'frame'];
const STOPS = ['stopOnEntry', 'breakpoints', 'functions', 'filters'];
const START = [...STOPS, 'configuration', 'workspace', 'type', 'adapterOptions', 'port'];
const LAUNCH = [...new Set([...Object.keys(launchSchema.shape), ...START])];

const FIELDS = {
  launch: LAUNCH,
  attach: [...START, 'program', 'cwd', 'env', 'python'],
  set_breakpoints: ['breakpoints'],
  set_function_breakpoints: ['functions'],
  set_data_breakpoints: ['watch', 'ref', 'scope', ...FRAME],
  set_exception_breakpoints: ['filters'],
  continue: ['threadId'],
  next: ['threadId'],
  step_in: ['threadId'],
  step_out: ['threadId'],
  step_back: ['threadId'],
  pause: ['threadId'],
  threads: PAGE,
  stack_trace: ['threadId', ...PAGE],
  scopes: [...FRAME, ...PAGE],
  variables: ['ref', 'scope', 'expression', ...FRAME, ...PAGE],
  evaluate: ['expression', ...FRAME, ...PAGE],
  set_variable: ['name', 'value', 'ref', 'scope', ...FRAME],
  source: ['path', 'line', ...FRAME, ...PAGE],
  loaded_sources: PAGE,
  modules: PAGE,
  completions: ['expression', ...FRAME, ...PAGE],
  model_calls: ['callId', ...PAGE],
  output: ['start'],
  status: [],
  sessions: PAGE,
  restart: [...STOPS, 'reuseAnswers'],
  terminate: ['kill'],
  custom_request: ['command', 'arguments', 'threadId', 'start'],
} satisfies Record<string, string[]>;

export type ActionName = keyof typeof FIELDS;
export const ACTIONS = Object.keys(FIELDS) as [ActionName, ...ActionName[]];

export const fieldsOf = (action: ActionName): string[] => ['session', 'timeoutMs', ...FIELDS[action]];
