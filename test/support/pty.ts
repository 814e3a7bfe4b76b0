import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { onTestFinished } from 'vitest';
import { ENTRY, type Environment, type Files, Project, PYTHON } from './project';

/** Runs argv[1:] in a pseudo-terminal of 40 by 120, relays its two directions, and exits as a shell would report it. */
const RELAY = `
import os, select, sys, termios
pid, terminal = os.forkpty()
if pid == 0:
    termios.tcsetwinsize(0, (40, 120))
    os.execvp(sys.argv[1], sys.argv[1:])
while True:
    for source in select.select([0, terminal], [], [])[0]:
        try:
            data = os.read(source, 65536)
        except OSError:
            data = b""
        if not data:
            if source == 0:
                os.close(terminal)
            code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            sys.exit(code if code >= 0 else 128 - code)
        while data:
            data = data[os.write(terminal if source == 0 else 1, data):]
`;

/** `kedi-debugger ARGS...`, or any `argv`, in a real pseudo-terminal. It is hung up if the test ends first. */
export class Pty {
  /** Python's `os.forkpty` needs a POSIX system. */
  static readonly isAvailable = process.platform !== 'win32';
  readonly project: Project;
  /** All that was written to the terminal, escape sequences included. */
  raw = '';
  private seen = 0;
  private readonly relay: ChildProcessWithoutNullStreams;
  private readonly closed: Promise<unknown[]>;

  constructor(files: Files | Project, args: string[] | { argv: string[]; cwd?: string }, env: Environment = {}) {
    this.project = files instanceof Project ? files : new Project(files);
    const { argv, cwd } = Array.isArray(args) ? { argv: [process.execPath, ENTRY, ...args], cwd: undefined } : args;
    this.relay = spawn(PYTHON, ['-I', '-S', '-c', RELAY, ...argv], {
      cwd: cwd ?? this.project.dir,
      env: this.project.environment({ TERM: 'xterm-256color', ...env }),
    });
    this.closed = once(this.relay, 'close');
    for (const stream of [this.relay.stdout, this.relay.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => (this.raw += text));
    }
    this.relay.stdin.on('error', () => 'It may end without reading its input.');
    onTestFinished(() => void this.relay.kill('SIGKILL'));
  }

  /** `raw` without escape sequences and carriage returns. */
  get text(): string {
    return stripVTControlCharacters(this.raw).replaceAll('\r', '');
  }

  /** Enter is `\r`, Ctrl-C `\x03` and Ctrl-D `\x04`. */
  type(keys: string): void {
    this.relay.stdin.write(keys);
  }

  /** Waits for a match in the `text` after the previous match. Its `input` is that stretch of text. */
  async waitFor(pattern: RegExp | string): Promise<RegExpExecArray> {
    const wanted = typeof pattern === 'string' ? new RegExp(pattern.replace(/[^\w\s]/g, '\\$&')) : pattern;
    for (;;) {
      const match = wanted.exec(this.text.slice(this.seen));
      if (match) {
        this.seen += match.index + match[0].length;
        return match;
      }
      const signal = AbortSignal.timeout(20_000);
      const more = once(this.relay.stdout, 'data', { signal }).then(
        () => false,
        () => true,
      );
      if (await Promise.race([more, this.closed])) throw new Error(`Never printed ${wanted}:\n${this.text}`);
    }
  }

  /** 128 plus the number of the signal, if one ended it. */
  async exitCode(): Promise<number> {
    return (await this.closed)[0] as number;
  }
}
