import { constants } from 'node:os';
import type { AdapterLink } from '../client/client';
import type { FrontEnd, Host } from '../client/launch';
import { isSetUpOutput } from '../../worker/protocol/kedi-fields';
import { asTextBlock } from '../client/plain-text';
import { PlainRunSignals } from './plain-run-signals';
import { startInProcess } from '../adapter/in-process';
import type { LaunchArguments } from '../client/protocol';
import type { WorkerProcess } from '../run/worker-process';
import { ProgramOutput, type StdoutUse } from './program-output';
import { statusLine } from './status-line';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Not in `constants.signals` on Windows. */
const SIGPIPE = 13;

/** As a shell reports a process that a signal ended. */
const exitCodeFor = (signal: number): number => 128 + signal;

/**
 * Runs a front end on this process's streams, and gives the exit code. A signal, or a reader that has closed our
 * output, cuts it short and ends this process. However it ends, the program's processes are ended first. In a plain
 * run, `signals` offers each signal to the program before that.
 */
export async function hostFrontEnd(
  link: AdapterLink,
  frontEnd: (host: Host) => Promise<number>,
  signals?: PlainRunSignals,
): Promise<number> {
  const { client, fromAdapter } = link;
  const over = new AbortController();

  const write: Host['write'] = (name, text) => {
    const stream = process[name];
    statusLine.makeWay(name, text);
    if (over.signal.aborted || stream.write(text) || fromAdapter.isPaused()) return;
    fromAdapter.pause();
    stream.once('drain', () => fromAdapter.resume());
  };

  client.on('output', (body) => {
    if (isSetUpOutput(body)) write('stderr', asTextBlock(body.output));
  });

  let interruptedWith: number | undefined;
  const interrupted = interruption(over.signal, signals).then((exitCode) => (interruptedWith = exitCode));

  try {
    const exitCode = await Promise.race([frontEnd({ client, write, signal: over.signal }), interrupted]);
    if (signals?.hasCome && exitCode > exitCodeFor(0)) interruptedWith = exitCode;
    return exitCode;
  } catch (error) {
    write('stderr', `${asTextBlock((error as Error).message.trimEnd())}\n`);
    return 1;
  } finally {
    over.abort();
    await link.end();
    // Output that nobody reads would keep the process alive.
    if (interruptedWith !== undefined) {
      if (signals?.hasCome) await signals.flush();
      process.exit(interruptedWith);
    }
  }
}

/** Gives the exit code for a signal or broken output that ends us. Once `over` aborts, signals act as usual again. */
function interruption(over: AbortSignal, signals?: PlainRunSignals): Promise<number> {
  return new Promise((resolve, reject) => {
    for (const signal of ENDING_SIGNALS) {
      const end = (): void => resolve(exitCodeFor(constants.signals[signal]));
      const listener = signals ? (): void => void signals.offer(signal).then((isTaken) => isTaken || end()) : end;
      process.on(signal, listener);
      over.addEventListener('abort', () => process.off(signal, listener));
    }
    for (const stream of [process.stdout, process.stderr]) {
      stream.on('error', (error: NodeJS.ErrnoException) => {
        const isReaderGone = error.code === 'EPIPE' || error.code === 'EIO';
        // The same Ctrl-C or hang-up takes our reader away, which must not cut the program's clean-up short.
        if (isReaderGone && signals?.hasCome) return;
        if (error.code === 'EPIPE') resolve(exitCodeFor(SIGPIPE));
        else reject(error);
      });
    }
  });
}

/** Runs a front end against an adapter in this process, and gives the exit code. `stdout` is for a plain run. */
export async function withLocalAdapter(
  config: LaunchArguments,
  frontEnd: FrontEnd,
  worker?: WorkerProcess,
  stdout: StdoutUse = 'report',
): Promise<number> {
  let signals: PlainRunSignals | undefined;
  if (worker?.sharesInput) signals = new PlainRunSignals(worker, (worker.directOutput = new ProgramOutput(stdout)));
  return hostFrontEnd(await startInProcess({ worker }), (host) => frontEnd(host, config), signals);
}
