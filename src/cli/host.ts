import { constants } from 'node:os';
import type { AdapterLink } from '../client/client';
import type { Host } from '../client/front-end';
import { isSetUpOutput } from '../python/set-up-output';
import { asTextBlock } from '../client/plain-text';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Not in `constants.signals` on Windows. */
const SIGPIPE = 13;

/** As a shell reports a process that a signal ended. */
const exitCodeFor = (signal: number): number => 128 + signal;

/**
 * Runs a front end on this process's streams, and gives the exit code. A signal, or a reader that has closed our
 * output, cuts it short and ends this process. However it ends, the program's processes are ended first.
 */
export async function hostFrontEnd(link: AdapterLink, frontEnd: (host: Host) => Promise<number>): Promise<number> {
  const { client, fromAdapter } = link;
  const over = new AbortController();

  const write: Host['write'] = (name, text) => {
    const stream = process[name];
    if (over.signal.aborted || stream.write(text) || fromAdapter.isPaused()) return;
    fromAdapter.pause();
    stream.once('drain', () => fromAdapter.resume());
  };

  client.on('output', (body) => {
    if (isSetUpOutput(body)) write('stderr', asTextBlock(body.output));
  });

  let interruptedWith: number | undefined;
  const interrupted = interruption(over.signal).then((exitCode) => (interruptedWith = exitCode));

  try {
    return await Promise.race([frontEnd({ client, write, signal: over.signal }), interrupted]);
  } catch (error) {
    write('stderr', `${asTextBlock((error as Error).message.trimEnd())}\n`);
    return 1;
  } finally {
    over.abort();
    await link.end();
    // Output that nobody reads would keep the process alive.
    if (interruptedWith !== undefined) process.exit(interruptedWith);
  }
}

/** Gives the exit code for the first signal or broken output. Once `over` aborts, signals act as usual again. */
function interruption(over: AbortSignal): Promise<number> {
  return new Promise((resolve, reject) => {
    for (const signal of ENDING_SIGNALS) {
      const listener = (): void => resolve(exitCodeFor(constants.signals[signal]));
      process.on(signal, listener);
      over.addEventListener('abort', () => process.off(signal, listener));
    }
    for (const stream of [process.stdout, process.stderr]) {
      stream.on('error', (error: NodeJS.ErrnoException) =>
        error.code === 'EPIPE' ? resolve(exitCodeFor(SIGPIPE)) : reject(error),
      );
    }
  });
}
