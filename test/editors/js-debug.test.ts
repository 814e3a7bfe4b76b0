// Child sessions with the js-debug that code-server carries.
import { execFileSync } from 'node:child_process';
import { readdirSync, readlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import { type Files, lines } from '../support';
import { expectAllGone } from '../support/processes';
import { ensureEditor } from './support/install';

const PATIENT = { timeoutMs: 55_000 };

let prefix: string;
beforeAll(() => void (prefix = ensureEditor('code-server')));

/** The editor's own Node comes last, so that the programs run under ours. */
const agentWithJsDebug = (files: Files) =>
  connectAgent(files, { PATH: process.env.PATH + delimiter + join(prefix, 'bin'), A_API_KEY: 'hush-inherited-1' });

/** Also js-debug's watchdogs, which leave their parent and its environment. */
function processesIn(folder: string): number[] {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      return /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`).startsWith(folder) ? Number(pid) : [];
    } catch {
      return [];
    }
  });
}

const APP = {
  'main.js': lines(
    "const { execFileSync } = require('node:child_process');",
    "const run = (name) => execFileSync(process.execPath, ['kid.js', name], { stdio: 'inherit' });",
    "run('one');",
    "run('two');",
    "run('three');",
  ),
  'kid.js': lines(
    'const name = process.argv[2];',
    'const key = process.env.A_API_KEY;',
    "console.log('kid', name, key);",
  ),
};
const breakpoints = [{ path: 'kid.js', lines: [2] }];

test('breakpoints reach later children, a step stays in one, and clearing clears them everywhere', async () => {
  const { debug, refusal } = await agentWithJsDebug(APP);
  const first = await debug('launch', { program: 'main.js', breakpoints, ...PATIENT });
  expect(first).toMatch(/at kid\.js:2, thread \d+ of s1\.2 \(kid\.js[^]*name.* = 'one'/);
  expect(await debug('threads')).toMatch(/s1\.1 \(main\.js.*: running\n.*s1\.2 .*child of s1\.1: stopped/);
  expect(await debug('next', PATIENT)).toMatch(/at kid\.js:3[^]*key.* = '<redacted>'/);
  expect(await debug('continue', PATIENT)).toMatch(/at kid\.js:2, thread \d+ of s1\.3 [^]*'two'/);
  expect(await debug('restart', PATIENT)).toMatch(/at kid\.js:2[^]*name.* = 'one'/);

  await debug('set_breakpoints', { breakpoints: [] });
  expect(await debug('continue', PATIENT)).toContain('Session s1 ended');
  await expect.poll(() => debug('output')).toContain('kid three [REDACTED]');
  expect(await refusal('restart')).toContain('launch it again');
});

test('TypeScript stops in its own source, with the locals around a block, and at an uncaught error', async () => {
  const compilerOptions = {
    outDir: 'dist',
    rootDir: 'src',
    sourceMap: true,
    module: 'commonjs',
    types: [],
    noCheck: true,
  };
  const { debug, project } = await agentWithJsDebug({
    'package.json': '{}',
    'tsconfig.json': JSON.stringify({ compilerOptions: { ...compilerOptions, target: 'es2022' } }),
    'src/main.ts': lines("import { total } from './cart';", '', 'throw new Error(`sum ${total([3])}`);'),
    'src/cart.ts': lines(
      'type Prices = number[];',
      'export function total(prices: Prices, sum = 1): number {',
      '  for (const price of prices) {',
      '    sum += price;',
      '  }',
      '  return sum;',
      '}',
    ),
  });
  execFileSync(process.execPath, [createRequire(import.meta.url).resolve('typescript/bin/tsc')], { cwd: project.dir });
  for (const program of ['dist/main.js', 'src/main.ts']) {
    const stop = await debug('launch', { program, breakpoints: [{ path: 'src/cart.ts', line: 4 }], ...PATIENT });
    expect(stop).toMatch(/at src\/cart\.ts:4[^]*price.* = 3[^]*sum.* = 1/);
    expect(await debug('continue', PATIENT)).toMatch(/\(exception\) in .* at src\/main\.ts:3.*\nError: sum 4/);
    expect(await debug('output', { start: 0 })).not.toContain('Debugger attached');
    await debug('terminate');
  }
});

test('a child past the sixteenth runs without the debugger, and one pause and one continue reach all', async () => {
  const { debug } = await agentWithJsDebug({
    'main.js': lines(
      "const { fork } = require('node:child_process');",
      "const { once } = require('node:events');",
      'async function main() {',
      "  for (let count = 0; count < 16; count++) await once(fork('idle.js'), 'message');",
      "  console.log('all are up');",
      '}',
      'main();',
    ),
    'idle.js': lines("process.send('up');", 'setInterval(() => {}, 200);'),
  });
  const stop = await debug('launch', { program: 'main.js', breakpoints: [{ lines: [5] }], ...PATIENT });
  expect(stop).toMatch(/at main\.js:5[^]*idle\.js.* runs without the debugger, past the limit of 16/);
  expect((await debug('sessions')).match(/child of/g)).toHaveLength(16);

  await debug('continue', { timeoutMs: 0 });
  await debug('pause', PATIENT);
  await expect
    .poll(async () => (await debug('sessions')).match(/child of s1\.1: stopped/g), { timeout: 55_000 })
    .toHaveLength(15);
  await debug('status');
  await debug('continue', { timeoutMs: 0 });
  expect(await debug('sessions')).not.toContain('stopped');
});

test.each(['terminate', 'the end of the program', 'end of input', 'SIGTERM', 'SIGKILL'])(
  'no process is left after %s',
  async (ending) => {
    const { debug, project, client, pid } = await agentWithJsDebug(APP);
    await debug('launch', { program: 'main.js', breakpoints, ...PATIENT });
    const started = processesIn(project.dir).filter((each) => each !== pid);
    // js-debug and two programs, at least.
    expect(started.length).toBeGreaterThanOrEqual(3);
    if (ending === 'terminate') await debug('terminate');
    else if (ending === 'end of input') await client.close();
    else if (ending.startsWith('SIG')) process.kill(pid, ending);
    else {
      await debug('set_breakpoints', { breakpoints: [] });
      await debug('continue', PATIENT);
    }
    await expectAllGone(started);
    await expect.poll(() => processesIn(project.dir).filter((each) => each !== pid)).toEqual([]);
  },
);
