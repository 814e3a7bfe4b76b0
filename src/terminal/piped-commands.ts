import { createInterface } from 'node:readline';
import type { Screen } from './screen';

/** Gives the reader of command lines from a pipe. It echoes them, so that the output reads like a session. */
export function pipedCommands(screen: Screen, prompt: string, signal: AbortSignal): () => Promise<string | undefined> {
  // Taken at once, since lines that come before the iterator exists are lost.
  const lines: AsyncIterator<string, undefined> = createInterface({
    input: process.stdin,
    crlfDelay: Infinity,
    signal,
  })[Symbol.asyncIterator]();
  return async () => {
    screen.endLine();
    const { value: line } = await lines.next();
    if (line !== undefined) screen.say([prompt + line]);
    return line;
  };
}
