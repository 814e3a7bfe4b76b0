/** Installs Debian's packages for the tests. */
import { spawnSync } from 'node:child_process';
import { install } from './conda';

export function ensureDebianPackages(names: string[]): void {
  const missing = names.filter(
    (name) =>
      spawnSync('dpkg-query', ['-Wf', '${db:Status-Status}', name], { encoding: 'utf8' }).stdout !== 'installed',
  );
  if (missing.length === 0) return;
  if (process.getuid?.() !== 0) {
    throw new Error(`These tests need Debian's packages. Run: sudo apt-get install ${missing.join(' ')}`);
  }
  install('apt-get', ['update']);
  install('apt-get', ['install', '-y', '--no-install-recommends', '-o', 'DPkg::Lock::Timeout=120', ...missing]);
}
