import { spawn, spawnSync } from 'node:child_process';
import { closeSync, constants, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { opensSocketsByName } from '../../base/platform';
import { ProcessTree } from '../../base/process-tree';
import type { MaskedStream } from '../../base/secrets';
import type { StreamName } from './timeline';

type Pipe = { reading: number; writing: number };

/** Takes a program's output as bytes, which DAP cannot carry. */
export interface DirectOutput {
  /** `hold` makes the program wait for a slow reader. */
  open(newMask: () => MaskedStream, hold: (isHeld: boolean) => void): void;
  /** Not masked. */
  write(stream: StreamName, bytes: Buffer): void;
  end(): void;
}

/** The worker as a process. */
export class WorkerProcess extends ProcessTree {
  /** Set before the launch of a plain run. The session's owner then gets none of the program's output as events. */
  directOutput?: DirectOutput;
  /** Gives a signal to the program, once one runs here. False when it has no Python to take it. */
  passSignal: (signal: NodeJS.Signals, toChildren: boolean) => Promise<boolean> = () => Promise.resolve(false);

  /** With `sharesInput`, the program reads this process's standard input. Otherwise its own is empty. */
  constructor(readonly sharesInput = false) {
    super((options, marker) => {
      const pipes = outputPipes(marker);
      const child = spawn(process.execPath, ['--no-warnings', join(import.meta.dirname, 'worker.cjs'), marker], {
        ...options,
        // The worker reads extra certificates when a model call needs them, and so starts sooner.
        env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, [marker]: '1' },
        stdio: [sharesInput ? 'inherit' : 'ignore', pipes?.[0].writing ?? 'pipe', pipes?.[1].writing ?? 'pipe', 'ipc'],
      });
      if (!pipes) return child;
      for (const { writing } of pipes) closeSync(writing);
      const [stdout, stderr] = pipes.map(({ reading }) => new Socket({ fd: reading, writable: false }));
      return Object.assign(child, { stdout, stderr });
    });
  }
}

/**
 * Real pipes for a child's standard output and error, where the sockets that Node calls pipes would keep it from
 * opening `/dev/stdout`. Node can make one only through a name, which is gone again when this returns. Undefined where
 * sockets will do, and on a system without `mkfifo` or a temporary folder.
 */
function outputPipes(uniqueName: string): [stdout: Pipe, stderr: Pipe] | undefined {
  if (opensSocketsByName) return undefined;
  const paths = [join(tmpdir(), `${uniqueName}.out`), join(tmpdir(), `${uniqueName}.err`)] as const;
  if (spawnSync('mkfifo', ['-m', '600', '--', ...paths], { stdio: 'ignore' }).status !== 0) return undefined;
  return [open(paths[0]), open(paths[1])];
}

function open(path: string): Pipe {
  const reading = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writing = openSync(path, constants.O_WRONLY);
  rmSync(path);
  return { reading, writing };
}
