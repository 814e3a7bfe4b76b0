import { expect, test } from 'vitest';
import { commandLine, debug, FENCE, lines, ModelServer, Project, run } from '../support';

const TESTS = lines(
  FENCE,
  'BASE = 2',
  FENCE,
  '> show: the top level',
  '@double(n: int) -> int:',
  '  = `n * BASE`',
  '@test: double:',
  '  > case: wrong:',
  `    ${FENCE}`,
  '    got = double(2)',
  '    assert got == 5, f"got {got}"',
  `    ${FENCE}`,
  '  > case: leaves:',
  '    `import sys; sys.exit(0)`',
  '  > case: right:',
  '    `assert double(3) == 6 and "got" not in globals()`',
);

test('test runs every case without the top level, and exits with 1 if any failed', async () => {
  expect(await commandLine(TESTS, ['test', 'main.kedi'])).toEqual({
    exitCode: 1,
    stdout: lines(
      'Tests:',
      '- double::wrong: FAIL: got 4',
      '- double::leaves: FAIL: SystemExit',
      '- double::right: OK',
    ),
    stderr: expect.stringContaining('main.kedi:11:'),
  });
  const one = await commandLine(TESTS, ['test', 'main.kedi', '--case', 'double::right']);
  expect(one).toEqual({ exitCode: 0, stdout: lines('Tests:', '- double::right: OK'), stderr: '' });
});

test('a launch that would run nothing fails, and lists the known cases', async () => {
  expect(await commandLine(TESTS, ['debug', '--test', 'double::x', 'main.kedi'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('double::wrong, double::leaves, double::right'),
  });
  expect((await commandLine(TESTS, ['eval', 'main.kedi'])).stderr).toContain('has no @eval suite');
});

test('a debugged case stops on its first line, and at a failed assertion with its variables', async () => {
  const session = await debug(TESTS, { test: 'double::wrong', stopOnEntry: true, filters: ['exceptions'] });
  const entry = await session.stopped();
  expect(entry.stack).toEqual(['double::wrong:9']);
  const inside = await (await entry.move('stepIn')).move('stepIn');
  expect(inside.stack).toEqual(['double:6', '<python>:10', 'double::wrong:9']);
  expect(await (await inside.move('continue')).locals()).toEqual({ got: '4' });
});

test('a failed call that nothing read fails its own case only, also in a replay', async () => {
  const model = await ModelServer.start({ status: 400 }, { text: 'fine' });
  const project = new Project(
    lines(
      '> model: openai:chosen',
      '@ask(word):',
      '  [unread] << <word>',
      '@test: ask:',
      '  > case: first:',
      '    `ask("a")`',
      '  > case: second:',
      '    `ask("b")`',
    ),
  );
  for (const mode of ['--record', '--replay']) {
    const { stdout } = await commandLine(project, ['test', 'main.kedi', mode, 'calls.jsonl'], { env: model.env });
    expect(stdout).toMatch(/^Tests:\n- ask::first: FAIL: [^]*\n- ask::second: OK\n$/);
  }
  expect(model.requests.map(({ body }) => body.model)).toEqual(['chosen', 'chosen']);
});

const suite = (data: string, metric: string) => [
  '@eval: f:',
  '  > data: row:',
  `    = \`${data}\``,
  '  > metric: m(row):',
  `    = \`${metric}\``,
];

test('eval splits rows, prefers test_data, and reports means and feedback', async () => {
  const program = lines(
    ...suite('[(1, {"a": 2}), ((1, 2), 3), (4, None), (5, 6)]', '(1, f"{row} {globals().get(\'expected\')}")'),
    ...suite('[4, 0]', '6 / row'),
    ...suite('[]', '1'),
    ...suite('{"k": {"v": 1}}', 'expected["v"] == 1'),
    ...suite('[0]', 'row'),
    '  > test_data: row:',
    '    = `[0.25]`',
  );
  expect(await commandLine(program, ['eval', 'main.kedi'])).toMatchObject({
    exitCode: 0,
    stdout: lines(
      'Evals:',
      "- f::m: 1.0000 | 1 {'a': 2}; (1, 2) 3; 4 None; (5, 6) None",
      '- f::m: 0.7500 | error: ZeroDivisionError: division by zero',
      '- f::m: 0.0000 | no examples',
      '- f::m: 1.0000',
      '- f::m: 0.2500',
      '',
      'Worst rows of f::m:',
      '- row 2: 0.0000',
      '    input:    0',
      '    error:    ZeroDivisionError: division by zero',
      '',
      'Worst rows of f::m:',
      '- row 1: 0.2500',
      '    input:    0.25',
    ),
  });
  expect(await run(lines(...suite('"text"', '1')), { eval: true })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('a dataset must be an iterable of rows, but got str'),
  });
});

test('a breakpoint in a metric stops for each row', async () => {
  const session = await debug(lines(...suite('[7, 8]', 'row')), { eval: true, stopOnEntry: false, breakpoints: [5] });
  const first = await session.stopped();
  expect([first.stack, await first.locals()]).toEqual([['f::m:5'], { row: '7' }]);
  expect(await (await first.move('continue')).locals()).toEqual({ row: '8' });
});
