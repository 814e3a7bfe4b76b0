import fc from 'fast-check';
import { expect, test } from 'vitest';
import { limits } from '../../base/limits';
import { TaggedOutput } from '../../src/run/tagged-output';
import { originMarker, originTag } from '../../worker/protocol/output-origin';
import { commandLine, debug, lines, Project } from '../support';

const SECRET = 'correct-horse-battery-staple';
const FILES = {
  'main.kedi': lines(
    '> import: greeting',
    '> loop [n]: `range(3)`:',
    '  > show: pass <n>',
    '  [_] = `str(print("printed"))`',
    '> show: <greet()>',
    '> show: `"é" * 100_000`',
    '> show: `__import__("os").environ["SHOP_PASSWORD"]`',
    '= done',
  ),
  'greeting.kedi': lines('@greet():', '  > show: inside', '  = hello', '> export: *'),
  '.env': `SHOP_PASSWORD=${SECRET}\n`,
};
const PASSES = [0, 1, 2].flatMap((n) => [`main.kedi:3 pass ${n}\n`, ' printed\n']);

/** Each run of text with one origin. */
function placed(events: { category?: string; output: string; source?: { name?: string }; line?: number }[]): string[] {
  const runs: [place: string, text: string][] = [];
  for (const { output, source, line } of events.filter(({ category }) => category === 'stdout')) {
    const place = source ? `${source.name}:${line}` : '';
    if (runs.at(-1)?.[0] === place) runs.at(-1)![1] += output;
    else runs.push([place, output]);
  }
  return runs.map((run) => run.join(' '));
}

test('what `> show:` writes names its statement and its moment, live and in a trace, and other output none', async () => {
  const live = await debug(FILES, { trace: 'run.keditrace' });
  expect((await live.finished()).exitCode).toBe(0);
  const shown = placed(live.events('output'));
  expect(shown).toEqual([
    ...PASSES,
    'greeting.kedi:2 inside\n',
    'main.kedi:5 hello\n',
    `main.kedi:6 ${'é'.repeat(100_000)}\n`,
    expect.stringMatching(/^main.kedi:7 .?redacted.?\n$/i),
    ' done\n',
  ]);
  expect(live.events('output').find(({ source }) => source)?.source?.path).toBe(live.project.path('main.kedi'));

  const opened = await debug({}, { program: live.project.path('run.keditrace') });
  await opened.stopped();
  expect(placed(opened.events('output'))).toEqual(shown);
  const { source, kediMoment } = await opened.event('output', ({ output }) => output === 'pass 1\n');
  await opened.request('kediGoTo', { moment: kediMoment });
  const stop = await opened.stopped();
  expect(stop.frames[0]).toMatchObject({ line: 3, source });
  expect(await opened.request('evaluate', { expression: 'n', frameId: stop.frames[0]!.id })).toMatchObject({
    result: '1',
  });
});

test('a flood from one statement loses its links past the limit, but no text, and other statements keep theirs', async () => {
  const session = await debug(lines(`> loop [n]: \`range(${limits.linkedShows + 2})\`:`, '  > show: x', '> show: end'));
  await session.finished();
  expect(placed(session.events('output'))).toEqual([
    `main.kedi:2 ${'x\n'.repeat(limits.linkedShows)}`,
    ' x\nx\n',
    'main.kedi:3 end\n',
  ]);
});

test('a traced run prints the same bytes as a plain one', async () => {
  const project = new Project({
    'main.kedi': lines('> show: a', '[_] = `str(__import__("os").write(1, b"\\xfe"))`', '> show: b', '= c'),
  });
  const plain = await commandLine(project, ['run', 'main.kedi']);
  expect(plain.stdout).toMatch(/^a\n.b\nc\n$/);
  expect((await commandLine(project, ['run', '--trace', 'run.keditrace', 'main.kedi'])).stdout).toBe(plain.stdout);
});

test('however the stream is cut, each byte comes out once, with its own origin', () => {
  const marker = originMarker('0123456789ab');
  const byte = fc.constantFrom(0xfe, 0x30, 0x31, 0x0a, 0x5b);
  const piece = fc.record({ bytes: fc.array(byte), line: fc.option(fc.nat(9), { nil: undefined }) });
  fc.assert(
    fc.property(fc.array(piece), fc.array(fc.integer({ min: 1, max: 40 })), (pieces, cuts) => {
      const stream = Buffer.concat(
        pieces.flatMap(({ bytes, line }) => [
          ...(line === undefined ? [] : [originTag(marker, { path: 'a\nþ.kedi', line }, bytes.length)]),
          Buffer.from(bytes),
        ]),
      );
      const got: unknown[] = [];
      const output = new TaggedOutput(marker, (bytes, origin) =>
        bytes.forEach((each) => got.push([each, origin?.line])),
      );
      let at = 0;
      for (const length of [...cuts, stream.length]) output.write(stream.subarray(at, (at += length)));
      output.end();
      expect(got).toEqual(pieces.flatMap(({ bytes, line }) => bytes.map((each) => [each, line])));
    }),
    { seed: 19, numRuns: 500 },
  );
});
