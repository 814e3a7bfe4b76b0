/** The commands that run a program or join one: `run`, `debug`, `test`, `eval` and `attach`. */
import { Command, Option } from 'commander';
import { notSupported } from '../../base/refusals';
import type { FrontEnd } from '../client/launch';
import type { LaunchArguments } from '../client/protocol';
import { isPythonFile, isTraceFile } from '../launch/paths';
import type { WorkerProcess } from '../run/worker-process';
import { RUN_HELP } from './help-texts';
import { withLocalAdapter } from './host';
import {
  addLiteral,
  parseDollars,
  parsePort,
  parseRow,
  parseScore,
  parseXmlPath,
  PYTHON_OPTION,
  type PythonOption,
  requireFile,
} from './options';
import { UNMASKED_OPTION } from './program-output';
import { type Listening, runProgram } from './run';

const RUNS_PYTHON = ['run', 'debug'];
const MODULE_OPTION = ['-m, --module', 'run the Python module of that name, as "python -m" does'] as const;

const CALL_OPTION = ['--call <call>', `call one procedure in place of the program, as in 'tag("x")'`] as const;
const METRIC_OPTION = ['--metric <name>', 'take only this @eval suite, as procedure::metric'] as const;
const ROW_OPTION = ['--row <number>', 'take only this row of the dataset, counted from 1', parseRow] as const;
const JUNIT_OPTION = ['--junit <file>', 'also write the results as JUnit XML', parseXmlPath] as const;
/** With `run` and `debug` these are ours only before the file. After it they are the program's, as any unknown word is. */
const START_OPTIONS = ['--model', '--call', '--set', '--globals'];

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

/** `argv` is the whole command line, and `worker` is for the program. */
export function addProgramCommands(cli: Command, argv: string[], worker?: WorkerProcess): void {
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
      .option('--max-cost <dollars>', 'send no further request once the run has cost more than this', parseDollars)
      .option('--prompt-words <file>', 'take the words around templates and claims from a JSON file')
      .option('--model <id>', 'the default model, as provider:name')
      .option('--set <name=literal>', 'give the program a variable, with a Python literal as its value', addLiteral)
      .option('--globals <file>', 'give the program the public names of a Python file')
      .action(async (program: string, words: string[], _: unknown, self: Command) => {
        const { module: isModule } = self.opts<ProgramOptions>();
        if (!isModule) requireFile(cli, program);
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
        if (globals !== undefined) requireFile(cli, globals);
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
}
