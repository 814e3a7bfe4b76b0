/** Installs programs from conda-forge for the tests and the benchmark. It needs micromamba. */
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** Each of `specs` is `name=version`. The prefix is made anew if it lacks one. */
export function ensureCondaPackages(prefix: string, specs: string[], platform?: 'win-64'): void {
  const folder = join(prefix, 'conda-meta');
  const records = existsSync(folder) ? readdirSync(folder) : [];
  if (specs.every((spec) => records.some((record) => record.startsWith(`${spec.replace('=', '-')}-`)))) return;
  rmSync(prefix, { recursive: true, force: true });
  const source = ['--override-channels', '-c', 'conda-forge', ...(platform ? ['--platform', platform] : [])];
  install('micromamba', ['create', '-y', '-p', prefix, ...source, ...specs]);
}

/** Runs a package manager, whose output shows only if it fails. */
export function install(command: string, args: string[]): void {
  const { status, error, stdout, stderr } = spawnSync(command, args, {
    encoding: 'utf8',
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    maxBuffer: Infinity,
    timeout: 600_000,
  });
  if (status !== 0) throw new Error(`\`${command} ${args.join(' ')}\` failed: ${error?.message ?? stdout + stderr}`);
}
