import { Command, InvalidArgumentError, Option } from 'commander';
import { notSupported } from '../../base/refusals';
import { description, name, version } from '../../package.json';
import type { FrontEnd } from '../client/launch';
import type { LaunchArguments } from '../client/protocol';
import { asTextLine } from '../client/plain-text';
import { isPythonFile, isTraceFile } from '../launch/paths';
import { statOf } from '../run/source-file';
import type { WorkerProcess } from '../run/worker-process';
import type { ExportOptions } from '../share/commands';
import { DOCTOR_HELP, RUN_HELP } from './help-texts';
import { withLocalAdapter } from './host';
import { UNMASKED_OPTION } from './program-output';
import { type Listening, runProgram, runRelay } from './run';

const PYTHON_OPTION = ['--python <python>', 'the Python for embedded code: a path, a command, or "managed"'] as const;

const RUNS_PYTHON = ['run', 'debug'];
const MODULE_OPTION = ['-m, --module', 'run the Python module of that name, as "python -m" does'] as const;

const CALL_OPTION = ['--call <call>', `call one procedure in place of the program, as in 'tag("x")'`] as const;
const METRIC_OPTION = ['--metric <name>', 'take only this @eval suite, as procedure::metric'] as const;
const ROW_OPTION = ['--row <number>', 'take only this row of the dataset, counted from 1', parseRow] as const;
const JUNIT_OPTION = ['--junit <file>', 'also write the results as JUnit XML', parseXmlPath] as const;
/** With `run` and `debug` these are ours only before the file. After it they are the program's, as any unknown word is. */
const START_OPTIONS = ['--model', '--call', '--set', '--globals'];

function readDollars(text: string): number {
  const dollars = Number(text);
  if (dollars > 0 && dollars < Infinity) return dollars;
  throw new InvalidArgumentError('Give a number of US dollars above 0, such as 0.50.');
}

interface PythonOption {
  python?: string;
}

interface ProgramOptions extends PythonOption, Listening {
  record?: string;
  replay?: string;
  replayTools?: boolean;
  trace?: string;
  maxCost?: number;
  promptWords?: string;
  model?: string;
  call?: string;
  set?: Record<string, string>;
  globals?: string;
  case?: string;
  test?: string;
  eval?: boolean;
  metric?: string;
  row?: number;
  minScore?: number;
  junit?: string;
  maskStdout?: boolean;
  /** The first argument names a Python module. */
  module?: boolean;
}

const terminalDebugger = async (): Promise<FrontEnd> => (await import('../terminal/debugger')).debugProgram;

const suiteRunner = async ({ junit }: ProgramOptions): Promise<FrontEnd> => (await import('./suites')).runSuites(junit);

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError('A port is a number up to 65535.');
}

function parseRow(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Rows count from 1.');
}

function parseScore(text: string): number {
  if (text.trim() && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('A score is a number, such as 0.9.');
}

/** The ending keeps a slip from replacing the program. */
function parseXmlPath(text: string): string {
  if (/\.xml$/i.test(text)) return text;
  throw new InvalidArgumentError('The name must end in .xml.');
}

function addLiteral(text: string, earlier?: Record<string, string>): Record<string, string> {
  const [, name, literal] = /^([_\p{XID_Start}]\p{XID_Continue}*)\s*=(.*)$/su.exec(text) ?? [];
  if (name === undefined || literal === undefined) throw new InvalidArgumentError('Write it as NAME=LITERAL.');
  return { ...earlier, [name]: literal };
}

/**
 * Takes a command's options out of the words that follow its file, up to a `--`, and gives the program's. Unlike
 * commander's own pass, this leaves `--help` and unknown options to the program.
 */
function takeOwnOptions(command: Command, words: string[], argv: string[]): string[] {
  const separator = argv.indexOf('--');
  const literal = separator < 0 ? [] : argv.slice(separator + 1);
  if (literal.length >= words.length) return words;
  const mixed = separator < 0 ? words : words.slice(0, -literal.length || undefined).filter((word) => word !== '--');
  // A program may have a `--trace` of its own.
  const namesTrace = mixed.some(
    (word, at) => isTraceFile(word) && (mixed[at - 1] === '--trace' || word.startsWith('--trace=')),
  );
  // And a `--row` or a `--metric`, unless its evals are being debugged.
  const ofEvals = command.name() === 'debug' && !argv.includes('--eval') ? ['--row', '--metric'] : [];
  const others = ['--module', ...ofEvals, ...START_OPTIONS, ...(namesTrace ? [] : ['--trace'])];
  const own = command.options.filter(({ long = '' }) => !others.includes(long));
  const { operands, unknown } = Object.assign(command, { options: own }).passThroughOptions(false).parseOptions(mixed);
  return [...operands, ...unknown, ...literal];
}

/** The commands and their options, from which `--help` and the manual are written. */
export function defineCommands(argv: string[], worker?: WorkerProcess): Command {
  const cli = new Command(name)
    .description(description)
    .version(version)
    // Listed for the help text. On its own it never reaches this parser.
    .option('--stdio', 'serve the Debug Adapter Protocol to an editor, on stdin and stdout')
    .on('option:stdio', () => cli.error('error: --stdio takes no other arguments'))
    .enablePositionalOptions()
    .showHelpAfterError('Add --help for usage.');

  // The adapter would say so too, but in terms of a launch configuration.
  const requireFile = (path: string): void => {
    if (!statOf(path)?.isFile()) cli.error(`error: there is no file ${asTextLine(path)}`);
  };

  const addProgramCommand = (
    command: string,
    summary: string,
    load: (options: ProgramOptions) => FrontEnd | Promise<FrontEnd>,
    suitesOf?: (options: ProgramOptions) => LaunchArguments,
  ): Command =>
    cli
      .command(command)
      .description(summary)
      .argument(
        '<file>',
        RUNS_PYTHON.includes(command)
          ? `a .kedi or .py program${command === 'debug' ? ', a .keditrace' : ''}, or with -m a module`
          : 'a .kedi program',
      )
      .argument('[args...]', 'passed to the program')
      .option(...PYTHON_OPTION)
      .option('--record <file>', 'answer model requests from a recording, and send and append those that it lacks')
      .addOption(
        new Option('--replay <file>', 'answer only from a recording or a trace, with no key').conflicts('record'),
      )
      .option('--trace <file>', 'write the whole run to a .keditrace file, to debug it when it is over')
      .option('--replay-tools', "take the results of the program's own tools from that file, and do not run them")
      .addOption(new Option('--optimize').hideHelp())
      .on('option:optimize', () =>
        cli.error(`error: ${notSupported('--optimize')}; run it with Kedi, whose result is read here`),
      )
      .option('--max-cost <dollars>', 'send no further request once the run has cost more than this', readDollars)
      .option('--prompt-words <file>', 'take the words around templates and claims from a JSON file')
      .option('--model <id>', 'the default model, as provider:name')
      .option('--set <name=literal>', 'give the program a variable, with a Python literal as its value', addLiteral)
      .option('--globals <file>', 'give the program the public names of a Python file')
      .action(async (program: string, words: string[], _: unknown, self: Command) => {
        const { module: isModule } = self.opts<ProgramOptions>();
        if (!isModule) requireFile(program);
        // A Python program gets every word that follows it, as it would from `python`.
        const args = isModule || isPythonFile(program) ? words : takeOwnOptions(self, words, argv);
        const target = isModule ? { module: program } : { program };
        const options = self.opts<ProgramOptions>();
        const { python, record, replay, replayTools, trace, promptWords, model, call, set, globals } = options;
        if ((isModule || isPythonFile(program)) && (call ?? set ?? globals) !== undefined)
          cli.error('error: --call, --set and --globals are only for a .kedi program');
        if (call !== undefined && (options.test !== undefined || options.eval))
          cli.error('error: --call cannot be used with --test or --eval');
        if (command === 'debug' && !options.eval && (options.row ?? options.metric) !== undefined)
          cli.error('error: --row and --metric need --eval');
        if (globals !== undefined) requireFile(globals);
        const passed = isModule ? [] : START_OPTIONS.filter((ours) => args.some((word) => word.split('=')[0] === ours));
        const common = {
          ...target,
          args,
          python,
          record,
          replay,
          replayTools,
          trace,
          promptWords,
          maxCost: options.maxCost,
          model,
          globals,
          cwd: process.cwd(),
        };
        const config: LaunchArguments = { ...common, kediCommandLine: { call, set, passed }, ...suitesOf?.(options) };
        if (options.wait && options.listen === undefined) cli.error('error: --wait needs --listen');
        const stdout = command !== 'run' ? 'report' : options.maskStdout ? 'data' : 'unmasked data';
        process.exitCode = await withLocalAdapter(config, await load(options), worker, stdout);
      });

  addProgramCommand('run', 'run a program', runProgram)
    .option(...MODULE_OPTION)
    .option(...CALL_OPTION)
    .option('--listen <port>', 'let a debugger attach on this port, or with 0 on any free one', parsePort)
    .option('--wait', 'with --listen: start only once a debugger has attached')
    .option(UNMASKED_OPTION, 'leave secrets in standard output that goes to a pipe or a terminal')
    .addHelpText('after', RUN_HELP)
    .passThroughOptions();
  addProgramCommand(
    'debug',
    'debug a program here, with commands from the keyboard or a pipe',
    terminalDebugger,
    ({ test, metric, row, ...options }) => ({ test: test === 'all' || test, eval: metric ?? options.eval, row }),
  )
    .passThroughOptions()
    .option(...MODULE_OPTION)
    .option(...CALL_OPTION)
    .option('--test <case>', 'debug one @test case, as procedure::case, or "all"')
    .addOption(new Option('--eval', 'debug the @eval suites').conflicts('test'))
    .option(...METRIC_OPTION)
    .option(...ROW_OPTION)
    .addHelpText('after', '\nThe program waits before its first statement. Type "help" there for the commands.');

  // These refuse an unknown option, which is more likely a typo than the program's.
  addProgramCommand('test', "run a program's @test cases", suiteRunner, (options) => ({
    test: options.case ?? true,
  }))
    .option('--case <name>', 'run only this one, as procedure::case')
    .option(...JUNIT_OPTION);
  addProgramCommand('eval', "score a program's @eval suites", suiteRunner, ({ metric, row, minScore }) => ({
    eval: metric ?? true,
    row,
    minScore,
  }))
    .option(...METRIC_OPTION)
    .option(...ROW_OPTION)
    .option('--min-score <score>', "exit with 1 if a metric's mean is below this", parseScore)
    .option(...JUNIT_OPTION);

  cli
    .command('attach')
    .description('debug, here, a program that was started with run --listen')
    .argument('<port>', 'the port that it listens on', parsePort)
    .action(async (port: number) => {
      process.exitCode = await withLocalAdapter({ request: 'attach', port }, await terminalDebugger());
    });

  cli
    .command('diff')
    .description('compare the model calls of two traces; exit with 0 if they agree, 1 if not, and 2 on trouble')
    .argument('<earlier>', 'a .keditrace file')
    .argument('<later>', 'another')
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
    .action(async (earlier: string, later: string) => {
      process.exitCode = await (await import('../compare/command')).diffTraces(earlier, later);
    });

  cli
    .command('report')
    .description("write a trace's calls, output and errors as one web page that needs no network")
    .argument('<trace>', 'a .keditrace file')
    .requiredOption('--out <file>', 'the .html file to write')
    .action(async (trace: string, { out }: { out: string }) => {
      requireFile(trace);
      process.exitCode = await (await import('../share/commands')).writeReport(trace, out);
    });

  cli
    .command('export')
    .description("print a trace's calls as OpenTelemetry spans in OTLP JSON, or post them to a receiver")
    .argument('<trace>', 'a .keditrace file')
    .option('--out <file>', 'write them to this .json file')
    .addOption(new Option('--endpoint <url>', 'post them to this OTLP/HTTP receiver').conflicts('out'))
    .option('--no-content', "leave out prompts, answers, tools' arguments and results, and errors' messages")
    .action(async (trace: string, options: ExportOptions) => {
      requireFile(trace);
      process.exitCode = await (await import('../share/commands')).exportTrace(trace, options);
    });

  cli
    .command('mcp')
    .description('serve a debug tool to a coding agent, over the Model Context Protocol on stdin and stdout')
    .action(async () => (await import('../mcp/server')).serveMcp());

  cli
    .command('doctor')
    .description('say which Python, .env, model and keys would be used here, and what is missing')
    .argument('[file]', 'a .kedi program, which may name a model, and whose project may have a .venv')
    .option(...PYTHON_OPTION)
    .option('--model <id>', 'the model to examine, as provider:name')
    .option('--call', 'also make one tiny real model call, and report each step of it')
    .addHelpText('after', DOCTOR_HELP)
    .action(async (program: string | undefined, options: PythonOption & { model?: string; call?: boolean }) => {
      if (program !== undefined) requireFile(program);
      process.exitCode = await (await import('./doctor')).runDoctor({ ...options, program });
    });

  // An editor runs this one, at the adapter's request.
  cli
    .command('relay', { hidden: true })
    .argument('<token-file>')
    .action(async (tokenPath: string) => {
      process.exitCode = await runRelay(tokenPath);
    });

  return cli;
}

/** Runs the command in `argv`, the words after the program's name, and sets the exit code. `worker` is for its program. */
export async function runCommandLine(argv: string[], worker?: WorkerProcess): Promise<void> {
  const cli = defineCommands(argv, worker);
  const [first] = argv;
  if (first && (/\.kedi(trace)?$/.test(first) || isPythonFile(first)))
    cli.error(`error: put a command, such as run or debug, before ${asTextLine(first)}`);

  await cli.parseAsync(argv, { from: 'user' });
}
