import type { ChildProcess, SpawnOptions } from 'node:child_process';
import type { EventEmitter } from 'node:events';
import { awaitDescendants, endProcessTree, newTreeMarker, processTreeOptions } from './platform';

/** A descendant that escaped the tree may hold the pipes open for ever. */
const PIPES_CLOSE_MS = 200;

/** A process with its pipes, and the end of it and of all that it started. */
export class ProcessTree {
  readonly child: ChildProcess;
  /** Says how the process ended. */
  readonly exited: Promise<string>;
  private readonly closed: Promise<unknown>;
  private readonly marker = newTreeMarker();
  private ending: Promise<void> | undefined;

  /** `start` spawns the process with these options, and with a variable named `marker` in its environment. */
  constructor(start: (options: SpawnOptions, marker: string) => ChildProcess) {
    this.child = start(processTreeOptions, this.marker);
    const parts = [this.child, this.child.stdout, this.child.stderr].filter((part) => !!part);
    this.closed = Promise.all(parts.map((part: EventEmitter) => new Promise((done) => part.once('close', done))));
    this.exited = new Promise((resolve) => {
      this.child.once('exit', (code, signal) => resolve(signal ? `signal ${signal}` : `exit code ${code}`));
      this.child.on('error', (error) => resolve(error.message));
    });
    // At once, because a process id that has been free for long may come to mean another process.
    void this.exited.then(() => this.end());
  }

  get isAlive(): boolean {
    return !this.ending;
  }

  /** Resolves once the tree has ended and the pipes have given all that they held. The first call decides the grace. */
  end(graceMs = 0): Promise<void> {
    return (this.ending ??= this.endTree(graceMs));
  }

  /** Resolves once the process has no descendant left, or after `timeoutMs`. */
  async waitForDescendants(timeoutMs: number): Promise<void> {
    if (this.child.pid !== undefined) await awaitDescendants(this.child.pid, this.marker, timeoutMs);
  }

  private async endTree(graceMs: number): Promise<void> {
    await endProcessTree(this.child, this.marker, graceMs);
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([this.closed, new Promise((resolve) => (timer = setTimeout(resolve, PIPES_CLOSE_MS)))]);
    clearTimeout(timer);
    this.child.stdout?.destroy();
    this.child.stderr?.destroy();
  }
}
