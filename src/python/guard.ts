/**
 * Stands between us and a command that would outlive our being killed, as pip does. Its stdin closes however we end,
 * and then it kills its own process group. On Windows that call ends only the guard, whose child dies with it.
 */
import { spawnCommand } from '../../base/spawn-command';

delete process.env.ELECTRON_RUN_AS_NODE;
spawnCommand(process.argv.slice(2), { stdio: ['ignore', 1, 2] })
  .on('error', (error) => {
    console.error(error.message);
    process.exit(1);
  })
  .on('exit', (code) => process.exit(code ?? 1));
process.stdin.on('close', () => process.kill(0, 'SIGKILL')).resume();
