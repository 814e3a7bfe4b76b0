import { spawnSync } from 'node:child_process';
import { openSync, readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MaskedStream, Secrets } from '../../base/secrets';
import { MaskedBytes } from '../../src/cli/program-output';
import { ENTRY, fenced, lines, Project, run } from '../support';

const KEY = 'k7Jd92mQx41LpZ08';
const env = { SHOP_API_KEY: KEY };
const EVERY_BYTE = Buffer.from([...Array(256).keys()]);
const around = (text: string) => Buffer.concat([EVERY_BYTE, Buffer.from(text), EVERY_BYTE]);

/** With a `file`, standard output is appended to one that holds that text. */
function runBytes(program: string, args: string[], file?: string) {
  const project = new Project(program);
  if (file !== undefined) writeFileSync(project.path('out'), file);
  const { stdout, stderr } = spawnSync(process.execPath, [ENTRY, ...args], {
    cwd: project.dir,
    env: project.environment(env),
    stdio: ['ignore', file === undefined ? 'pipe' : openSync(project.path('out'), 'a'), 'pipe'],
  });
  return { stdout: stdout ?? readFileSync(project.path('out')), stderr: stderr.toString() };
}

describe('standard output under run', () => {
  const BINARY = lines(
    ...fenced(
      'import os, sys',
      'key, every = os.environ["SHOP_API_KEY"], bytes(range(256))',
      'sys.stdout.buffer.write(every + key.encode() + every)',
      'print(key, file=sys.stderr)',
    ),
  );

  test('is exact in a file, and in a pipe on request, while stderr stays masked', () => {
    const exact = { stdout: around(KEY), stderr: '[REDACTED]\n' };
    expect(runBytes(BINARY, ['run', 'main.kedi'], '')).toEqual(exact);
    expect(runBytes(BINARY, ['run', 'main.kedi', '--no-mask-stdout'])).toEqual(exact);
  });

  test('loses only its secrets in a pipe, and one line says so', () => {
    expect(runBytes(BINARY, ['run', 'main.kedi'])).toEqual({
      stdout: around('[REDACTED]'),
      stderr: expect.stringMatching(/^\[REDACTED\]\n.*masked.*--no-mask-stdout.*\n$/),
    });
  });

  test('keeps any bytes around a secret, however they are split', () => {
    const piece = fc.oneof(
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
      fc.string({ unit: 'binary' }).map((text) => Buffer.from(text)),
      fc.constantFrom('eda080', 'edb280', 'c080', 'f4908080', 'f09f98', 'efbbbf').map((hex) => Buffer.from(hex, 'hex')),
    );
    const bytes = fc.array(piece).map((pieces) => Buffer.concat(pieces));
    fc.assert(
      fc.property(bytes, fc.boolean(), bytes, fc.integer({ min: 1, max: 40 }), (before, hasKey, after, size) => {
        const withMiddle = (text: string) => Buffer.concat([before, Buffer.from(hasKey ? text : ''), after]);
        const [given, mask, parts] = [
          withMiddle(KEY),
          new MaskedBytes(new MaskedStream(new Secrets([KEY]))),
          [] as Buffer[],
        ];
        for (let at = 0; at < given.length; at += size) parts.push(mask.write(given.subarray(at, at + size)));
        expect(Buffer.concat([...parts, mask.end()]).toString('hex')).toBe(withMiddle('[REDACTED]').toString('hex'));
        expect(mask.hasChanged).toBe(hasKey);
      }),
      { seed: 6, numRuns: 300 },
    );
  });
});

describe.skipIf(process.platform === 'win32')('/dev/stdout and /dev/stderr open by name', () => {
  const BY_NAME = lines(
    '> show: one',
    ...fenced(
      'import os',
      'with open("/dev/stdout", "w") as out: print("two", os.environ["SHOP_API_KEY"], file=out)',
      'os.system("echo three > /dev/stdout; echo $SHOP_API_KEY > /dev/stderr")',
    ),
    '> show: four',
  );

  test('in a session, in order and masked', async () => {
    expect(await run(BY_NAME, { env })).toMatchObject({
      stdout: 'one\ntwo [REDACTED]\nthree\nfour\n',
      stderr: '[REDACTED]\n',
    });
  });

  test('in a run, and a redirected file keeps what it had', () => {
    const { stdout, stderr } = runBytes(BY_NAME, ['run', 'main.kedi'], 'earlier\n');
    expect([stdout.toString(), stderr]).toEqual([`earlier\none\ntwo ${KEY}\nthree\nfour\n`, '[REDACTED]\n']);
  });
});
