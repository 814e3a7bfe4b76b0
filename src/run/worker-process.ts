import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { ProcessTree } from './process-tree';

/** The worker as a process. */
export class WorkerProcess extends ProcessTree {
  /** With `sharesInput`, the program reads this process's standard input. Otherwise its own is empty. */
  constructor(readonly sharesInput = false) {
    super((options, marker) =>
      spawn(process.execPath, ['--no-warnings', join(import.meta.dirname, 'worker.cjs'), marker], {
        ...options,
        // The worker reads extra certificates when a model call needs them, and so starts sooner.
        env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, [marker]: '1' },
        stdio: [sharesInput ? 'inherit' : 'ignore', 'pipe', 'pipe', 'ipc'],
      }),
    );
  }
}
