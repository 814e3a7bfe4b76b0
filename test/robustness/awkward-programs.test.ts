import { expect, test } from 'vitest';
import { isWindows } from '../../base/platform';
import { fenced, type Files, lines, run } from '../support';

const DOUBLE = ['@double(n: int) -> int:', '  = `n * 2`'];

async function expectOutput(files: Files, stdout: string) {
  expect(await run(files, { noDebug: false })).toEqual({ exitCode: 0, stdout, stderr: '' });
}

test('a program that closes its stdout can still show', () =>
  expectOutput(
    lines('`import os, sys; print("before"); sys.stdout.close(); os.close(1); os.close(2)`', '> show: <`1 + 1`>'),
    'before\n2\n',
  ));

test('a buffered stream in place of stdout keeps its order with show', () =>
  expectOutput(
    lines('`import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.buffer)`', '`print("one")`', '> show: two'),
    'one\ntwo\n',
  ));

test('a flood arrives whole, and invalid UTF-8 is replaced', async () => {
  const { stdout, exitCode } = await run(
    lines(
      ...fenced('import os', 'print("é" * 3_000_000)', 'os.write(1, b"a\\xff\\xfeb\\n")', 'print("\\ud800")'),
      '= end',
    ),
  );
  expect(exitCode).toBe(0);
  expect(stdout === `${'é'.repeat(3_000_000)}\na\ufffd\ufffdb\n\\ud800\nend\n`).toBe(true);
});

test.skipIf(isWindows)('a forked child ends with its fragment, and a pool can run prelude functions', () =>
  expectOutput(
    lines(
      ...fenced(
        'import multiprocessing, os, warnings',
        'warnings.simplefilter("ignore")',
        'def square(n): return n * n',
      ),
      ...fenced('if os.fork(): os.wait()', 'else: print("child")'),
      '> show: once',
      ...fenced('with multiprocessing.get_context("fork").Pool(2) as pool:', '    print(pool.map(square, [2, 3]))'),
    ),
    'child\nonce\n[4, 9]\n',
  ),
);

test('threads call procedures, also after the last statement', () =>
  expectOutput(
    lines(
      ...DOUBLE,
      ...fenced(
        'import atexit, threading',
        'from concurrent.futures import ThreadPoolExecutor',
        'with ThreadPoolExecutor(4) as pool:',
        '    print(sum(pool.map(double, range(100))))',
        'late = lambda: (threading.main_thread().join(), print(double(4)))',
        'threading.Thread(target=late).start()',
        'atexit.register(lambda: print(double(5)))',
      ),
      '> show: last',
    ),
    '9900\nlast\n8\n10\n',
  ));

test('asyncio, sqlite3 and signal work across fragments and procedures, and stdin is at its end', () =>
  expectOutput(
    lines(
      ...fenced('import asyncio, signal, sqlite3, sys', 'db = sqlite3.connect(":memory:")'),
      ...DOUBLE,
      '@ask(n: int) -> int:',
      '  = `db.execute("select ? + 1", (n,)).fetchone()[0]`',
      ...fenced(
        'async def main():',
        '    return ask(await asyncio.to_thread(double, 2))',
        'print(asyncio.run(main()))',
        'signal.signal(signal.SIGINT, lambda *_: print("caught", double(3)))',
      ),
      '`signal.raise_signal(signal.SIGINT)`',
      ...fenced('try: input()', 'except EOFError: print("eof", repr(sys.stdin.read()))'),
    ),
    "5\ncaught 6\neof ''\n",
  ));

test("a project's json.py and types.py break nothing, while its helper.py is found", () =>
  expectOutput(
    {
      'main.kedi': lines(...fenced('import helper'), '~Pair(a: int)', '> show: <`[helper.ANSWER, Pair(1).a]`>'),
      'helper.py': 'ANSWER = 42',
      'json.py': 'raise SystemExit("not this json")',
      'types.py': 'raise SystemExit("not these types")',
      'typing.py': 'raise SystemExit("not this typing")',
    },
    '[42,1]\n',
  ));
