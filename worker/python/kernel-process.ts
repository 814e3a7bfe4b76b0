import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { OLDEST_MINOR_VERSION } from '../../base/python-packages';
import type { PythonChoice } from '../protocol/messages';

const MAIN_IN = 3;
const SIDE_IN = 5;

export interface KernelExit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** On Windows a crash is no signal, but an exit code that is an error's NTSTATUS, as 0xC0000005 for a bad address. */
export function crashBehind(code: number | null): string | undefined {
  if (code === null || code >>> 16 !== 0xc000) return undefined;
  return `the Windows exception 0x${code.toString(16).toUpperCase()}`;
}

/** CPython, running our kernel. It says nothing until it is asked, so it may start before anyone listens. */
export class KernelProcess {
  /** Resolves once it runs in a Python that is fit for it, and otherwise rejects with a message for the user. */
  readonly ready: Promise<void>;
  readonly exited: Promise<KernelExit>;
  onLine: (line: string) => void = () => undefined;
  private readonly child: ChildProcess;

  /** The directory and the environment are this process's, unless they are given. */
  constructor(python: PythonChoice, place: Pick<SpawnOptions, 'cwd' | 'env'> = {}) {
    // The kernel moves the last two onto its own output once it runs: `lib/kedi_kernel/main.py` names them all.
    this.child = spawn(python.command, ['-u', join(import.meta.dirname, 'python', 'start.py')], {
      ...place,
      stdio: ['inherit', 'ignore', 'ignore', 'pipe', 'pipe', 'pipe', 'pipe', 1, 2],
      windowsHide: true,
    });
    this.exited = new Promise((resolve) => this.child.on('exit', (code, signal) => resolve({ code, signal })));
    this.ready = this.readVersion(python);
    // A program without Python never awaits it.
    this.ready.catch(() => undefined);
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  /** The main thread has a channel to itself, and all the others share the side one. */
  write(channel: 'main' | 'side', line: string): void {
    (this.child.stdio.at(channel === 'main' ? MAIN_IN : SIDE_IN) as Writable).write(`${line}\n`);
  }

  /** Waits for the first line, which is Python's version. */
  private readVersion({ command, chosenBy }: PythonChoice): Promise<void> {
    return new Promise((resolve, reject) => {
      const advice = `set "python" in the launch, or KEDI_PYTHON, to a Python 3.${OLDEST_MINOR_VERSION} or newer.`;
      const fail = (problem: string): void =>
        reject(new Error(`The Python ${command}, chosen by ${chosenBy}, ${problem}; ${advice}`));
      this.child.on('error', (error: NodeJS.ErrnoException) =>
        fail(error.code === 'ENOENT' ? 'was not found' : `could not be started (${error.code})`),
      );
      if (this.child.pid === undefined) return;

      const pipes = this.child.stdio.slice(MAIN_IN, MAIN_IN + 4) as [Writable, Readable, Writable, Readable];
      // A broken pipe means that the kernel is gone, which its exit reports.
      for (const pipe of pipes) pipe.on('error', () => undefined);
      const [, fromMain, , fromSide] = pipes;
      fromMain.on('close', () => fail('ended before it was ready'));

      let hasVersion = false;
      readLines(fromMain, (line) => {
        if (hasVersion) return this.onLine(line);
        hasVersion = true;
        const [major = 0, minor = 0] = line.split('.').map(Number);
        if (major < 3 || minor < OLDEST_MINOR_VERSION) fail(`is version ${major}.${minor}, which is too old`);
        else resolve();
      });
      readLines(fromSide, (line) => this.onLine(line));
    });
  }
}

/** The kernel writes ASCII. This is on the path of every round trip, so it does no more than split. */
function readLines(stream: Readable, onLine: (line: string) => void): void {
  let unfinished = '';
  stream.on('data', (data: Buffer) => {
    const text = data.toString('latin1');
    let start = 0;
    for (let end; (end = text.indexOf('\n', start)) >= 0; start = end + 1) {
      onLine(unfinished + text.slice(start, end));
      unfinished = '';
    }
    unfinished += text.slice(start);
  });
}
