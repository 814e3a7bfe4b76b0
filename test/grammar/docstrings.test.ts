import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDefinition, programOfPython } from '../../grammar/docstrings';
import { stoppableLines } from '../../grammar/stoppable-lines';
import { FENCE, lines } from '../support';

const placesIn = (text: string) =>
  [...stoppableLines(programOfPython(text)).values()].map(({ line, column }) => `${line}:${column}`);

test('a docstring is a procedure whose statements have the places of the Python file', () => {
  const text = lines(
    '# def fake(): """kedi',
    "NOTE = \"def other(): '''kedi\"",
    'class Shop:',
    '    async def price(',
    '        self, item,',
    '    ):',
    "        r'''",
    '        kedi',
    '        > if: `item`:',
    `            ${FENCE}`,
    '            print("\\n")',
    `            ${FENCE}`,
    '        = `1`',
    "        '''",
    'def plain():',
    '    """Not Kedi."""',
    '    return """kedi',
    '    = no',
    '    """',
  );
  expect(programOfPython(text).statements).toMatchObject([{ kind: 'procedure', name: 'price', line: 7 }]);
  expect(placesIn(text).slice(1)).toEqual(['9:9', '10:13', expect.stringMatching(/^11:/), '13:9']);
  expect(programOfPython(text.replaceAll('\n', '\r\n'))).toEqual(programOfPython(text));
});

test("Python's escapes are read, and those that make or join lines move no statement", () => {
  const text = lines('def f():', '  """kedi', '  [a] = \\x41\\u00e9 \\', 'b\\n  [c] = d', '  = \\<a\\>', '  """');
  const [procedure] = programOfPython(text).statements;
  expect(procedure).toMatchObject({
    body: [
      { line: 3, value: { segments: [{ text: 'Aé b' }] } },
      { line: 4, target: { name: 'c' } },
      { line: 5, value: { segments: [{ text: '<a>' }] } },
    ],
  });
});

test('a docstring with an error is left out, and its definition gives the error at its place', () => {
  const docstring = 'kedi\n    [a] = 1\n    stray text\n    ';
  const text = lines('x = 1', 'def f():', `    """${docstring}"""`);
  expect(programOfPython(text).statements).toEqual([]);
  expect(parseDefinition(text, { name: 'f', line: 2, docstring }).diagnostics).toMatchObject([{ line: 5, column: 5 }]);
  expect(parseDefinition('', { name: 'f', line: 9, docstring }).diagnostics).toMatchObject([{ line: 9 }]);
});

test('whatever the margin and whatever stands before it, a statement keeps its line and column', () => {
  const before = fc.array(fc.constantFrom('', '# """', 'x = "def g():"', 'y = """a\nb"""', "def h(): 'kedi'"));
  const margin = fc.constantFrom('', ' ', '    ', '\t', '\t\t');
  fc.assert(
    fc.property(before, margin, (rows, blanks) => {
      const head = lines(...rows, 'def f():', '  """kedi');
      expect(placesIn(`${head}${blanks}= 1\n"""`).at(-1)).toBe(`${head.split('\n').length}:${blanks.length + 1}`);
    }),
    { seed: 18 },
  );
});
