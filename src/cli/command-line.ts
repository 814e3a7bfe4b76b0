import { Command, Option } from 'commander';
import { description, name, version } from '../../package.json';
import { asTextLine } from '../client/plain-text';
import { isPythonFile } from '../launch/paths';
import type { WorkerProcess } from '../run/worker-process';
import type { ExportOptions } from '../share/commands';
import { DOCTOR_HELP } from './help-texts';
import { PYTHON_OPTION, type PythonOption, requireFile } from './options';
import { addProgramCommands } from './program-commands';
import { runRelay } from './run';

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

  addProgramCommands(cli, argv, worker);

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
      requireFile(cli, trace);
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
      requireFile(cli, trace);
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
      if (program !== undefined) requireFile(cli, program);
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
