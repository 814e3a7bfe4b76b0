import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from '../../base/secrets';
import { Timeline } from '../../src/run/timeline';
import { drainMarker } from '../../worker/protocol/messages';
import { debug, lines, prelude, run } from '../support';

test('shown text, prints, raw writes and children keep their order, and all precede the stop', async () => {
  const program =
    prelude('import os, subprocess, sys') +
    lines(
      '> show: one',
      '`print("two", end=" ")`',
      '`os.write(1, b"Content-Length: 3\\r\\n\\r\\n")`',
      '`subprocess.run([sys.executable, "-c", "print(4, end=str())"])`',
      '`print("oops", end="", file=sys.stderr)`',
      '= five',
    );
  const session = await debug(program, { breakpoints: [9] });
  const atStop = new Promise((resolve) => session.client.on('stopped', () => resolve(session.outcome)));
  const before = 'one\ntwo Content-Length: 3\r\n\r\n4';
  expect(await atStop).toMatchObject({ stdout: before, stderr: 'oops' });
  expect(await (await session.stopped()).finish()).toEqual({ exitCode: 0, stdout: `${before}five\n`, stderr: 'oops' });
});

test('output is decoded and masked across writes, and a held tail leaves at the end', async () => {
  const program = prelude(
    'import os',
    'for byte in "çay 日本 ".encode() + b"\\xff " + os.environ["MY_TOKEN"].encode() + b" old-canary hunt":',
    '    os.write(1, bytes([byte]))',
  );
  const { stdout } = await run(program, { inheritedEnv: { MY_TOKEN: 'old-canary' }, env: { MY_TOKEN: 'hunter2' } });
  expect(stdout).toBe('çay 日本 \ufffd [REDACTED] [REDACTED] hunt');
});

test('a client that stops reading holds the program up, and loses nothing', async () => {
  const program = prelude(
    'import os, select, sys',
    'written = 0',
    'while written < 2 ** 26 and select.select([], [1], [], 0.3)[1]:',
    '    written += os.write(1, b"x" * 4096)',
    'open("blocked", "w").close()',
    'print(written, end="", file=sys.stderr)',
  );
  const session = await debug(program);
  session.adapter.process.stdout.pause();
  await expect.poll(() => existsSync(session.project.path('blocked')), { timeout: 20_000 }).toBe(true);
  session.adapter.process.stdout.resume();
  const { stdout, stderr } = await session.finished();
  expect(stdout.length).toBe(Number(stderr));
  expect(stdout.length).toBeLessThan(2 ** 23);
});

test('an event falls between the output before and after it, however pipes and channel are delayed', () => {
  const nonce = 'nonce';
  const texts = fc.array(fc.string({ unit: 'grapheme' }), { minLength: 1, maxLength: 5 });
  const arrivals = fc.array(fc.tuple(fc.constantFrom('stdout', 'stderr', 'event'), fc.integer({ min: 1, max: 9 })));
  fc.assert(
    fc.property(texts, arrivals, (parts, schedule) => {
      const seen = { stdout: '', stderr: '' };
      const timeline = new Timeline(nonce, new Secrets(), {
        output: (category, text) => (seen[category] += text),
        event: () => Object.assign(seen, { stdout: `${seen.stdout}<event>`, stderr: `${seen.stderr}<event>` }),
      });
      const bytes = Buffer.concat(parts.flatMap((part) => [Buffer.from(part), drainMarker(nonce)]));
      const sent = { stdout: 0, stderr: 0, event: 0 };
      const deliver = (what: string, count: number) => {
        const [from, to] = [sent[what], (sent[what] += count)];
        if (what !== 'event') timeline.write(what, bytes.subarray(from, to));
        else parts.slice(from, to).forEach(() => timeline.report({ kind: 'ended', exitCode: 0 }));
      };
      for (const [what, count] of schedule) deliver(what, what === 'event' ? 1 : count);
      for (const what of Object.keys(sent)) deliver(what, bytes.length);
      const expected = parts.map((part) => `${part}<event>`).join('');
      expect(seen).toEqual({ stdout: expected, stderr: expected });
    }),
    { seed: 3, numRuns: 300 },
  );
});
