import { spawnSync } from 'node:child_process';
import { constants, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { opensSocketsByName } from '../../base/platform';

export interface Pipe {
  reading: number;
  writing: number;
}

/**
 * Real pipes for a child's standard output and error, where the sockets that Node calls pipes would keep it from
 * opening `/dev/stdout`. Node can make one only through a name, which is gone again when this returns. Undefined where
 * sockets will do, and on a system without `mkfifo` or a temporary folder.
 */
export function outputPipes(uniqueName: string): [stdout: Pipe, stderr: Pipe] | undefined {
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
