import { expect, test } from 'vitest';
import { FENCE, lines, Project, run } from '../support';

test('a report shows Kedi and Python frames in order, each with its place and source line', async () => {
  const project = new Project(
    lines(
      FENCE,
      'def share(n):',
      '    return 12 // n',
      FENCE,
      '@split(n: int) -> int:',
      '  = `share(n)`',
      '> show: <split(`0`)>',
    ),
  );
  const { stderr, exitCode } = await run(project);
  expect(exitCode).toBe(1);
  expect(stderr.replaceAll(project.path(), 'main.kedi').replace(/(?<=Error: ).*/, '...')).toBe(
    lines(
      'Traceback (most recent call last):',
      '  main.kedi:7:1 in <program>',
      '    > show: <split(`0`)>',
      '  main.kedi:6:3 in split',
      '    = `share(n)`',
      '  main.kedi:3:5 in share',
      '    return 12 // n',
      'ZeroDivisionError: ...',
    ),
  );
});

test.each<[string, string | Record<string, string>, RegExp]>([
  ['a misspelt name', lines('[topic] = tides', '> show: <topci>'), /:2:1[^]*did you mean 'topic'/],
  ['a Python syntax error in a fence', lines('[a] = x', FENCE, 'b = 1', 'if b', FENCE), /:4:1[^]*SyntaxError/],
  ['an unknown type', '[a: Colour] = red', /TypeError: unknown type.*Colour/],
  ['a refused bare type', '[a: Sequence[int]] = `[1]`', /TypeError: 'Sequence' cannot be written bare/],
  ['a wrong item', '[a: list[int]] = `[1, "2"]`', /a must be list\[int\], but got list \(1: /],
  ['an output field in a value', '[a] = see [b]', /only a >> prompt/],
  ['the reserved name', '[args] = x', /ValueError: 'args' is reserved/],
  ['the reserved name in Python', '`args = 1`', /ValueError: 'args' is reserved/],
  ['a value without __iter__', lines('> loop [x]: `5`:', '  `pass`'), /:1:1[^]*TypeError: a loop needs/],
  ['a missing package', '`import not_there`', /-m pip install not_there/],
  ['an import cycle', { 'main.kedi': '> import: b', 'b.kedi': '> import: main' }, /b\.kedi:1:1[^]*import cycle/],
  ['a name not exported', { 'main.kedi': '> import: b:\n  x', 'b.kedi': '> show: ran' }, /does not export 'x'/],
  ['an export of nothing', { 'main.kedi': '> import: b', 'b.kedi': '> export:\n  x' }, /b\.kedi:1[^]*no such name/],
  ['a syntax error in a module', { 'main.kedi': '> import: b', 'b.kedi': '\n> print: x' }, /b\.kedi:2:\d/],
])('%s is an error that says so', async (_, files, message) => {
  expect(await run(files)).toEqual({ exitCode: 1, stdout: '', stderr: expect.stringMatching(message) });
});

test('a name from a fence that is not the prelude is explained by where the fence stands', async () => {
  const { stderr } = await run(lines('[net: int] = `1`', FENCE, 'def vat(n): return n', FENCE, '= `vat(net)`'));
  expect(stderr).toContain(
    "NameError: name 'vat' is not defined (the fence on line 2 defines it, but only the prelude's",
  );
});
