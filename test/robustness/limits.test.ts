import { expect, test } from 'vitest';
import { limits } from '../../base/limits';
import { debugToStop, lines, refusal, Session } from '../support';

test('a source past a limit is refused by that limit, and the session can still launch another', async () => {
  const past = {
    'bytes.kedi': ['#'.repeat(limits.sourceBytes + 1), 'limit of 8 MiB'],
    'tokens.kedi': [`= ${'<a>'.repeat(2_000_000)}`, `limit of ${limits.sourceTokens} tokens`],
    'calls.kedi': [`= ${'<f('.repeat(1_000_000)}`, `more than ${limits.nesting} deep`],
    'types.kedi': [`[a: ${'list['.repeat(1_000_000)}`, `more than ${limits.nesting} deep`],
  };
  const session = new Session(lines('= fine'));
  await session.initialize();
  for (const [program, [text, explanation]] of Object.entries(past)) {
    session.project.write({ [program]: text });
    expect(await refusal(session, 'launch', { program })).toContain(explanation);
  }
  await session.request('launch', { program: 'main.kedi', noDebug: true });
  await session.request('configurationDone');
  expect((await session.finished()).stdout).toBe('fine\n');
});

test('64 files of 2 MiB load and can be shown, and the import that passes the limit is refused', async () => {
  const module = '[a] = 1\n# '.padEnd(2 ** 21, 'x');
  const names = Array.from({ length: limits.programBytes / module.length }, (_, at) => `part${at}`);
  const files = Object.fromEntries(names.map((name) => [`${name}.kedi`, module]));
  const main = lines(...names.map((name) => `> import: ${name}`));
  const { session, stop } = await debugToStop({ ...files, 'main.kedi': main }, { breakpoints: [65], filters: [] });
  const source = { path: session.project.path('part63.kedi') };
  expect((await session.request('source', { source, sourceReference: 0 })).content === module).toBe(true);
  const { exitCode, stderr } = await stop.finish();
  expect([exitCode, stderr.includes(`limit of ${limits.programBytes / 2 ** 20} MiB`)]).toEqual([1, true]);
});
