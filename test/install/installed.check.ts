import { execFileSync, execSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { isWindows } from '../../base/platform';
import { lines, Project, PYTHON, ROOT } from '../support';

const git = (cwd: string, ...args: string[]) => execFileSync('git', args, { cwd, encoding: 'utf8' });

/** The files of the checkout as they are now, with no build. Packing the checkout itself would empty its dist/. */
function copyOfCheckout(): string {
  const copy = new Project().dir;
  for (const name of git(ROOT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')) {
    if (name && existsSync(join(ROOT, name))) cpSync(join(ROOT, name), join(copy, name));
  }
  return copy;
}

function expectInstallsLocally(specifier: string): void {
  const project = new Project({ 'package.json': JSON.stringify({ dependencies: { 'kedi-debugger': specifier } }) });
  execSync('npm install --prefer-offline --no-audit --no-fund', { cwd: project.dir });
  expect(readdirSync(project.path('node_modules')).filter((name) => !name.startsWith('.'))).toEqual(['kedi-debugger']);
  const licences = project.path('node_modules/kedi-debugger/dist/bundle/THIRD-PARTY-LICENSES.txt');
  expect(readFileSync(licences, 'utf8')).toMatch(/^undici .* \(MIT\)$/m);

  expectDebugs(project, 'npx --offline kedi-debugger', project.path('node_modules'));
}

function expectDebugs(project: Project, command: string, packages: string): void {
  const output = execSync(`${command} debug "${join(packages, 'kedi-debugger/examples/receipt.kedi')}"`, {
    cwd: project.dir,
    env: project.environment({ KEDI_PYTHON: PYTHON }),
    input: lines('break 18', 'continue', 'print items[1].cents', 'continue'),
    encoding: 'utf8',
  });
  expect(output).toMatch(/receipt.kedi:18 \(breakpoint 1\)[^]*int = 35\n[^]*Total: 6.30\n.*exited with code 0/);
}

test("installed from npm pack's tarball, npx kedi-debugger debugs an example", () => {
  const copy = copyOfCheckout();
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'), 'junction');
  execSync('npm pack --silent', { cwd: copy });
  const tarball = readdirSync(copy).find((name) => name.endsWith('.tgz'))!;
  expectInstallsLocally(`file:${join(copy, tarball)}`);
});

function gitUrlOfCheckout(): string {
  const copy = copyOfCheckout();
  git(copy, 'init', '--quiet');
  git(copy, 'add', '.');
  const settings = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false'];
  git(copy, ...settings.flatMap((setting) => ['-c', setting]), 'commit', '--quiet', '--message', 'Copy');
  return `git+${pathToFileURL(copy).href}`;
}

test('installed from a git URL, npx kedi-debugger debugs an example', () => {
  expectInstallsLocally(gitUrlOfCheckout());
});

test('installed from a git URL with --global, and then again over itself, kedi-debugger debugs an example', () => {
  const project = new Project();
  const url = gitUrlOfCheckout();
  const prefix = project.path('my tools');
  const npm = (command: string) => execSync(`npm ${command} --prefix "${prefix}"`, { cwd: project.dir }).toString();
  const packages = npm('root --global').trim();
  for (const flag of ['--global', '--location=global']) {
    npm(`install ${flag} --prefer-offline --no-audit --no-fund ${url}`);
    expect(readdirSync(packages)).toEqual(['kedi-debugger']);
    expect(readdirSync(join(packages, 'kedi-debugger'))).not.toContain('node_modules');
    expectDebugs(project, `"${join(prefix, isWindows ? '' : 'bin', 'kedi-debugger')}"`, packages);
  }
});

test("the .vsix carries the licences of the adapter's packages", () => {
  const project = new Project();
  execSync(`npm run --silent package:vscode -- "${project.path('a.vsix')}"`, { cwd: ROOT });
  execFileSync(PYTHON, ['-m', 'zipfile', '--extract', 'a.vsix', '.'], { cwd: project.dir });
  expect(readFileSync(project.path('extension/THIRD-PARTY-LICENSES.txt'), 'utf8')).toContain(
    readFileSync(join(ROOT, 'dist/bundle/THIRD-PARTY-LICENSES.txt'), 'utf8'),
  );
});
