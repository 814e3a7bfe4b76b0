import { expect, test } from 'vitest';
import { ask, debug, FENCE, lines, run, texts } from '../support';

test('> show: goes where print does, on any thread', async () => {
  const program = lines(
    '@say(word):',
    '  > show: <word>',
    '[caught] = ' + FENCE,
    'import contextlib, io, threading',
    'with contextlib.redirect_stdout(io.StringIO()) as kept:',
    '    say("one")',
    '    print("two")',
    '    thread = threading.Thread(target=say, args=["three"])',
    '    thread.start()',
    '    thread.join()',
    'return kept.getvalue()',
    FENCE,
    '> show: `caught.split()`',
  );
  expect(await run(program)).toMatchObject({ exitCode: 0, stdout: "['one', 'two', 'three']\n" });
  const stop = await (await debug(program, { stopOnEntry: true })).stopped();
  expect(await stop.finish()).toMatchObject({ exitCode: 0, stdout: "['one', 'two', 'three']\n" });
});

test.each([
  ['[pet: Pet] = <adopt(Tom)>', 'write `adopt(...)` in backticks to keep the value'],
  ['> show: Meet <adopt(Tom)>', 'form; convert it, as in <`value.model_dump_json()`>'],
  ['[pet: Pet] = `adopt("Tom")`\n= <pet>', 'write `pet` in backticks to keep the value'],
])('a record in angle brackets gets a hint that fits: %j', async (use, hint) => {
  const { stderr } = await run(lines('~Pet(name)', '@adopt(name) -> Pet:', '  = `Pet(name)`', use));
  expect(stderr).toContain(hint);
});

test('media in single angle brackets is told of references', async () => {
  const { stderr } = await run({ 'main.kedi': '> import: media\n> show: See <document(a.txt)>\n', 'a.txt': 'A' });
  expect(stderr).toContain('has no text form; attach it to a prompt as <<value>>');
});

test('> requires: knows the features of capabilities, budgets and fallback, and which adapter has them', async () => {
  const names = ['capabilities', 'deferred_tools', 'model_fallback', 'request_budget', 'media_input'];
  const program = [...names.map((name) => `> requires: ${name}`), '>> Hello'];
  expect(await ask(program, texts('Hi'))).toMatchObject({ exitCode: 0, problems: [] });
  expect(await ask(['> adapter: langchain', ...program], [])).toMatchObject({
    bodies: [],
    stderr: expect.stringContaining("lacks the required feature 'deferred_tools'"),
  });
});

test('map bodies that define a procedure run in order, each with its own', async () => {
  const { stdout } = await run(
    lines(
      '[seen: list] = `[]`',
      '> loop [n]: `range(4)`:',
      '  `pass`',
      '> map:',
      '  > if: `True`:',
      '    @own() -> int:',
      '      = `n`',
      '  `import threading; seen.append((own(), threading.current_thread() is threading.main_thread()))`',
      '= `seen`',
    ),
  );
  expect(stdout).toBe('[(0, True), (1, True), (2, True), (3, True)]\n');
});
