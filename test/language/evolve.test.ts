import { expect, test } from 'vitest';
import { errorsOf } from '../grammar/support';
import { ask, commandLine, debugWithModel, lines, texts } from '../support';

const BODY = ['[draft] << Name a <kind>', '[title] << Shorten <draft>'];
const indented = (rows: string[]) => rows.map((row) => `  ${row}`);
const program = (body: string[]) => ['@name(kind):', ...indented(body), '  = <title>', '= <name(ship)>'];
const GROUPED = program(['> evolve: naming:', ...indented(BODY)]);

test('> evolve: sends what its body would send alone, and its names outlast it', async () => {
  const answers = texts('Sea Otter', 'Otter');
  const [plain, grouped] = [await ask(program(BODY), answers), await ask(GROUPED, answers)];
  expect(grouped).toMatchObject({ exitCode: 0, stdout: 'Otter\n', bodies: plain.bodies });
});

test('a step enters a group, whose statements stop in the frame around it', async () => {
  const { session } = await debugWithModel(GROUPED, texts('Sea Otter', 'Otter'), {
    stopOnEntry: false,
    breakpoints: [2, 4],
  });
  const first = await (await session.stopped()).move('next');
  expect(first.stack).toEqual(['name:3', '<program>:6']);
  const second = await first.move('continue');
  expect(second.stack).toEqual(['name:4', '<program>:6']);
  expect(await second.finish()).toMatchObject({ exitCode: 0, stdout: 'Otter\n' });
});

test("Kedi's --forms is refused at the first group, whose source would run in its place", async () => {
  expect(
    await commandLine(lines('> evolve: a:', '  > show: ran'), ['run', 'main.kedi', '--forms', 'f.json']),
  ).toMatchObject({
    exitCode: 1,
    stdout: '',
    stderr: expect.stringMatching(/main\.kedi:1:[^]*--forms is not supported/),
  });
});

test.each([
  [['> evolve: a:', '  > if: `x`:', '    = early'], 'cannot hold a return'],
  [['> evolve: a:', '  > effort: low'], 'cannot hold a directive'],
  [['> evolve: a:', '  ~Row(x)'], 'cannot hold a type'],
  [['> evolve: a:', '  > evolve: b:', '    >> Hi'], 'cannot hold another group'],
  [['@f():', '  > optimize: a:', '    >> Hi', '  > evolve: a:', '    >> Ho'], "group name 'a' is repeated"],
  [['> evolve: a:', '  >> Hi', '> evolve: a:', '  >> Ho'], "group name 'a' is repeated"],
])('%j is refused', (rows, message) => {
  expect(errorsOf(lines(...rows))).toEqual([expect.stringContaining(message)]);
});
