// A launch by a test's name, with the real pytest and unittest. The other runners are in test/editors.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { pythonOf } from '../../scripts/venv';
import { type Files, lines } from '../support';
import { connectAgent } from './support';

const PATIENT = { timeoutMs: 55_000 };
const SLOW = 180_000;

/** Its Python has debugpy, and pytest if that is asked for. */
async function agentWith(files: Files, runner: 'pytest' | 'unittest') {
  const where = ['-c', 'import sysconfig; print(sysconfig.get_path("purelib"), end="")'];
  const PYTHONPATH = runner === 'pytest' ? execFileSync(pythonOf('pytest-venv'), where).toString() : undefined;
  const agent = await connectAgent(files, { KEDI_PYTHON: pythonOf('bench-venv'), PYTHONPATH, A_API_KEY: 'hush-key-1' });
  return {
    ...agent,
    launch: (name: string, fields = {}) => agent.debug('launch', { test: name, ...fields, ...PATIENT }),
    refused: (name: string) => agent.refusal('launch', { test: name, ...PATIENT }),
  };
}

test(
  'pytest: one case stops on its first statement, and a name of none or of several says so',
  async () => {
    const { launch, refused, debug } = await agentWith(
      {
        'my tests/test_cart.py': lines(
          '\uFEFFimport pytest',
          'class TestCart:',
          '    @pytest.mark.parametrize("n", [1, 2], ids=["one", "a.py::b c"])',
          '    def test_sum(',
          '        self, n,',
          '    ):',
          '        """A docstring runs no code."""',
          '        total = n + 1',
          '        assert total == 0',
          'def test_sum(): pass',
        ).replaceAll('\n', '\r\n'),
        'test_broken.py': lines('import os', 'raise KeyError(os.environ["A_API_KEY"])', 'def test_broken(): pass'),
      },
      'pytest',
    );
    expect(await launch('my tests/test_cart.py::TestCart::test_sum[a.py::b c]')).toMatch(
      /in test_sum at my tests.test_cart\.py:8[^]*n = 2/,
    );
    expect(await debug('continue', PATIENT)).toContain('ended with exit code 1');
    await expect.poll(() => debug('output')).toContain('1 failed');
    expect(await launch('TestCart::test_sum', { breakpoints: [{ line: 9 }] })).toMatch(/\.py:9[^]*total = 2/);

    expect(await refused('test_sum')).toMatch(/2 tests match[^]*::TestCart::test_sum \(pytest[^]*\.py::test_sum /);
    expect(await refused('test_su')).toContain('No test matches "test_su"');
    expect(await refused('test_broken')).toMatch(/pytest could not load[^]*KeyError: '<redacted>'/);
  },
  SLOW,
);

test(
  "a pytest test that imports kedi, even through another module, goes to Kedi's debugger",
  async () => {
    const { launch, debug } = await agentWith(
      {
        'app.py': lines(
          'import kedi',
          '@kedi.query',
          'def double(n: int) -> int:',
          '    """kedi',
          '    = `n * 2`',
          '    """',
        ),
        'test_app.py': lines('from app import double', 'def test_double():', '    assert double(2) == 4'),
      },
      'pytest',
    );
    expect(await launch('test_double')).toContain('in test_double at test_app.py:3');
    expect(await debug('sessions')).toContain('kedi');
    expect(await debug('continue', PATIENT)).toMatch(/exit code 0[^]*1 passed/);
  },
  SLOW,
);

test(
  'unittest: by its dotted name, as its report has it, or by the method alone',
  async () => {
    const { launch, refused, debug } = await agentWith(
      {
        'cart.py': 'TOTAL = 3\n',
        'tests/test_cart.py': lines(
          'import unittest, cart',
          'class Base:',
          '    def test_sum(self):',
          '        self.assertEqual(cart.TOTAL, 4)',
          'class CartTest(Base, unittest.TestCase):',
          '    def test_sum_again(self): pass',
        ),
      },
      'unittest',
    );
    for (const name of ['tests.test_cart.CartTest.test_sum', 'test_sum (test_cart.CartTest.test_sum)', 'test_sum']) {
      expect(await launch(name)).toMatch(/in test_sum at tests.test_cart\.py:4/);
      await debug('continue', PATIENT);
      await expect.poll(() => debug('output')).toMatch(/3 != 4[^]*Ran 1 test /);
    }
    expect(await refused('tests.test_cart.CartTest.test_none')).toContain('No test matches');
  },
  SLOW,
);
