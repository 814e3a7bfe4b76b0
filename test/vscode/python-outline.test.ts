import fc from 'fast-check';
import { expect, test } from 'vitest';
import { importsKedi, pytestTests } from '../../grammar/python-outline';
import { lines } from '../support';

test('a file imports kedi only in its code, and only by that very name', () => {
  const yes = ['import kedi', '\uFEFFimport kedi as k', 'import os, kedi.lang', 'if x:\r\n\tfrom kedi.errors import E'];
  const no = ['import kedi_tools', 'from .kedi import x', 'import my.kedi', '# import kedi', '"""\nimport kedi\n"""'];
  expect([...yes, ...no].filter(importsKedi)).toEqual(yes);
});

const TESTS = lines(
  'def test_plain(',
  '    tmp_path,',
  '):',
  '    """kedi',
  'def test_in_a_string(): (',
  '    """',
  '    def test_nested(): ...',
  'class TestCart:',
  '    size = [',
  '1]  # )',
  '    @pytest.mark.asyncio',
  '    async def test_süm(self): ...',
  '    class TestInner:',
  '        def test_deep(self): ...',
  '    def helper(self): ...',
  'class Helper:',
  '    def test_not_collected(self): ...',
  'class Old(unittest.TestCase):',
  '    def testOld(self): ...',
);

test.each(['\n', '\r\n'])(
  'the tests that pytest would collect are found with their ids, in lines that end in %j',
  (end) => {
    expect(pytestTests(TESTS.replaceAll('\n', end))).toEqual([
      { name: 'test_plain', line: 1 },
      { name: 'TestCart::test_süm', line: 12 },
      { name: 'TestCart::TestInner::test_deep', line: 14 },
      { name: 'Old::testOld', line: 19 },
    ]);
  },
);

test('in a half-written file, each test that is found stands on its line', () => {
  fc.assert(
    fc.property(fc.nat(TESTS.length), fc.constantFrom('"', '"""', '(', ')', '\\', '#'), (at, typed) => {
      const text = TESTS.slice(0, at) + typed + TESTS.slice(at);
      for (const { name, line } of pytestTests(text))
        expect(text.split('\n')[line - 1]).toContain(name.split('::').at(-1));
    }),
    { seed: 18 },
  );
});
