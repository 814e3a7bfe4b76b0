import { expect, test } from 'vitest';
import { pythonOf } from '../../scripts/venv';
import { FENCE, lines, ModelServer, Project, run } from '../support';
import { app, debugApp, query } from './applications';

test('a docstring stops on its lines with Kedi variables, above its Python caller, and steps both ways', async () => {
  const session = await debugApp({ breakpoints: { 'app.py': [6] } }, [
    ...query('double(n)', '[a: int] = `n * 2`', '[b: int] = `a + 1`', FENCE, 'print(b)', FENCE, '= `b`'),
    'def main(start):',
    '    result = double(start)',
    '    print(result)',
    'main(4)',
  ]);
  let stop = await session.stopped();
  expect(stop.stack).toEqual(['double:6', 'main:13', '<module>:15']);
  expect(stop.frames[0]).toMatchObject({ source: { path: session.project.path('app.py') }, column: 5 });
  expect(await stop.locals()).toEqual({ n: '4', a: '8' });
  expect(await stop.watch('start', 1)).toBe('4');
  stop = await stop.back();
  expect([stop.line, await stop.locals()]).toEqual([5, { n: '4' }]);
  const visited: number[] = [];
  while (stop.line !== 14) visited.push((stop = await stop.next()).line);
  expect(visited).toEqual([6, 7, 10, 14]);
  expect((await stop.finish()).stdout).toBe('9\n9\n');
});

test('an async query stops above the coroutine that awaits it, and a bound file above its caller', async () => {
  const session = await debugApp(
    { breakpoints: { 'app.py': [6], 'p.kedi': [1] } },
    [
      'import asyncio',
      ...query('async greet(name)', '= Hello, <name>'),
      '@kedi.bind(file="p.kedi")',
      'def shout(text): ...',
      'async def main():',
      '    who = "Ada"',
      '    print(shout(await greet(who)))',
      'asyncio.run(main())',
    ],
    undefined,
    { 'p.kedi': lines('= `text.upper()`') },
  );
  const own = (stop: typeof first) => stop.stack.filter((_, at) => stop.frames[at].presentationHint !== 'subtle');
  const first = await session.stopped();
  expect(own(first)).toEqual(['greet:6', 'main:12', '<module>:13']);
  expect(await first.locals(1)).toEqual({ who: "'Ada'" });
  const second = await first.continue();
  expect(own(second)).toEqual(['shout:1', 'main:12', '<module>:13']);
  expect(await second.watch('text')).toBe("'Hello, Ada'");
  expect((await second.finish()).stdout).toBe('HELLO, ADA\n');
});

test("a query's model call stops, and is listed, at its line of the Python file, and its error stops once", async () => {
  const model = await ModelServer.start({ text: 'Oslo' });
  const session = await debugApp(
    { filters: ['model_input', 'exceptions'] },
    [...query('capital(land)', '[city] << Capital of <land>?', '= `city.missing`'), 'capital("Norway")'],
    model,
  );
  const asking = await session.stopped();
  expect(asking.stack.slice(-2)).toEqual(['capital:5', '<module>:8']);
  const failed = await asking.continue();
  expect([failed.reason, ...failed.stack]).toEqual(['exception', 'capital:6', '<module>:8']);
  const { calls } = await session.request('kediModelCalls', {});
  expect(calls).toMatchObject([{ line: 5, source: { path: session.project.path('app.py') } }]);
  expect((await failed.finish()).exitCode).toBe(1);
});

test('text that no file holds is served to the editor at a stop', async () => {
  const session = await debugApp({}, [
    'from kedi.lang import compile_program, parse_program',
    'programs = [parse_program(text) for text in ("= 1", "[a] = b\\n= <nothing>")]',
    'compile_program(programs[1]).run_main()',
  ]);
  const { frames, stack } = await session.stopped();
  const source = frames[0].source!;
  expect([stack[0], source.sourceReference]).toEqual(['<program>:2', expect.any(Number)]);
  const { content } = await session.request('source', { source, sourceReference: source.sourceReference! });
  expect(content).toBe('[a] = b\n= <nothing>');
});

test('a recording replays with no provider, and gives equal prompts their own answers in any order', async () => {
  const program = (order: string) =>
    app(
      'import asyncio',
      ...query('roll(player)', '[face] << Roll a die.', '= `face`'),
      ...query('async name(n)', '[word] << Name <n>.', '= `word`'),
      `print(sorted((player, roll(player)) for player in "${order}"))`,
      'async def main(): print(await asyncio.gather(name(1), name(2)))',
      'asyncio.run(main())',
    );
  const model = await ModelServer.start(
    ...['3', '5'].map((text) => ({ expect: ['Roll'], text })),
    { expect: ['Name 1'], text: 'one' },
    { expect: ['Name 2'], text: 'two' },
  );
  const project = new Project(program('ab'));
  const launch = { program: project.path('app.py'), model: 'openai:m', env: model.env };
  const expected = { exitCode: 0, stdout: lines("[('a', '3'), ('b', '5')]", "['one', 'two']"), stderr: '' };
  expect(await run(project, { ...launch, record: 'calls.jsonl' })).toEqual(expected);
  project.write(program('ba'));
  expect(await run(project, { ...launch, replay: 'calls.jsonl' })).toEqual(expected);
  expect(model.requests).toHaveLength(4);
});

test('a function breakpoint on a bound function stops once in each call, at the start of its file', async () => {
  const rows = ['@kedi.bind(file="p.kedi")', 'def shout(text): ...', 'shout("a"); shout("b")'];
  const session = await debugApp({ stopOnEntry: true }, rows, undefined, { 'p.kedi': lines('[a] = <text>', '= <a>') });
  const entry = await session.stopped();
  await session.request('setFunctionBreakpoints', { breakpoints: [{ name: 'shout' }] });
  await entry.resume();
  const stops = await session.walk('continue');
  expect(stops.map(({ reason, stack }) => `${reason} ${stack[0]}`)).toEqual(
    Array(2).fill('function breakpoint shout:1'),
  );
});

test("pytest's report of a failed query has none of our frames", async () => {
  const project = new Project({
    'test_it.py': lines('import kedi', ...query('ask()', '>> It is [n: int].', '= `n`'), 'def test_ask(): ask()'),
  });
  const model = await ModelServer.start({ status: 400 });
  const launch = { program: undefined, module: 'pytest', cwd: project.dir, python: pythonOf('pytest-venv') };
  const { stdout } = await run(project, { ...launch, model: 'openai:m', env: model.env });
  expect(stdout).toContain('test_it.py:5:5 in ask');
  expect(stdout).not.toMatch(/kedi(_kernel)?[\\/]\w+\.py/);
});
