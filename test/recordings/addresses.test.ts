/** Equal requests keep their own answers, by the addresses of their calls. */
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { debugToStop, FENCE, lines, Project, run } from '../support';
import { echoModel } from './support';

const PRELUDE = [FENCE, 'import os, time', 'from concurrent.futures import ThreadPoolExecutor', FENCE];
const ROLL = [
  '@roll(n: int):',
  '  `time.sleep(0.1 * (n if os.environ["ORDER"] == "up" else 2 - n))`',
  '  [face] << Roll.',
  '  = <face>',
];
const inLanes = (count: number, body = 'got[n] = roll(n % 3)') => [
  '[got: Any] = `{}`',
  `> loop [n]: \`range(${count})\`:`,
  '  `pass`',
  '> map:',
  `  \`${body}\``,
  '> show: `[got[n] for n in range(3)]`',
];
const IN_THREADS = '> show: `list(ThreadPoolExecutor(3).map(roll, range(3)))`';

test('passes and threads keep their answers in any order, and after edits', async () => {
  const model = await echoModel();
  const project = new Project(lines(...PRELUDE, ...ROLL, ...inLanes(3), IN_THREADS));
  const [up, down] = ['up', 'down'].map((ORDER) => ({ ...model.env, ORDER }));
  const recorded = await run(project, { record: 'calls.jsonl', env: up });
  expect(new Set(recorded.stdout.match(/\(\d\)/g)).size).toBe(6);
  expect(await run(project, { replay: 'calls.jsonl', env: down })).toEqual(recorded);

  // An equal request above them, one more pass, and a change to the very statement that calls.
  const edited = inLanes(4, 'got[n] = roll(n % 3) + ""');
  project.write(lines(...PRELUDE, '[early] << Roll.', '`early`', ...ROLL, ...edited, IN_THREADS));
  expect(await run(project, { record: 'calls.jsonl', env: down })).toEqual(recorded);
  expect(model.prompts).toHaveLength(8);
});

test('a request that has moved to another place or pass is not paid for again', async () => {
  const model = await echoModel();
  const loop = (items: string) => [`> loop [item]: \`${items}\`:`, '  [said] << On <item>.', '  > show: <said>'];
  const project = new Project(lines(...loop('["oak", "elm"]'), '[last] << Roll.', '= <last>'));
  const recording = { record: 'calls.jsonl', env: model.env };
  await run(project, recording);
  project.write(lines('@roll():', '  [face] << Roll.', '  = <face>', ...loop('["ash", "oak", "elm"]'), '= <roll()>'));
  expect((await run(project, recording)).stdout).toBe('On ash. (4)\nOn oak. (1)\nOn elm. (2)\nRoll. (3)\n');
});

test('each call has an address of its own, which edits elsewhere leave as it is', async () => {
  const model = await echoModel();
  const program = (...more: string[]) =>
    lines(
      ...more,
      '@roll():',
      '  [face] << Roll.',
      '  = <face>',
      '> loop [n]: `range(2)`:',
      ...more.map((line) => `  ${line}`),
      '  `roll(), roll()`',
      '= end',
    );
  const addresses = async (text: string) => {
    const breakpoints = [text.trimEnd().split('\n').length];
    const { session } = await debugToStop(text, { breakpoints, env: model.env });
    const details = await Promise.all([1, 2, 3, 4].map((id) => session.request('kediModelCalls', { id })));
    return details.map(({ calls }) => calls[0].address);
  };
  const before = await addresses(program());
  expect(before.map((address) => address.replace(/#\w+/g, ''))).toEqual([
    'fragment@1 > roll:[face]',
    'fragment@1 > roll:[face]*2',
    'fragment@2 > roll:[face]',
    'fragment@2 > roll:[face]*2',
  ]);
  expect(await addresses(program('`1 + 1`', '[face] = six'))).toEqual(before);
});

test('a frozen recording with addresses and a hash seed replays', async () => {
  const model = await echoModel();
  const project = new Project(lines(...PRELUDE, ...ROLL, ...inLanes(3), '= <`os.environ["PYTHONHASHSEED"]`>'));
  const frozen = join(import.meta.dirname, 'version-1-addresses.jsonl');
  copyFileSync(frozen, project.path('calls.jsonl'));
  const { stdout } = await run(project, { replay: 'calls.jsonl', env: { ...model.env, ORDER: 'down' } });
  expect(stdout).toBe("['Roll. (1)', 'Roll. (2)', 'Roll. (3)']\n77\n");
});
