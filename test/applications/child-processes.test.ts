import { expect, test } from 'vitest';
import { commandLine, debug, fenced, lines } from '../support';

const METHODS = process.platform === 'win32' ? ['spawn'] : ['spawn', 'forkserver'];

test.each(METHODS)(
  "a pool that starts by %s runs a prelude's functions and classes, or says why not",
  async (method) => {
    const session = await debug(
      {
        'main.kedi': lines(
          ...fenced(
            'import dataclasses, multiprocessing',
            '@dataclasses.dataclass',
            'class Box:',
            '    size: int',
            'def grow(box): return Box(box.size * int(args.by))',
            'if multiprocessing.parent_process(): raise OSError("only once")',
            'def lost(n): return n',
          ),
          ...fenced(
            `with multiprocessing.get_context("${method}").Pool(1) as pool:`,
            '    print(pool.map(grow, [Box(2), Box(3)]))',
            '    pool.map(lost, [1])',
          ),
        ),
      },
      { args: ['--by', '10'], filters: [] },
    );
    expect(await session.finished()).toEqual({
      exitCode: 1,
      stdout: '[Box(size=20), Box(size=30)]\n',
      stderr: expect.stringContaining(
        'lost of main.kedi cannot be used in a spawned process: there the prelude ended with OSError: only once',
      ),
    });
  },
);

test('a prelude that starts processes itself does not start them again in each child', async () => {
  const source = lines(
    ...fenced(
      'import concurrent.futures, multiprocessing',
      'def square(n): return n * n',
      'with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:',
      '    squares = list(pool.map(square, [2, 3]))',
    ),
    '= `squares`',
  );
  expect(await commandLine(source, ['run', 'main.kedi'])).toEqual({ exitCode: 0, stdout: '[4, 9]\n', stderr: '' });
});

test.each(METHODS)('a child of a Python program that starts by %s imports kedi, and cannot call it', async (method) => {
  const source = lines(
    'import multiprocessing, kedi',
    '@kedi.query',
    'def echo(word: str) -> str:',
    '    """kedi',
    '    = <word>',
    '    """',
    'def square(n): return n * n',
    'if __name__ == "__main__":',
    `    with multiprocessing.get_context("${method}").Pool(1) as pool:`,
    '        print(pool.map(square, [2, 3]), echo("parent"))',
    '        pool.map(echo, ["child"])',
  );
  expect(await commandLine({ 'app.py': source }, ['run', 'app.py'])).toEqual({
    exitCode: 1,
    stdout: '[4, 9] parent\n',
    stderr: expect.stringContaining("only in the program's own process"),
  });
});
