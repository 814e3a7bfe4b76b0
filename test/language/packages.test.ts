import { expect, test } from 'vitest';
import { commandLine, lines, Project, run } from '../support';

function withPackages(program: string): Project {
  return new Project({
    'main.kedi': program,
    '../home/.kedi/registry/outer/package.kedi': lines(
      '> package: outer:',
      '  source: lib',
      '  kedi_dependencies:',
      '    inner>=0.3,<2',
      '  adapters:',
      '    robot:',
      '      kind: agent',
      '      command: sh -c "echo `date`"',
      '    local:',
      '      kind: adapter',
      '      class: outer_py:Local',
    ),
    '../home/.kedi/registry/outer/lib/main.kedi': lines('> import: inner', '[both] = outer <word>', '> export: *'),
    '../home/.kedi/registry/inner/package.kedi': lines('> package: inner:', '  source: lib'),
    '../home/.kedi/registry/inner/lib/main.kedi': lines('[word] = inner', '> export: *'),
  });
}

test('a package with Kedi dependencies and adapters can be imported', async () => {
  const outcome = await commandLine(withPackages(lines('> import: outer', '= <both>')), ['run', 'main.kedi']);
  expect(outcome).toEqual({ exitCode: 0, stdout: 'outer inner\n', stderr: '' });
});

test.each(['agent: robot', 'adapter: local'])("a package's %s is refused at its line", async (choice) => {
  const project = withPackages(lines('> import: outer', `> ${choice}`));
  const refusal = /main\.kedi:2:[^]*the package's adapter '\w+' is not supported/;
  expect((await commandLine(project, ['run', 'main.kedi'])).stderr).toMatch(refusal);
  expect((await commandLine(project, ['doctor', 'main.kedi'])).stdout).toMatch(refusal);
});

test('a file that has the name of the module that it imports is told so', async () => {
  const { stderr } = await run({ 'main.kedi': '> import: media\n', 'media.kedi': '# Mine\n> import: media\n' });
  expect(stderr).toMatch(/media\.kedi:2:[^]*this file imports itself: 'media' is its own name/);
});
