import { once } from 'node:events';
import type { DapClient } from '../../client/client';
import type { Variables } from '../../python/selection';
import { ProcessTree } from '../../../base/process-tree';
import { spawnCommand } from '../../../base/spawn-command';
import { statOf } from '../../run/source-file';
import type { OutputListener } from '../adapter';

const GRACE_MS = 500;

export interface SpawnSettings {
  cwd: string;
  env: Variables;
  /** On Windows, the arguments are passed with no further quotes. */
  isVerbatim?: boolean;
}

/** The processes that one session has started: its adapter, and what that asked to have run. No shell reads a command. */
export class SessionProcesses {
  private readonly trees: ProcessTree[] = [];
  private isOver = false;

  constructor(
    private readonly place: SpawnSettings,
    private readonly onOutput: OutputListener,
  ) {}

  serveRunInTerminal(client: DapClient): void {
    client.serve('runInTerminal', async ({ args, cwd, env = {}, argsCanBeInterpretedByShell }) => {
      if (argsCanBeInterpretedByShell) throw new Error('This client runs no shell. Give the arguments as a list.');
      const changes = Object.entries(env).map(([name, value]) => [name, value ?? undefined] as const);
      const place = { cwd: cwd || this.place.cwd, env: { ...this.place.env, ...Object.fromEntries(changes) } };
      return { processId: (await this.start(args, 'captured', place)).child.pid };
    });
  }

  async end(): Promise<void> {
    this.isOver = true;
    await Promise.all(this.trees.map((tree) => tree.end(GRACE_MS)));
  }

  /** With `dap`, its stdin and stdout are the caller's. Otherwise it has no input, and all its output is captured. */
  async start(
    [command, ...args]: string[],
    use: 'dap' | 'captured',
    { cwd, env, isVerbatim } = this.place,
  ): Promise<ProcessTree> {
    if (this.isOver) throw new Error('The session has ended.');
    if (!command) throw new Error('The command is empty.');
    // Node would report it as a missing command.
    if (!statOf(cwd)?.isDirectory()) throw new Error(`The working directory ${cwd} does not exist.`);
    const tree = new ProcessTree((options, marker) =>
      spawnCommand([command, ...args], {
        ...options,
        cwd,
        windowsVerbatimArguments: isVerbatim,
        env: { ...env, [marker]: '1' },
        stdio: [use === 'dap' ? 'pipe' : 'ignore', 'pipe', 'pipe'],
      }),
    );
    this.trees.push(tree);
    for (const stream of use === 'dap' ? (['stderr'] as const) : (['stdout', 'stderr'] as const)) {
      tree.child[stream]?.setEncoding('utf8').on('data', (text: string) => this.onOutput(stream, text));
    }
    await once(tree.child, 'spawn').catch(({ code }: NodeJS.ErrnoException) => {
      const reason =
        code === 'ENOENT' ? 'was not found; install it, or give its whole path' : `cannot be run (${code})`;
      throw new Error(`The command ${command} ${reason}.`);
    });
    return tree;
  }
}
