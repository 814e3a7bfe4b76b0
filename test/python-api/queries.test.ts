import { expect, test } from 'vitest';
import { isWindows } from '../../base/platform';
import { calls, FENCE, lines, ModelServer, Project, run, texts } from '../support';
import { app, debugApp, query, runApp } from './applications';

test("a query binds arguments as Python does, and gives Kedi's own value", async () => {
  const outcome = await runApp([
    'import inspect, typing',
    'from pydantic import BaseModel',
    '@kedi.type',
    'class Point:',
    '    x: int',
    '    y: int = 2',
    '@kedi.type',
    'class Review(BaseModel):',
    '    score: int',
    '@kedi.type(inject=False)',
    'class Hidden: ...',
    ...query('mix(a, /, b=2, *rest, c=3, **more) -> int', '= `[a, b, rest, c, more]`'),
    ...query('same(değer)', '= `değer`'),
    ...query('rendered(value)', '= It is <value>'),
    ...query('typed(kind, raw)', '[p: Point] = `Point(1)`', '[v: `kind`] = `raw`', '= `(p, v, Review(score=1))`'),
    ...query('sees(name)', '= `name in globals()`'),
    'class Shop:',
    '    size = 7',
    ...query('twice(self)', '= `self.size * 2`').map((row) => `    ${row}`),
    'def made(): ...',
    'made.__doc__ = "kedi\\n= made at run time"',
    'items = [1]',
    'print(mix(1), mix(1, 5, 6, c=0, d=1), same(items) is items, repr(rendered(2)), Shop().twice())',
    'print(typed(list[int], [3]), [sees(name) for name in ("Point", "Hidden", "items")], kedi.query(made)())',
    'print(mix.__name__, inspect.signature(same))',
    'try: same()',
    'except TypeError as error: print(error)',
  ]);
  expect(outcome.stderr).toBe('');
  expect(outcome.stdout).toBe(
    lines(
      "[1, 2, (), 3, {}] [1, 5, (6,), 0, {'d': 1}] True 'It is 2' 14",
      '(Point(x=1, y=2), [3], Review(score=1)) [True, False, False] made at run time',
      'mix (değer)',
      "same() missing a required argument: 'değer'",
    ),
  );
});

test("a call's arguments are freed when it returns", async () => {
  const outcome = await runApp([
    'import weakref',
    'class Big: ...',
    ...query('look(value)', '= `type(value).__name__`'),
    'big = Big(); seen = weakref.ref(big)',
    'look(big); del big',
    'print(seen())',
  ]);
  expect(outcome.stdout).toBe('None\n');
});

test('a wrong definition fails at its decorator, and a syntax error names its line of the Python file', async () => {
  const outcome = await runApp([
    'def attempt(doc):',
    '    def f(): ...',
    '    f.__doc__ = doc',
    '    try: kedi.query(f)',
    '    except Exception as error: print(type(error).__name__)',
    'for doc in (None, "kedi = 1", "kedi\\n", "kedi\\n> import: x"): attempt(doc)',
    ...query('broken()', '[a] = 1', 'stray text'),
  ]);
  expect(outcome.stdout).toBe(lines('ValueError', 'ValueError', 'KediParseError', 'KediParseError'));
  expect(outcome.stderr).toMatch(/KediParseError: .*app\.py:12:5: Text cannot stand alone.*\n +stray text/);
  expect(outcome.exitCode).toBe(1);
});

test('a failure is a KediExecutionError with its cause and the lines of the docstring', async () => {
  const outcome = await runApp([
    ...query('divide(n)', '@inner(m: int) -> int:', '    = `1 // m`', '= `inner(n)`'),
    ...query('fails(code)', FENCE, 'exec(code)', FENCE),
    ...query('unknown()', '= <nothing>'),
    'from kedi.errors import KediExecutionError',
    'try: divide(0)',
    'except KediExecutionError as error:',
    '    print(type(error.original).__name__, [(f.procedure_name, f.span.line) for f in error.frames])',
    '    print(error.render())',
    'for code in ("int(\'x\')", "{}[1]", "raise SystemExit(3)"):',
    '    try: fails(code)',
    '    except BaseException as error: print(type(error).__name__)',
    'try: unknown()',
    'except KeyError as error: print(str(error).splitlines()[0])',
  ]);
  const printed = outcome.stdout.split('\n');
  expect(printed[0]).toBe("ZeroDivisionError [('divide', 7), ('inner', 6)]");
  expect(outcome.stdout).toMatch(/ZeroDivisionError: .*\n.*\n.*app\.py:7:5 in divide\n.*\n.*app\.py:6:9 in inner\n/);
  expect(printed.slice(-5, -2)).toEqual(['KediValueExecutionError', 'KediKeyExecutionError', 'SystemExit']);
  expect(printed.at(-2)).toMatch(/^KeyError: unknown name 'nothing' \(Kedi sees a call's arguments/);
});

test('a failure that leaves two queries is one error, with the frames of both', async () => {
  const outcome = await runApp([
    ...query('inner()', '= `{}["k"]`'),
    ...query('outer(call)', '= `call()`'),
    'try: outer(inner)',
    'except KeyError as error: print(repr(error.original), [f.span.line for f in error.frames], error)',
  ]);
  expect(outcome.stdout).toMatch(
    /^KeyError\('k'\) \[10, 5\] KeyError: 'k'\nTraceback.*\n.*:10:5 in outer\n.*\n.*:5:5 in inner\n.*\n$/,
  );
});

test("a query waits for the calls that it did not read, and their failure is its own and not the run's", async () => {
  const model = await ModelServer.start({ expect: ['bad'], status: 400 }, { expect: ['good'], text: 'fine' });
  const outcome = await runApp(
    [
      ...query('unread(word)', '[answer] << Say <word>', '= done'),
      'try: unread("bad")',
      'except kedi.KediExecutionError as error: print(type(error).__name__)',
      'print(unread("good"))',
    ],
    model,
  );
  expect(outcome).toEqual({ exitCode: 0, stdout: 'ModelError\ndone\n', stderr: '' });
  expect(model.problems).toEqual([]);
});

test('tasks and threads ask at the same time, and the event loop goes on meanwhile', async () => {
  const words = ['one', 'two', 'three', 'four'];
  const model = await ModelServer.start(
    ...words.map((word) => ({ expect: [`Say ${word}`], text: word.toUpperCase(), hold: true })),
  );
  const running = runApp(
    [
      'import asyncio, inspect',
      ...query('async echo(word)', '[answer] << Say <word>', '= `word + answer`'),
      ...query('blocking(word)', '[answer] << Say <word>', '= `word + answer`'),
      'async def main():',
      '    threads = [asyncio.to_thread(blocking, word) for word in ("three", "four")]',
      '    print(await asyncio.gather(echo("one"), echo("two"), *threads), inspect.iscoroutinefunction(echo))',
      'asyncio.run(main())',
    ],
    model,
  );
  await model.request(3);
  for (const request of model.requests.toReversed()) request.release();
  expect((await running).stdout).toBe("['oneONE', 'twoTWO', 'threeTHREE', 'fourFOUR'] True\n");
});

test('more async queries can wait for a model than the event loop has threads for its own work', async () => {
  const count = 40;
  const model = await ModelServer.start(...Array.from({ length: count }, () => ({ text: 'ok', hold: true })));
  const running = runApp(
    [
      'import asyncio',
      ...query('async echo(n)', '[answer] << Say <n>', '= `answer`'),
      'async def main():',
      `    async with kedi.parallel(max_workers=${count}):`,
      `        print(len(await asyncio.gather(*map(echo, range(${count})))))`,
      'asyncio.run(main())',
    ],
    model,
  );
  await model.request(count - 1);
  for (const request of model.requests) request.release();
  expect((await running).stdout).toBe(`${count}\n`);
});

test('cancelling the task of a query gives up its model call and makes no further one', async () => {
  const model = await ModelServer.start({ text: 'never', hold: true }, { expect: ['again'], text: 'fine' });
  const project = new Project(
    app(
      'import asyncio, os',
      ...query('async slow(word)', '[a] << Say <word>', '> if: `word == "this"`:', '    [b] << More <a>', '= `a`'),
      'async def main():',
      '    task = asyncio.create_task(slow("this"))',
      '    while not os.path.exists("asked"): await asyncio.sleep(0.01)',
      '    task.cancel()',
      '    print(await asyncio.gather(task, return_exceptions=True), await slow("again"))',
      'asyncio.run(main())',
    ),
  );
  const running = run(project, { program: project.path('app.py'), model: 'openai:m', env: model.env });
  await model.request(0);
  project.write({ asked: '' });
  expect(await running).toEqual({ exitCode: 0, stdout: "[CancelledError('')] fine\n", stderr: '' });
  expect(model.requests).toHaveLength(2);
});

test('a tool may call a query, with one worker for both, and may be async under a running loop', async () => {
  const model = await ModelServer.start(
    { expect: ['Outer'], ...calls('look') },
    { expect: ['Inner'], text: 'deep' },
    { expect: ['deep'], text: 'done' },
    { expect: ['Outer'], ...calls('look') },
    { expect: ['Inner'], text: 'deep' },
    { expect: ['deep'], text: 'done' },
  );
  const outcome = await runApp(
    [
      'import asyncio',
      ...query('async inner()', '[a] << Inner', '= `a`'),
      '@kedi.tool(risk="read_only")',
      'async def look() -> str: return await inner()',
      ...query('outer()', '> use: look', '[a] << Outer', '= `a`'),
      'async def main():',
      '    with kedi.context(tools=[look], max_workers=1): print(outer())',
      '    with kedi.context(tools=[look], parallel=False): print(outer())',
      'asyncio.run(main())',
    ],
    model,
  );
  expect(outcome).toEqual({ exitCode: 0, stdout: 'done\ndone\n', stderr: '' });
  expect(model.problems).toEqual([]);
});

test.skipIf(isWindows)(
  'an interrupt ends a query and the calls that it has queued, and the program may go on',
  async () => {
    const model = await ModelServer.start({ expect: ['Say 1'], text: 'late', hold: true }, ...texts('a', 'b'));
    const session = await debugApp(
      { filters: [] },
      [
        'import os',
        ...query('chain(n)', '[a] << Say <n>', '[b] << Repeat <a>', '= `b`'),
        'print(os.getpid())',
        'try: chain(1)',
        'except KeyboardInterrupt: print(chain(2))',
      ],
      model,
    );
    await Promise.all([model.request(0), session.printed('\n')]);
    process.kill(Number(session.output()), 'SIGINT');
    expect(await session.finished()).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/\nb\n$/) });
    expect(model.requests).toHaveLength(3);
  },
);

test('a task belongs to the call that started it, and one that is never awaited fails that call', async () => {
  const model = await ModelServer.start({ fields: { task_summary: 'ok', final_result: { x: '1' } } }, { hold: true });
  const outcome = await runApp(
    [
      '@kedi.bind(file="team.kedi")',
      'def team(waits): ...',
      'print(team(True))',
      'try: team(False)',
      'except kedi.KediExecutionError as error: print(str(error).splitlines()[0])',
    ],
    model,
    {
      'team.kedi': lines(
        ...['> profile: helper:', '    > instructions: Be brief.', '> profile: lead:', '    > subagent: helper'],
        ...['> use: lead', '> task [job]: helper:', '    >> Find [x]'],
        ...['> if: `waits`:', '    > await: job', '= done'],
      ),
    },
  );
  expect(outcome).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^done\n.*job was never awaited/) });
});
