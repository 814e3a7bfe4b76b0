import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDiagnostics } from '../../grammar/diagnostics';
import { directives } from '../../grammar/lexer/directive-syntax';
import { parse } from '../../grammar/parse';
import { KediParser } from '../../grammar/parser/parser';
import { stoppableLines } from '../../grammar/stoppable-lines';
import { FENCE } from '../support';
import { errorsOf, programOf, samples } from './support';

const runs = { seed: 7, numRuns: 2000 };
const piece = fc.constantFrom(
  ...'<>[]()`#=~@,:\\|/"\'* \t\n\nafé😀',
  ...['>>', '<<', ':=', '->', '###', FENCE, '\\\n', '\n  ', '<a>', '[a]', '`a`', '@f():', 'constructor', '__proto__'],
  ...[...directives.keys()].map((word) => `\n> ${word}:`),
);
const edited = fc
  .tuple(fc.constantFrom(...Object.values(samples)), fc.array(fc.tuple(fc.nat(), fc.nat(3), piece), { maxLength: 4 }))
  .map(([sample, edits]) =>
    edits.reduce(
      (text, [at, cut, added]) => text.slice(0, at % text.length) + added + text.slice((at % text.length) + cut),
      sample,
    ),
  );

test("the grammar passes Chevrotain's validation", () => {
  expect(() => new KediParser({ validate: true })).not.toThrow();
});

test.each([
  ['any characters', fc.string({ unit: 'binary' })],
  ['jumbled tokens', fc.string({ unit: piece, maxLength: 30, size: 'max' })],
  ['edited programs', edited],
])('%s give a plain JSON tree, and errors that point into the file', (_, sources) => {
  fc.assert(
    fc.property(sources, (source) => {
      const { program, diagnostics } = parse(source, 'main.kedi');
      const lines = source.split('\n');
      expect(JSON.parse(JSON.stringify(program))).toStrictEqual(program);
      for (const { line, column } of [...diagnostics, ...stoppableLines(program).values()]) {
        expect(column).toBeGreaterThan(0);
        expect(column).toBeLessThanOrEqual(lines[line - 1].length + 1);
      }
      for (const { message, hint } of diagnostics)
        expect(`${message}\n${hint}`).toMatch(/^(?!.*\bundefined\b).+\.\n.+[.?]$/);
      expect(formatDiagnostics('m', source, diagnostics).split('\n').filter(Boolean)).toHaveLength(
        4 * diagnostics.length,
      );
    }),
    runs,
  );
});

test('any text survives being escaped and parsed', () => {
  const protect = { ' ': '\\s', '\t': '\\t', '\n': '\\n' };
  fc.assert(
    fc.property(fc.string({ unit: piece, minLength: 1 }), (text) => {
      const escaped = text.replace(/[<>[\]=@#~`\\ \t\n]/g, (char) => protect[char] ?? `\\${char}`);
      expect(programOf(`= ${escaped}`).statements[0].value.segments).toEqual([{ kind: 'literal', text }]);
    }),
    runs,
  );
});

// A parser that was quadratic, or recursed along a list, would not get through these.
test.each([
  ['50,000 statements', '[a] = b <c>\n'.repeat(50_000), 0],
  ['a prompt of 50,000 rows', `>> a\n${'b <c>\n'.repeat(50_000)}`, 0],
  ['a line of 2 MB', `> show: ${'word '.repeat(400_000)}`, 0],
  ['a line of segments', `> show: ${'<a>`b`'.repeat(100_000)}`, 0],
  ['a line of blanks', `> model: a${' '.repeat(2_000_000)}b`, 0],
  ['a line of quotes', `@f(${'\\"'.repeat(1_000_000)}):\n  = a`, 1],
  ['an open backtick', `[a] = \`b\n${'[a] = b\n'.repeat(50_000)}`, 1],
  ['an open bracket', `~T(\n${'a,\n'.repeat(50_000)}`, 1],
  ['an open fence', `${FENCE}\n${'a\n'.repeat(50_000)}`, 1],
  ['an open comment', `###\n${'a\n'.repeat(50_000)}`, 1],
])('a source with %s is read to its end', (_, source, errors) => expect(errorsOf(source)).toHaveLength(errors));

test.each([
  ['a string of 8 MB', `a = "${'b'.repeat(8_000_000)}"`],
  ['an open string full of quotes', `a = "${'\\"'.repeat(1_000_000)}`],
])('in a fence, a run can stop at %s and after it', (_, statement) => {
  expect([...stoppableLines(programOf(`${FENCE}\n${statement}\nc = 1\n${FENCE}`)).keys()]).toEqual([1, 2, 3]);
});
