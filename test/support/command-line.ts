import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { ENTRY, type Environment, type Files, Project } from './project';
import type { Outcome } from './stop';

/** `kedi-debugger ARGS...` running in a project, with pipes for its streams. It is killed if the test ends first. */
export class CommandLine {
  readonly project: Project;
  readonly process: ChildProcessWithoutNullStreams;
  stdout = '';
  stderr = '';
  private readonly closed: Promise<unknown[]>;

  constructor(files: Files | Project, args: string[], env: Environment = {}) {
    this.project = files instanceof Project ? files : new Project(files);
    this.process = spawn(process.execPath, [ENTRY, ...args], {
      cwd: this.project.dir,
      env: this.project.environment(env),
    });
    this.closed = once(this.process, 'close');
    this.process.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.process.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.process.stdin.on('error', () => 'It may end without reading its input.');
    onTestFinished(() => void this.process.kill('SIGKILL'));
  }

  /** Waits until stdout matches. */
  async printed(pattern: RegExp): Promise<RegExpExecArray> {
    for (;;) {
      const match = pattern.exec(this.stdout);
      if (match) return match;
      const ended = await Promise.race([once(this.process.stdout, 'data').then(() => false), this.closed]);
      if (ended) throw new Error(`Ended without printing ${pattern}:\n${this.stdout}${this.stderr}`);
    }
  }

  /** Waits until a `run --listen` names its port. */
  async port(): Promise<number> {
    while (!this.stderr.includes('\n')) await once(this.process.stderr, 'data');
    return Number(/ on port (\d+) /.exec(this.stderr)![1]);
  }

  async finished(): Promise<Outcome> {
    const [exitCode] = await this.closed;
    return { exitCode: exitCode as number, stdout: this.stdout, stderr: this.stderr };
  }
}

/** Runs `kedi-debugger ARGS...` to its end. */
export function commandLine(files: Files | Project, args: string[], { input = '', env = {} as Environment } = {}) {
  const running = new CommandLine(files, args, env);
  running.process.stdin.end(input);
  return running.finished();
}
