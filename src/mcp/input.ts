/** The tool's input: one flat object, since model providers refuse a union at the top. */
import * as z from 'zod/mini';
import { isRecord, parseJson } from '../../base/json';
import { limits } from '../../base/limits';
import { jsonSchemaOf, launchSchema } from '../launch/schema';
import { checkSchema, describeProblem } from '../schema-check';
import { anyObject } from './adapters/fields';
import { refuseOtherFields } from './field-names';

export const DEFAULT_TIMEOUT_MS = 10_000;

const field = <Schema extends z.ZodMiniType>(schema: Schema, description: string): z.ZodMiniOptional<Schema> =>
  z.optional(schema.check(z.describe(description)));

const from = (least: number): z.ZodMiniInt => z.int().check(z.gte(least, `must be at least ${least}`));

const condition = field(z.string(), 'Stop only where this expression is true, such as len(rows) > 3.');
const hitCondition = field(z.string(), 'Stop only at these hits: "5", ">= 5" or "% 5".');

const lineRow = z.strictObject({
  path: field(z.string(), 'The file. The default is the program.'),
  lines: field(z.array(from(1)), 'Line numbers, from 1. An empty list clears the file.'),
  line: field(from(1), 'One line, in place of "lines".'),
  condition,
  hitCondition,
  logMessage: field(z.string(), 'Print this and go on. Braces hold expressions: "total={total}".'),
});
const namedRow = z.strictObject({ name: z.string(), condition, hitCondition });
const filterRow = z.strictObject({ name: z.string(), condition });

export type LineRow = z.output<typeof lineRow>;
export type NamedRow = z.output<typeof namedRow>;

const ownFields = z.strictObject({
  action: z.string(),
  session: field(z.string(), 'A session id, such as "s1", or a process of one, "s1.2". The default is the latest.'),
  timeoutMs: field(
    from(0).check(z.lte(limits.agentWaitMs, `must be at most ${limits.agentWaitMs}`)),
    `How long to wait; ${DEFAULT_TIMEOUT_MS} by default. Passing it kills nothing.`,
  ),
  program: field(z.string(), 'launch: the file to debug, such as main.kedi, tool.py or run.keditrace.'),
  cwd: field(z.string(), 'launch: the working directory, where relative paths then start.'),
  stopOnEntry: field(
    z.boolean(),
    'launch, attach, restart: stop at once. The default is true unless breakpoints are given.',
  ),
  configuration: field(z.string(), 'launch: the name of an entry of .vscode/launch.json. Other fields override it.'),
  workspace: field(z.string(), "launch: the folder that holds .vscode. The default is the server's directory."),
  type: field(
    z.string(),
    'launch, attach: the id of the debug adapter. The default follows the extension; "kedi" takes Python too.',
  ),
  adapterOptions: field(
    anyObject,
    'launch, attach: further fields for another adapter, such as {"justMyCode": false}.',
  ),
  port: field(from(1), 'attach: the port of a program started with "kedi-debugger run FILE --listen PORT".'),
  pid: field(from(1), 'attach: a running process. Without "type", a native debugger takes it.'),
  breakpoints: field(
    z.array(lineRow),
    'launch, attach, restart, set_breakpoints: replaces the breakpoints of the files named. [] clears all files.',
  ),
  functions: field(
    z.array(namedRow),
    'launch, attach, restart, set_function_breakpoints: all the procedures to stop in.',
  ),
  filters: field(
    z.array(filterRow),
    'launch, attach: filters to turn on. restart, set_exception_breakpoints: all the filters to have on. Kedi has exceptions (on by default), model_input, model_result, model_rejected, tool_call, raised and model_code.',
  ),
  watch: field(z.array(namedRow), 'set_data_breakpoints: all the variables whose assignment stops the program.'),
  addresses: field(z.array(namedRow), 'set_instruction_breakpoints: all of them, each named by its address.'),
  address: field(z.string(), 'read_memory, write_memory, disassemble: such as 0x401000, or a pointer such as &total.'),
  threadId: field(z.int(), 'A thread. The default is the one of the latest stop.'),
  frame: field(from(0), 'A frame, by its number in stack_trace. The default is 0, the innermost.'),
  expression: field(
    z.string(),
    'evaluate, variables, table, completions: Python, such as len(rows). In Kedi it runs no code. why, history: a variable.',
  ),
  ref: field(from(1), 'variables, set_variable: the N of a "[ref N]". It lasts until the program moves.'),
  scope: field(z.string(), 'variables, set_variable: the name of a scope, such as Globals.'),
  name: field(
    z.string(),
    'set_variable: the variable, or a path such as rows[0].title. At a model stop also rendered_input or answer.',
  ),
  value: field(
    z.string(),
    'set_variable: the new value as an expression, such as 3 or "text" with its quotes. skip: the result to go on with. write_memory: bytes in hex.',
  ),
  code: field(z.string(), 'execute: Python to run in the frame. It can change the program and call models.'),
  path: field(
    z.string(),
    "source: the file; the default is the frame's. save_trace: the .keditrace to write. compare: the other run, if not the one before the restart.",
  ),
  line: field(from(1), 'source: the line to show the surroundings of.'),
  callId: field(from(1), 'model_calls: the call whose prompt, answer and attempts to show. go_to: the call to go to.'),
  query: field(
    z.string(),
    'model_calls: keep those that fit, such as: failed line:12 model:gpt tool:find word /regex/.',
  ),
  artifactId: field(from(1), 'artifacts: show what the model saw of this one.'),
  moment: field(from(0), 'go_to, why: the moment of a link that why or history gave.'),
  edge: field(z.enum(['start', 'end']), "go_to: an end of the history. A live run's end is the present."),
  start: field(from(0), 'Where a list, a long text or the output goes on. A reply that was cut gives the number.'),
  count: field(from(1), 'How many rows, lines or bytes to give.'),
  where: field(z.string(), 'table: keep the rows where this expression over the columns is true, such as total > 100.'),
  sortBy: field(z.string(), 'table: the name of the column to sort by.'),
  descending: field(z.boolean(), 'table: sort from the largest.'),
  columnStart: field(from(0), 'table: the first column to show. A reply that was cut gives the number.'),
  effort: field(z.string(), 'sample: another effort, such as high.'),
  prompt: field(z.string(), 'sample: another prompt.'),
  instructions: field(z.string(), 'sample: another system message.'),
  group: field(from(1), 'take_sample: the number of an answer that sample listed.'),
  reuseAnswers: field(z.boolean(), "restart: answer unchanged model requests with this session's earlier answers."),
  returnHere: field(z.boolean(), 'restart: reuse answers and tool results, and stop at this statement and loop pass.'),
  fresh: field(z.array(z.int()), 'restart: ids of calls to ask anew, reusing the rest.'),
  keep: field(z.array(z.int()), 'restart: ids of calls that keep their answers although their prompts change.'),
  kill: field(z.boolean(), 'terminate: end an attached program, which is otherwise left running.'),
  command: field(z.string(), 'custom_request: the name of a Debug Adapter Protocol request.'),
  arguments: field(anyObject, 'custom_request: its arguments.'),
});

export type Input = z.output<typeof ownFields> & {
  /** The fields of a Kedi launch that were given, with no defaults, since they may go to another adapter. */
  launchFields: Record<string, unknown>;
};

type Actions = Record<string, { fields: string[] }>;

const oneOf = (names: string[]): z.ZodMiniType<string> =>
  z.enum(names, `must be one of ${names.join(', ')}`).check(z.describe('What to do.'));

const isLaunchField = (name: string): boolean =>
  Object.hasOwn(launchSchema.shape, name) && !Object.hasOwn(ownFields.shape, name);

const ROWS = { breakpoints: lineRow, functions: namedRow, filters: filterRow, watch: namedRow, addresses: namedRow };

/** Some models fill in every field of the schema, with a blank where they have nothing to say. */
const isBlank = (value: unknown): boolean => !value || (typeof value === 'object' && Object.keys(value).length === 0);

const fieldSchemas: Record<string, z.ZodMiniType | undefined> = { ...launchSchema.shape, ...ownFields.shape };

/** Some models write a list, an object, a number or null as JSON text. A field that takes text keeps it, if it is no object. */
function decoded(schema: z.ZodMiniType | undefined, value: unknown): unknown {
  if (!schema || typeof value !== 'string') return value;
  const data = parseJson(value);
  if (data === undefined) return value;
  return !schema.safeParse(value).success || (isRecord(data) && schema.safeParse(data).success) ? data : value;
}

/** Null stands for a field that is not used. */
function usedFields(given: object, schemas: typeof fieldSchemas): Record<string, unknown> {
  const entries = Object.entries(given).map(([name, value]): [string, unknown] => [
    name,
    decoded(Object.hasOwn(schemas, name) ? schemas[name] : undefined, value),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== null));
}

/** Gives the fields that the action reads, and throws if another one says anything. */
function entriesFor(actions: Actions, { action: named, ...given }: Record<string, unknown>): [string, unknown][] {
  // Making a schema costs more than the rest of a call's checks.
  const isKnown = typeof named === 'string' && Object.hasOwn(actions, named);
  const action = isKnown ? named : checked(z.object({ action: oneOf(Object.keys(actions)) }), { action: named }).action;
  const known = ['session', 'timeoutMs', ...(actions[action]?.fields ?? [])];
  const isFiller = ([name, value]: [string, unknown]): boolean =>
    !known.includes(name) && Object.hasOwn(fieldSchemas, name) && isBlank(value);
  const fields = Object.fromEntries(Object.entries(usedFields(given, fieldSchemas)).filter((each) => !isFiller(each)));
  if (isRecord(fields.call)) fields.call = usedFields(fields.call, launchSchema.shape.call.def.innerType.shape);
  refuseOtherFields(`The action ${action}`, Object.keys(fields), known);
  for (const [list, { shape }] of Object.entries(ROWS)) {
    const rows = fields[list];
    if (!Array.isArray(rows)) continue;
    fields[list] = rows.map((row: unknown) => {
      // Models write a bare name for a row.
      if (!isRecord(row)) return typeof row === 'string' && 'name' in shape ? { name: row } : row;
      const used = usedFields(row, shape);
      refuseOtherFields(`A row of "${list}"`, Object.keys(used), Object.keys(shape));
      return used;
    });
  }
  return Object.entries({ action, ...fields });
}

/** Throws a sentence that names the field at fault. */
export function parseInput(actions: Actions, given: Record<string, unknown> = {}): Input {
  const entries = entriesFor(actions, given);
  const own = Object.fromEntries(entries.filter(([name]) => !isLaunchField(name)));
  const launchFields = Object.fromEntries(entries.filter(([name]) => isLaunchField(name)));
  if (Object.keys(launchFields).length > 0) checked(z.partial(launchSchema), launchFields);
  return { ...checked(ownFields, own), launchFields };
}

function checked<Schema extends z.ZodMiniType>(schema: Schema, value: unknown): z.output<Schema> {
  return checkSchema(schema, value, ([problem]) => new Error(`${describeProblem(problem, 'The input')}.`));
}

export function required<Name extends keyof Input>(input: Input, name: Name): NonNullable<Input[Name]> {
  const value = input[name];
  if (value === undefined) throw new Error(`The action ${input.action} needs "${name}".`);
  return value;
}

/** Keywords that some providers refuse, or that only cost tokens. `parseInput` checks them all the same. */
const LEFT_OUT = new Set(['$schema', 'pattern', 'propertyNames', 'minLength', 'default']);

/** Accepted, but of use only in an editor. */
const UNLISTED = ['kediAdapter', 'console'];

const TEST_MEANING =
  'One test, as pytest, unittest, node, vitest, jest, go or cargo names it. Kedi: "procedure::case", or true for all.';

export function inputJsonSchema(actions: Actions): { type: 'object' } {
  const action = oneOf(Object.keys(actions));
  const own = z.toJSONSchema(z.extend(ownFields, { action }), { io: 'input', target: 'draft-7' });
  const launchFields = Object.entries(jsonSchemaOf('launch').properties ?? {})
    .filter(([name]) => isLaunchField(name) && !UNLISTED.includes(name))
    .map(([name, schema]) => {
      const described = schema as { description: string };
      return [
        name,
        { ...described, description: `launch: ${name === 'test' ? TEST_MEANING : described.description}` },
      ] as const;
    });
  const whole = { ...own, properties: { ...own.properties, ...Object.fromEntries(launchFields) } };
  const plain = JSON.stringify(whole, (key, value: unknown) =>
    LEFT_OUT.has(key) || (typeof value === 'number' && Math.abs(value) === Number.MAX_SAFE_INTEGER) ? undefined : value,
  );
  return JSON.parse(plain) as { type: 'object' };
}
