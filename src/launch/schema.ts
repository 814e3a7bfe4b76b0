/** The fields of a launch. Editors' schemas and the reference are made from this one. Other fields are ignored. */
import * as z from 'zod/mini';

const text = z.string().check(z.regex(/^[^\0]*$/, 'must not hold a NUL character'));
const word = text.check(z.minLength(1, 'must not be empty'));
const variableName = z.string().check(z.regex(/^[^=\0]+$/, 'holds a name that is empty or has "=" or NUL in it'));

function field<Schema extends z.ZodMiniType>(schema: Schema, description: string): Schema {
  return schema.check(z.describe(description));
}

export const launchSchema = z.object({
  program: field(z.optional(word), 'The .kedi or .py file to run, or the .keditrace file to open.'),
  module: field(z.optional(word), 'A Python module to run in place of "program", as "python -m" does.'),
  cwd: field(
    z.optional(word),
    "The working directory, where relative paths start. The default is the program's, or for a module the current one.",
  ),
  args: field(z._default(z.array(text), []), "The program's arguments. No shell touches them."),
  env: field(
    z._default(z.record(variableName, z.nullable(text)), {}),
    'Environment variables to set, or with null to remove.',
  ),
  stopOnEntry: field(z._default(z.boolean(), true), 'Stop before the first statement.'),
  console: field(
    z._default(z.enum(['internalConsole', 'integratedTerminal', 'externalTerminal']), 'internalConsole'),
    'Where output goes. In "integratedTerminal" or "externalTerminal" the program can read input and ask for approval.',
  ),
  history: field(z._default(z.boolean(), true), 'Keep the latest statements and their values, for stepping back.'),
  justMyCode: field(
    z._default(z.boolean(), true),
    "Stop only in your own Python files, not in the standard library's or an installed package's.",
  ),
  execute: field(z.optional(z.boolean()), 'With false, no line of Python can be run at a stop.'),
  noDebug: field(z._default(z.boolean(), false), 'Run without ever stopping.'),
  model: field(z.optional(word), 'The default model. It overrides KEDI_ADAPTER_MODEL and MODEL_NAME.'),
  adapter: field(z.optional(word), 'The default model framework. It overrides KEDI_ADAPTER.'),
  kediAdapter: field(z.optional(word), 'The same as "adapter", for editors that keep that field for themselves.'),
  promptWords: field(
    z.optional(word),
    "A JSON file of the words to put around templates and claims, in place of the debugger's own.",
  ),
  record: field(z.optional(word), 'A recording to answer model requests from. What it lacks is sent and appended.'),
  replay: field(
    z.optional(word),
    'A recording or trace to answer every model request and MCP call from, with no key, provider or server.',
  ),
  replayTools: field(
    z.optional(z.boolean()),
    'With "replay" or "record", take the results of the program\'s own tools from the file too, and do not run them.',
  ),
  maxCost: field(
    z.optional(z.number().check(z.gt(0, 'must be above 0'))),
    'US dollars. Once the run has cost more, it stops before its next request, and a run without debugging fails.',
  ),
  trace: field(z.optional(word), 'A .keditrace file to write the whole run to, for debugging when it is over.'),
  test: field(
    z.optional(z.union([z.boolean(), word], 'must be true or the name of a case, as "procedure::case"')),
    'Run one @test case, as "procedure::case", or with true all of them, in place of the program.',
  ),
  eval: field(
    z.optional(z.union([z.boolean(), word], 'must be true or the name of a metric, as "procedure::metric"')),
    'Run one @eval suite, as "procedure::metric", or with true all of them, in place of the program.',
  ),
  row: field(z.optional(z.int().check(z.gte(1))), 'With "eval", run only this row of the dataset. Rows count from 1.'),
  minScore: field(z.optional(z.number()), 'With "eval", exit with 1 if a metric\'s mean is below this.'),
  call: field(
    z.optional(
      z.object({
        procedure: field(word, 'The name of a top-level procedure.'),
        arguments: field(
          z._default(
            z.union([z.array(z.unknown()), z.record(z.string(), z.unknown())], 'must be a list or an object'),
            [],
          ),
          'Its arguments, in order or by name.',
        ),
      }),
    ),
    'Load the file as a test does, and call this one procedure in place of the program.',
  ),
  globals: field(
    z.optional(z.union([word, z.record(z.string(), z.unknown())], 'must be an object or the path of a Python file')),
    'The names that a Python host would inject: an object, or a Python file whose public names are taken.',
  ),
  python: field(
    z.optional(word),
    'The Python for embedded code: a path, a command, or "managed". It overrides KEDI_PYTHON.',
  ),
});

/** With what only our command line sends: `--call` and `--set` as Python text, and which of our options it `passed` to the program. */
export const fullLaunchSchema = z.extend(launchSchema, {
  kediCommandLine: z.optional(
    z.object({ call: z.optional(text), set: z.optional(z.record(word, text)), passed: z.optional(z.array(word)) }),
  ),
});

export type LaunchFields = z.output<typeof fullLaunchSchema>;

export const port = z.int().check(z.gte(0), z.lte(65535));

export const attachSchema = z.object({
  port: field(port, 'The port that "kedi-debugger run --listen" named.'),
  stopOnEntry: field(z._default(z.boolean(), false), 'Pause the program on attaching.'),
  token: field(z.optional(word), "The run's token. Leave it out unless the run belongs to another home folder."),
});

export type AttachFields = z.output<typeof attachSchema>;

/** The fields of a launch or an attach, as editors and the manual describe them. */
export function jsonSchemaOf(request: 'launch' | 'attach'): z.core.JSONSchema.BaseSchema {
  return z.toJSONSchema(request === 'launch' ? launchSchema : attachSchema, { io: 'input', target: 'draft-7' });
}
