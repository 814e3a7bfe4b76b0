import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isWindows } from '../../base/platform';
import { readDotenv } from '../../src/launch/dotenv-file';
import { programEnvironment } from '../../src/launch/environment';
import { Project } from '../support';

const cases = JSON.parse(readFileSync(join(import.meta.dirname, 'dotenv-cases.json'), 'utf8'));

function read(file: string | Uint8Array, inherited = {}, project = new Project()) {
  const own = process.env;
  process.env = inherited;
  project.write({ '.env': file });
  return programEnvironment({}, project.dir).finally(() => (process.env = own));
}

test.skipIf(isWindows).for<{ name: string; file: string; inherited?: object; expect?: object }>(cases)(
  '$name',
  async ({ file, inherited, expect: expected }) => {
    const reading = read(file, inherited);
    if (expected) expect((await reading).variables).toEqual({ ...expected, PYTHON_DOTENV_DISABLED: '1' });
    else await expect(reading).rejects.toThrow(/\.env has a syntax error on line \d/);
  },
);

test('any value survives double quotes and a reference', async () => {
  const project = new Project();
  const value = fc.string({ unit: fc.constantFrom(...'a1 \n\t#$&\\\'"`=}é') });
  const property = fc.asyncProperty(value, async (text) => {
    const { variables } = await read(`A=${JSON.stringify(text)}\nB=\${A}\n`, {}, project);
    expect([variables.A, variables.B]).toEqual([text, text]);
  });
  await fc.assert(property, { seed: 21, numRuns: 200 });
});

test.for([
  ['is not saved as UTF-8', Buffer.from('A=hunter\xe9', 'latin1')],
  ['holds a NUL', 'A=hunter\0'],
  ['has a syntax error on line 4', 'A="1\n2"\n\nhunter two\n'],
  ['more than 1024 KiB', `A=${'hunter'.repeat(200_000)}`],
  ['more than 1024 KiB', `A=hunter\n${'A=${A}${A}\n'.repeat(60)}`],
] as const)('a refusal says "%s" and quotes nothing', async ([problem, file]) => {
  const message = await read(file).catch((error) => error.message);
  expect(message).toContain(problem);
  expect(message).not.toContain('hunter');
});

test('long runs of any one token are read whole', async () => {
  for (const token of ['${', '${:-', 'a ', '\\', ' ']) {
    const value = `x${token.repeat(100_000)}x`;
    expect((await read(`A=${value}`)).variables.A === value).toBe(true);
  }
});

test.skipIf(isWindows)('a named pipe that nobody writes is given up', async () => {
  const file = new Project().path('.env');
  execFileSync('mkfifo', [file]);
  await expect(readDotenv(file, 20)).rejects.toThrow('is a named pipe that was not written');
});
