// npm's `prepare` step. It runs before any package is sure to be installed, so it imports none.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const npm = (command) =>
  execSync(`npm ${command}`, { cwd: root, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

/**
 * To install from a git URL, npm runs `npm install` in a temporary clone, and then packs the clone and unpacks it in
 * place. Under `--global` that inner run is global too (npm/cli#8440): it installs no dependency, and makes the place
 * a link to the clone, which is about to be deleted.
 */
function mendGlobalInstall() {
  const place = join(npm('root --global').trim(), process.env.npm_package_name);
  if (!existsSync(place) || realpathSync(place) !== realpathSync(root)) return;
  unlinkSync(place);
  mkdirSync(place);
  npm('ci --global=false --location=project --include=dev --ignore-scripts');
}

// npm sets this for that inner run.
if (process.env._PACOTE_NO_PREPARE_) mendGlobalInstall();
await import('./build.js');
