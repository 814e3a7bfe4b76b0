/** One cause gives one report, and costs nothing more once it is known. */
import { expect, test } from 'vitest';
import { debug, FENCE, lines, ModelServer, Project, run } from '../support';
import { echoModel } from './support';

const asking = (count: number, words: string, ...more: string[]) =>
  lines(`> loop [n]: \`range(${count})\`:`, ...more, `  [said] << ${words} <n>.`);
const tracebacks = (text: string) => text.match(/^Traceback/gm)?.length;

test('of many misses the first is explained and the rest are counted, in a run and in an eval', async () => {
  const model = await echoModel();
  const project = new Project(asking(3, 'On'));
  await run(project, { record: 'calls.jsonl', env: model.env });
  const replay = { replay: 'calls.jsonl', env: model.env };

  project.write(asking(800, 'About') + '[last] << Another.\n');
  const { exitCode, stderr } = await run(project, replay);
  expect([exitCode, tracebacks(stderr)]).toEqual([1, 1]);
  expect(stderr).toMatch(/-.*On 0\..*\n\+.*About 0\.[^]*\n800 more jobs failed in the same way\.\n$/);

  project.write(
    lines(
      ...['@ask(n: int):', '  [said] << About <n>.', '  = <said>'],
      ...[
        '@eval: ask:',
        '  > data: rows:',
        '    = `list(range(40))`',
        '  > metric: size(rows):',
        '    = `len(ask(rows))`',
      ],
    ),
  );
  const evaluated = await run(project, { ...replay, eval: true });
  expect(tracebacks(evaluated.stderr)).toBe(1);
  expect(evaluated.stderr).toContain('39 more jobs failed with the same ReplayMissError.');
});

test.each([
  ['model calls', asking(50, 'On'), {}],
  ['map bodies', lines('> loop [n]: `range(50)`:', '  `pass`', '> map:', '  `{}[f"item {n}"]`'), {}],
  ['map bodies in turn', lines('> loop [n]: `range(50)`:', '  `pass`', '> map:', '  `{}[n]`'), { KEDI_PARALLEL: '0' }],
])('50 %s that fail in the same way give one stop and one traceback, with a count', async (_, source, env) => {
  const model = await ModelServer.start({ status: 401 });
  const session = await debug(source, { filters: ['exceptions'], env: { ...model.env, ...env } });
  await (await session.stopped()).resume();
  const { exitCode, stderr } = await session.finished();
  expect([exitCode, tracebacks(stderr)]).toEqual([1, 1]);
  expect(stderr).toContain('49 more jobs failed in the same way.');
});

test('jobs that fail in different ways are each reported', async () => {
  const model = await ModelServer.start({ expect: ['On 0'], status: 401 }, { expect: ['On'], status: 404 });
  const { stderr } = await run(asking(4, 'On'), { env: { ...model.env, KEDI_PARALLEL: '2' } });
  expect(tracebacks(stderr)).toBe(2);
  expect(stderr).toMatch(/HTTP 401/);
  expect(stderr).toMatch(/HTTP 404.*\n2 more jobs/);
});

test('nothing more is sent once the recording cannot be written', async () => {
  const model = await echoModel();
  const source = lines(
    ...[FENCE, 'import os', FENCE, '[first] << First.', '`first`'],
    `\`os.truncate("calls.jsonl", 256 << 20)\``,
  );
  const { exitCode, stderr } = await run(source + asking(200, 'On'), { record: 'calls.jsonl', env: model.env });
  expect([exitCode, tracebacks(stderr)]).toEqual([1, 1]);
  expect(stderr).toMatch(/Cannot write the recording .*\nUntil then it had kept 1 answer, 1 from this run\./);
  // The first, and those that were in flight.
  expect(model.prompts.length).toBeLessThanOrEqual(9);
});
