import { execFileSync, execSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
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

function expectDebugsExample(specifier: string): void {
  const project = new Project({ 'package.json': JSON.stringify({ dependencies: { 'kedi-debugger': specifier } }) });
  execSync('npm install --prefer-offline --no-audit --no-fund', { cwd: project.dir });
  expect(readdirSync(project.path('node_modules')).filter((name) => !name.startsWith('.'))).toEqual(['kedi-debugger']);
  const licences = project.path('node_modules/kedi-debugger/dist/bundle/THIRD-PARTY-LICENSES.txt');
  expect(readFileSync(licences, 'utf8')).toMatch(/^undici .* \(MIT\)$/m);

  const output = execSync('npx --offline kedi-debugger debug node_modules/kedi-debugger/examples/receipt.kedi', {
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
  expectDebugsExample(`file:${join(copy, tarball)}`);
});

test('installed from a git URL, npx kedi-debugger debugs an example', () => {
  const copy = copyOfCheckout();
  git(copy, 'init', '--quiet');
  git(copy, 'add', '.');
  const settings = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false'];
  git(copy, ...settings.flatMap((setting) => ['-c', setting]), 'commit', '--quiet', '--message', 'Copy');
  expectDebugsExample(`git+${pathToFileURL(copy).href}`);
});

test("the .vsix carries the licences of the adapter's packages", () => {
  const project = new Project();
  execSync(`npm run --silent package:vscode -- "${project.path('a.vsix')}"`, { cwd: ROOT });
  execFileSync(PYTHON, ['-m', 'zipfile', '--extract', 'a.vsix', '.'], { cwd: project.dir });
  expect(readFileSync(project.path('extension/THIRD-PARTY-LICENSES.txt'), 'utf8')).toContain(
    readFileSync(join(ROOT, 'dist/bundle/THIRD-PARTY-LICENSES.txt'), 'utf8'),
  );
});
