/** Builds `> workflow:`, which is a mode, or a block with `> mode:` and `> tools:`. */
import { type FormOf, type Line, positionOf } from '../outline';
import { quote } from '../reporter';
import type { Identifier, Member, Workflow } from '../tree';
import { collect, type Context } from './context';
import { requireValue } from './directives';
import { buildNames } from './fields';

const MODES: Workflow['mode'][] = ['delegate', 'blocking', 'dynamic'];
const CONTROL_TOOLS = [
  'continue_subagent',
  'wait_subagent',
  'cancel_subagent',
  'subagent_status',
  'send_subagent_input',
];
/** They act on a background child, whose result only `wait_subagent` gives. */
const NEED_WAIT = ['cancel_subagent', 'subagent_status'];

type Part = Identifier & { source: Line; form: FormOf<'setting'> };

export function buildWorkflow(context: Context, line: Line, form: FormOf<'setting'>): Member | undefined {
  const start = { kind: 'workflow', ...positionOf(line) } as const;
  if (form.value || form.colon) {
    const mode = buildMode(context, line, form);
    return mode && { ...start, mode };
  }
  const parts = collect(context.block(line), (child) => partOf(context, child));
  context.distinct(parts, 'directive');
  const [modePart, toolsPart] = ['mode', 'tools'].map((word) => parts.find(({ name }) => name === word));
  const mode = modePart ? buildMode(context, modePart.source, modePart.form) : 'delegate';
  if (!toolsPart) return mode && { ...start, mode };
  if (mode && mode !== 'delegate') {
    const hint = "Remove '> tools:', or write '> mode: delegate'.";
    return context.refuse(toolsPart, `A ${mode} workflow has no control tools to choose from.`, hint);
  }
  const tools = buildTools(context, toolsPart);
  return mode && { ...start, mode, ...(tools && { tools }) };
}

function partOf(context: Context, source: Line): Part | undefined {
  const { word: name, form } = source;
  if (form.kind === 'setting' && (name === 'mode' || name === 'tools'))
    return { name, ...positionOf(source), source, form };
  return context.misplaced(source, "This line cannot stand in '> workflow:'.", "It holds '> mode:' and '> tools:'.");
}

function buildMode(context: Context, line: Line, form: FormOf<'setting'>): Workflow['mode'] | undefined {
  const value = requireValue(context, line, form);
  const named = value && context.name(value, line);
  return named && known(context, named, MODES, 'workflow mode');
}

/** Undefined stands for all of them. */
function buildTools(context: Context, { source, form }: Part): Workflow['tools'] {
  const names = buildNames(context, source, form.value && [form.value]);
  if (names.length === 1 && names[0]?.name === 'all') return undefined;
  context.distinct(names, 'tool');
  const tools = names.flatMap((named) => known(context, named, CONTROL_TOOLS, 'control tool') ?? []);
  const needy = names.find(({ name }) => NEED_WAIT.includes(name));
  if (needy && !tools.includes('wait_subagent'))
    context.refuse(needy, `${quote(needy.name)} needs 'wait_subagent'.`, 'List that too.');
  return tools;
}

function known<Word extends string>(
  context: Context,
  named: Identifier,
  words: readonly Word[],
  what: string,
): Word | undefined {
  const word = words.find((each) => each === named.name);
  return word ?? context.refuse(named, `There is no ${what} ${quote(named.name)}.`, `Choose from ${words.join(', ')}.`);
}
