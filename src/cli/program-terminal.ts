import { isatty } from 'node:tty';
import type { Host } from '../client/launch';
import { asTextBlock } from '../client/plain-text';

/** Makes this process's streams the program's, without the debugger's own remarks. Gives the program's exit code. */
export async function actAsTerminal({ client, write, signal }: Host): Promise<number> {
  client.on('output', ({ category, output }) => {
    if (category === 'stdout' || category === 'stderr') write(category, output);
  });
  client.serve('kediReadInput', async ({ question }) => {
    if (question === undefined) return { text: await nextInput(signal) };
    if (!isatty(0) || !isatty(2)) return {};
    write('stderr', asTextBlock(question));
    return { text: await nextInput(signal) };
  });
  return (await client.collect('exited').take()).body.exitCode;
}

/** Reads only while it waits, so that the rest stays for the program, or for the shell. Undefined at the end. */
function nextInput(signal: AbortSignal): Promise<string | undefined> {
  const { stdin } = process;
  return new Promise((resolve) => {
    if (stdin.readableEnded) return resolve(undefined);
    const finish = (text?: unknown): void => {
      stdin.pause().off('data', finish).off('end', finish).off('error', finish);
      signal.removeEventListener('abort', finish);
      resolve(typeof text === 'string' ? text : undefined);
    };
    signal.addEventListener('abort', finish);
    stdin.setEncoding('utf8').on('data', finish).on('end', finish).on('error', finish).resume();
  });
}
