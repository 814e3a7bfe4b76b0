/**
 * `npm run test:windows [-- ARGUMENTS FOR VITEST]`: runs Vitest itself in Windows' Node under Wine, so the tests and
 * the product see Windows' paths, pipes and processes. It needs Debian on x86-64, and micromamba.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, openSync, readFileSync, realpathSync } from 'node:fs';
import { rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { WINDOWS_VENVS } from '../test/windows/global-setup';
import { ensureCondaPackages, install } from './conda';
import { ensureDebianPackages } from './debian';
import { ensureVenv, MANAGED_PACKAGES, PACKAGES } from './venv';

const PYTHON = '3.12.14';
const NODE = '20.20.0';
/** pip goes by the system that it runs on, so it leaves out what pytest needs on Windows alone. */
const COLORAMA = 'colorama==0.4.6';
const WHEELS = [...MANAGED_PACKAGES, ...WINDOWS_VENVS.flatMap((name) => PACKAGES[name]), COLORAMA];

/** Parts of Wine. */
const LEFT_OUT = [
  // It would offer to download .NET and a browser, add to the desktop's menus, and hold a crashed process.
  ...['mscoree', 'mshtml', 'winemenubuilder.exe', 'winedbg.exe'],
  // WMI, where Python's `platform` calls a function that Wine 8 lacks.
  'wbemprox',
  // The desktop starts on demand, and would hold open the pipes of the process that needed it.
  'explorer.exe',
];

const ROOT = join(import.meta.dirname, '..');
mkdirSync(join(ROOT, '.cache', 'windows'), { recursive: true });
const CACHE = realpathSync(join(ROOT, '.cache', 'windows'));

const inWine = (path: string): string => `Z:${path.replaceAll('/', '\\')}`;

/** Gives a folder of the cache, which `fill` makes anew when `wanted` has changed or an attempt was cut short. */
function ensureFolder(name: string, wanted: string[], fill: (folder: string) => void): string {
  const folder = join(CACHE, name);
  const stamp = join(folder, 'installed.txt');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted.join(' ')) return folder;
  rmSync(folder, { recursive: true, force: true });
  fill(folder);
  writeFileSync(stamp, wanted.join(' '));
  return folder;
}

/** Installs what is missing, and gives the variables that lead to it. Nothing under Wine needs the network. */
function ensurePrograms(): NodeJS.ProcessEnv {
  ensureDebianPackages(['wine', 'wine64', 'binutils', 'openssl']);
  const conda = join(CACHE, 'conda');
  ensureCondaPackages(conda, [`nodejs=${NODE}`, `python=${PYTHON}`], 'win-64');
  const wheels = ensureFolder('index', [PYTHON, ...WHEELS], (folder) => {
    const target = ['--platform', 'win_amd64', '--python-version', PYTHON, '--only-binary', ':all:'];
    install(ensureVenv('venv'), ['-m', 'pip', 'download', ...target, '--dest', folder, ...WHEELS]);
  });
  // Vitest's only native code.
  const rolldown = JSON.parse(readFileSync(join(ROOT, 'node_modules/rolldown/package.json'), 'utf8')) as {
    version: string;
  };
  const binding = `@rolldown/binding-win32-x64-msvc@${rolldown.version}`;
  const modules = ensureFolder('native', [binding], (folder) =>
    install('npm', ['install', '--prefix', folder, '--force', '--no-audit', binding]),
  );
  return {
    WINEPATH: [conda, join(conda, 'Library', 'bin')].map(inWine).join(';'),
    NODE_PATH: inWine(join(modules, 'node_modules')),
    // For the tests' certificates. conda-forge's openssl.exe comes without.
    OPENSSL_CONF: inWine('/etc/ssl/openssl.cnf'),
    PIP_NO_INDEX: '1',
    PIP_FIND_LINKS: inWine(wheels),
  };
}

/** Rust's programs, Pydantic among them, need a library that Wine 8 lacks. Its one function has an older twin. */
function addRandomNumbers(scratch: string, prefix: string): void {
  const definition = join(scratch, 'bcryptprimitives.def');
  writeFileSync(definition, 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n');
  const library = join(prefix, 'drive_c/windows/system32/bcryptprimitives.dll');
  if (!existsSync(library)) install('ld', ['-m', 'i386pep', '--shared', '--entry', '0', '-o', library, definition]);
}

async function main(): Promise<void> {
  const programs = ensurePrograms();
  // Each run has a Windows of its own, so ending that ends every process of the run and no other.
  const scratch = mkdtempSync(join(tmpdir(), 'kedi-wine-'));
  const prefix = join(scratch, 'prefix');
  Object.assign(process.env, programs, {
    WINEPREFIX: prefix,
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: `${LEFT_OUT.join(',')}=`,
    NODE_OPTIONS: `--require ${JSON.stringify(inWine(join(ROOT, 'test/windows/wine.cjs')))}`,
    DISPLAY: '',
    LC_ALL: 'C.UTF-8',
  });
  // Its input closes however this process ends.
  const cleaner = spawn('sh', ['-c', 'read _; wineserver --kill; wineserver --wait; rm -rf "$0"', scratch], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  install('wine', ['winecfg', '-v', 'win10']);
  addRandomNumbers(scratch, prefix);

  // Windows' Node cannot use a Unix pipe or terminal as a standard stream.
  const logPath = join(scratch, 'log');
  const log = openSync(logPath, 'a');
  const args = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'vitest.windows.config.mts'];
  const vitest = spawn('wine', ['node', ...args, ...process.argv.slice(2)], { cwd: ROOT, stdio: ['ignore', log, log] });
  const tail = spawn('tail', ['--lines=+1', '--follow', `--pid=${vitest.pid}`, logPath], { stdio: 'inherit' });
  await Promise.all([once(vitest, 'exit'), once(tail, 'exit')]);
  cleaner.stdin.end();
  await once(cleaner, 'exit');
  process.exitCode = vitest.exitCode ?? 1;
}

await main();
