import { expect, test } from 'vitest';
import { fenced, lines, ModelServer } from '../support';
import { runApp } from './applications';

test('each call of a bound file has its own variables, prelude and imports, also on two threads at once', async () => {
  const outcome = await runApp(
    [
      'import os, threading',
      'from concurrent.futures import ThreadPoolExecutor',
      'os.chdir(os.sep)',
      '@kedi.bind(file="programs/sum.kedi")',
      'def total(n, meet=lambda: None): ...',
      'print(total(1), total(2))',
      'both = threading.Barrier(2)',
      'print(list(ThreadPoolExecutor().map(total, (3, 4), [both.wait] * 2)))',
    ],
    undefined,
    {
      'programs/sum.kedi': `\uFEFF${lines(
        '> import: counter',
        ...fenced('mine = [n]'),
        '@scaled() -> int:',
        '    = `n * 10`',
        '`meet()`',
        '`seen.append(n)`',
        '= `(mine, scaled(), seen)`',
      ).replaceAll('\n', '\r\n')}`,
      'programs/counter.kedi': lines('[seen: list] = `[]`', '> export:', '    seen'),
    },
  );
  expect(outcome.stderr).toBe('');
  expect(outcome.stdout).toBe(lines('([1], 10, [1]) ([2], 20, [2])', '[([3], 30, [3]), ([4], 40, [4])]'));
});

test('a bound file is read once, or at each call with reload, and a bad one fails when it is read', async () => {
  const outcome = await runApp(
    [
      'from pathlib import Path',
      'def stub(): ...',
      'def attempt(work):',
      '    try: print(work())',
      '    except Exception as error: print(type(error).__name__)',
      'once, again = kedi.bind(file="p.kedi")(stub), kedi.bind(file=Path("p.kedi"), reload=True)(stub)',
      'for text in ("= new", "stray", "= old"):',
      '    Path("p.kedi").write_text(text)',
      '    attempt(lambda: (once(), again()))',
      'for name in ("none.kedi", "bad.kedi"): attempt(lambda: kedi.bind(file=name)(stub))',
    ],
    undefined,
    { 'p.kedi': '= old', 'bad.kedi': 'stray' },
  );
  expect(outcome.stdout).toBe(
    lines("('old', 'new')", 'KediParseError', "('old', 'old')", 'FileNotFoundError', 'KediParseError'),
  );
});

test('kedi.lang runs text, whose errors show its own lines and whose procedures outlive the run', async () => {
  const outcome = await runApp(
    [
      'import asyncio',
      'from kedi.lang import compile_program, parse_program',
      'def runtime(text, **names): return compile_program(parse_program(text), runtime_globals=names)',
      'first, second = runtime("= `1 // n`", n=0), runtime("> import: near\\n= `word * n`", n=2)',
      'adder = runtime("@add(m: int) -> int:\\n  = `m + len(items)`\\n= `add`", items=[1, 2]).run_main()',
      'print(second.run_main(), adder(3), runtime("[a] = 1").run_main())',
      'try: first.run_main()',
      'except kedi.KediExecutionError as error: print(error.frames[0].source_snippet)',
      'try: parse_program("\\nstray", source_path="<note>")',
      'except Exception as error: print("<note>:2:1" in str(error), error.diagnostics[0].line)',
      'asyncio.run(second.aclose())',
      'try: second.run_main()',
      'except RuntimeError as error: print(error)',
    ],
    undefined,
    { 'near.kedi': lines('[word] = ab', '> export: *') },
  );
  expect(outcome.stderr).toBe('');
  expect(outcome.stdout).toBe(lines('abab 5 None', '= `1 // n`', 'True 2', 'this runtime has been closed'));
});

test("a bound file's skills are looked for in its own folder", async () => {
  const model = await ModelServer.start({ expect: ['Skills: near.'], text: 'found' });
  const outcome = await runApp(['@kedi.bind(file="flows/p.kedi")', 'def go(): ...', 'print(go())'], model, {
    'flows/p.kedi': lines('> skills: enabled', '[reply] << Go.', '= `reply`'),
    'flows/.agents/skills/near/SKILL.md': 'x',
    '.agents/skills/far/SKILL.md': 'x',
  });
  expect(outcome).toEqual({ exitCode: 0, stdout: 'found\n', stderr: '' });
});
