/** The entry. It only starts the worker, which then boots while the adapter or the command line loads. */
import { WorkerProcess } from './run/worker-process';

/** The commands whose program reads our own standard input. */
const PLAIN_RUNS = ['run', 'test', 'eval'];

async function main(argv: string[]): Promise<void> {
  const [command = ''] = argv;
  if (command !== '--stdio' || argv.length > 1) {
    const isPlainRun = PLAIN_RUNS.includes(command);
    const worker = isPlainRun || command === 'debug' ? new WorkerProcess(isPlainRun) : undefined;
    const { runCommandLine } = await import('./cli/command-line');
    return runCommandLine(argv, worker);
  }
  const worker = new WorkerProcess();
  const interrupted = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => interrupted.abort());
  const { serveDap } = await import('./adapter/serve');
  process.exit(await serveDap(process.stdin, process.stdout, { worker, signal: interrupted.signal }));
}

void main(process.argv.slice(2));
