import { describe, expect, test } from 'vitest';
import { stoppableLines } from '../../grammar/stoppable-lines';
import { FENCE } from '../support';
import { programOf, samples, statementsOf } from './support';

const literal = (text) => ({ kind: 'literal', text });
const text = (...segments) => ({
  kind: 'text',
  segments: segments.map((s) => (typeof s === 'string' ? literal(s) : s)),
});
const python = (source) => ({ kind: 'python', source });
const name = (name) => ({ kind: 'name', name });
const raw = (text) => ({ kind: 'raw', text });
const typeName = (name) => ({ kind: 'typeName', name });
const shown = (source) => statementsOf(`> show: ${source}`)[0].value;

describe('text', () => {
  test.each([
    ['  two  words  # note', 'two  words'],
    ['"q", {b}: (r) $5 * me@home / a|b', '"q", {b}: (r) $5 * me@home / a|b'],
    ['\\<\\>\\[\\]\\(\\)\\,\\=\\@\\#\\~\\`\\\\', '<>[](),=@#~`\\'],
    ['\\s a\\t\\n ', '  a\t\n'],
    ['a ~~ b', 'a ~ b'],
    ['one   \\  \n      two\\\nthree', 'one two three'],
    ['\\\n  late', 'late'],
    ['\u00a0kept\u00a0', '\u00a0kept\u00a0'],
  ])('%j reads as %j', (source, expected) => expect(shown(source)).toMatchObject(text(expected)));

  test('blanks between segments stay, and those at the ends go', () => {
    expect(shown(' < a >  <`b`> `c` ')).toMatchObject(text(name('a'), '  ', python('b'), ' ', python('c')));
  });

  test('only a lone bare fragment is native', () => {
    expect(shown('`a` ')).toMatchObject(python('a'));
    expect(shown('<`a`>')).toMatchObject(text(python('a')));
  });

  test('arguments are trimmed text or lone fragments', () => {
    const call = (name, ...values) => ({ kind: 'call', name, arguments: values });
    expect(shown('<f( a b , `1` , <g( )>\\, (x, <`2`>)>')).toMatchObject(
      text(call('f', text('a b'), python('1'), text(call('g'), ', (x'), text(python('2')))),
    );
  });
});

describe('Python', () => {
  test('only an escaped backtick changes in an inline fragment', () => {
    expect(shown('`"\\`\\\\" # ###\n + "\\n"`')).toMatchObject(python('"`\\\\" # ###\n + "\\n"'));
  });

  test('a fence is dedented and knows its lines', () => {
    const [procedure] = statementsOf('@f():', `  = ${FENCE} # note`, '    if a:', '', '      return "###"', FENCE);
    expect(procedure.body[0].value).toEqual({
      ...python('if a:\n\n  return "###"'),
      form: 'fence',
      line: 2,
      column: 5,
      sourceLine: 3,
    });
  });

  test.each([
    ['# c\n> import: a\n> export: *\n> profile: p:\n  > effort: low\n', true],
    ['> model: m\n', false],
    ['@f():\n  = a\n', false],
    ['[a] = ', false],
  ])('after %j, a fence is the prelude: %s', (before, isPrelude) => {
    const { prelude, statements } = programOf(`${before}${FENCE}\nimport os\n${FENCE}`);
    expect(prelude?.python.source).toBe(isPrelude ? 'import os' : undefined);
    expect(JSON.stringify(statements).includes('import os')).toBe(!isPrelude);
  });

  test('a file says whether it needs Python and which variables it binds', () => {
    expect(programOf('[a] = b\n@f(p):\n  >> [c]\n  [d] << e\n')).toMatchObject({
      usesPython: false,
      variableNames: ['a', 'p', 'c', 'd'],
    });
    expect(programOf('> loop [i]: `x`:\n  > await [r]: t')).toMatchObject({
      usesPython: true,
      variableNames: ['i', 'r'],
    });
    expect(programOf('~Unit()').usesPython).toBe(true);
  });
});

describe('statements', () => {
  test('comments between top-level statements part nothing, and a docstring stays with its procedure', () => {
    const source = ['@f():', '###', 'Doc', '###', '  = a', '> if: `a`:', '  `b`', '###', '###', '> else:', '  `c`'];
    expect(statementsOf(...source)).toMatchObject([{ docstring: 'Doc' }, { otherwise: [{ line: 11 }] }]);
  });

  test('each form of binding, and a return, is a kind of statement with its target and value', () => {
    expect(statementsOf('[ n : int ]=`1`', '[n] := a [b]', '[o: Order] << See <<n>>', '= <n>')).toMatchObject([
      { kind: 'init', line: 1, column: 1, target: { name: 'n', type: typeName('int') }, value: python('1') },
      { kind: 'assign', name: 'n', value: text('a ', { kind: 'target', name: 'b' }) },
      { kind: 'invoke', target: { name: 'o' }, text: text('See ', { kind: 'reference', value: name('n') }) },
      { kind: 'return', line: 4, value: text(name('n')) },
    ]);
  });

  test('types take unions, constants and fragments, over several lines', () => {
    const [init] = statementsOf('[x: A[  # note', '  "a#", -1, 0.5, ..., `b.C`, D | None', ']] = y');
    expect(init.target.type.arguments).toMatchObject([
      ...['"a#"', '-1', '0.5', '...'].map((source) => ({ kind: 'constant', source })),
      python('b.C'),
      { kind: 'union', members: [typeName('D'), typeName('None')] },
    ]);
  });

  test('an else pairs with the if at its own indentation, and a map with its loop', () => {
    const source = ['> if: `a`:', '  > if: <b> flies', '    `c`', '# note', '> else:', '  > loop: `d`:', '    `e`'];
    const [branch, loop] = statementsOf(...source, '> loop [i]: `f`:', '  `g`', '', '> map:', '  `h`');
    expect(branch.body[0]).toMatchObject({ kind: 'if', condition: text(name('b'), ' flies') });
    expect(branch.body[0].otherwise).toBeUndefined();
    expect(branch.otherwise).toMatchObject([{ kind: 'while', condition: python('d') }]);
    expect(loop).toMatchObject({
      kind: 'for',
      binder: 'i',
      iterable: python('f'),
      map: { line: 11, body: [{ line: 12 }] },
    });
  });

  test('a line joins the innermost block whose header is narrower, and a tab is 4 wide', () => {
    const [procedure, last] = statementsOf('@f():', '      `a`', '    > if: `b`:', '\t `c`', '\t`d`', ' `e`', '`f`');
    expect(procedure.body.map(({ line }) => line)).toEqual([2, 3, 5, 6]);
    expect(last.line).toBe(7);
  });

  test('a first block comment is the docstring, and is enough for a body', () => {
    const [first, second] = statementsOf(
      '@test():',
      '  ###',
      '',
      '  A',
      '   b',
      '',
      '  ###',
      '@g():',
      '  `a`',
      '  ###',
      '  ###',
    );
    expect(first).toMatchObject({ kind: 'procedure', name: 'test', docstring: 'A\n b', body: [] });
    expect(second.docstring).toBeUndefined();
  });
});

describe('prompts', () => {
  test('rows go on across blank and comment lines', () => {
    const [prompt, next] = statementsOf('>> One', '', '# note', '  [a: int] <<b>> two', '[c] <<d>>', '', '>> Next');
    const reference = { kind: 'reference' };
    expect(prompt.text).toMatchObject(
      text('One\n\n', { name: 'a' }, ' ', reference, ' two\n', { kind: 'target', name: 'c' }, ' ', reference),
    );
    expect(next).toMatchObject({ kind: 'prompt', line: 7 });
  });

  test.each([
    'print(x, end="")',
    'a == b <= c',
    '"a = b"',
    'lambda a=1: a',
    '(n := 1)',
    '{1: 2}',
    'imports',
    'a # b = c',
    '"""a \\""" = b"""',
  ])('the expression %s is a row', (source) =>
    expect(statementsOf('>> Say', `\`${source}\``)).toMatchObject([{ text: text('Say\n', python(source)) }]),
  );

  test.each([
    'n += 1',
    'n >>= 1',
    'a[0] = 1',
    'pass',
    'import os',
    'n: int',
    'f = lambda: 1',
    'a(); b()',
    'x = """a"b"""',
  ])('the statement %s ends the prompt', (source) =>
    expect(statementsOf('>> Say', `\`${source}\``)).toMatchObject([{ kind: 'prompt' }, { kind: 'fragment' }]),
  );
});

describe('agents, modules and suites', () => {
  test('a directive keeps its word and its value, fields, names or text', () => {
    expect(programOf(samples['agents.kedi']).statements).toMatchObject([
      { kind: 'directive', word: 'adapter', value: raw('pydantic') },
      { word: 'effort', value: raw('low') },
      { word: 'approval', value: python('decide') },
      { word: 'agent', value: raw('claude'), fields: [] },
      { value: raw('acp'), fields: [{ value: raw('helper --stdio') }, { name: 'env', fields: [{ name: 'MODE' }] }] },
      { word: 'settings', fields: [{ name: 'temperature', value: raw('0.2') }, { value: python('["END"]') }] },
      { word: 'mcp', fields: [{ name: 'command' }] },
      { word: 'artifacts', fields: [{ value: raw('false') }] },
      { word: 'history', value: raw('enabled'), fields: [] },
      { word: 'skills', fields: [{ name: 'enabled' }] },
      { word: 'hooks', fields: [{ value: python('audit') }] },
      { word: 'codemode', fields: [{ name: 'enabled' }, { items: [raw('tide-table')] }] },
      { word: 'requires', names: [{ name: 'mcp' }, { name: 'hooks' }] },
      { word: 'budget', fields: [{ value: raw('4') }] },
      { text: text('Write for ', name('reader'), '.\n\nQuote with <``> and sign ', python('name.upper()'), '.') },
      { word: 'use', names: [{ name: 'tide' }, { name: 'moon' }] },
    ]);
    expect(statementsOf('> model: a:b#c # note', '> fallback: `ids`', '> fallback:', '  a:b', '  c/d')).toMatchObject([
      { value: raw('a:b#c') },
      { values: [python('ids')] },
      { values: [raw('a:b'), raw('c/d')] },
    ]);
  });

  test('in instructions, an angle that forms no segment is literal text', () => {
    expect(statementsOf('> instructions: If a < b, end <n> with </to a="1"> or <  # note')[0].text).toMatchObject(
      text('If a < b, end ', name('n'), ' with </to a="1"> or <'),
    );
  });

  test('a profile or capability holds members, and a task statement names its handle', () => {
    expect(programOf(samples['tasks.kedi']).statements).toMatchObject([
      { kind: 'profile', docstring: 'Reviews restaurants.', members: [{ word: 'model' }, { kind: 'output' }] },
      { members: [{ kind: 'subagent', name: 'critic' }, { count: 2 }, { kind: 'workflow', mode: 'dynamic' }] },
      { word: 'use' },
      { kind: 'task', handle: 'job', profile: 'critic', prompt: { line: 15 } },
      { kind: 'send', interrupt: false, handle: 'job' },
      { kind: 'send', interrupt: true },
      { arms: [{ await: { result: 'review' }, process: [{ kind: 'show' }] }, { await: { handle: 'job' } }] },
    ]);
    const guarded = ['> capability: c:', '  > if: `a`:', '    > defer: true', '  > else:', '    > use: b'];
    expect(statementsOf(...guarded)[0]).toMatchObject({
      kind: 'capability',
      members: [{ kind: 'guard', body: [{ kind: 'defer', value: raw('true') }], otherwise: [{ word: 'use' }] }],
    });
  });

  test('exports, suites and a package stand apart from the statements of a file', () => {
    expect(programOf(samples['suites.kedi'])).toMatchObject({
      exports: [{ names: [{ name: 'plural' }] }],
      statements: [
        { kind: 'import', module: 'lib/words', names: [{ name: 'stem' }] },
        { kind: 'type', name: 'Form', fields: [{ name: 'word' }, { name: 'count', default: python('2') }] },
        {
          parameters: [{ name: 'word' }, { name: 'style', line: 10 }],
          returns: typeName('str'),
          tool: { fields: [{ name: 'risk' }, { value: raw('Uses `stem`.') }, { items: [raw('ValueError')] }] },
          body: [{ kind: 'optimize', name: 'ask', prompt: { line: 18 } }, { kind: 'return' }],
        },
        { body: [{ kind: 'auto' }] },
      ],
      suites: [
        { kind: 'test', name: 'plural', cases: [{ name: 'goose', body: { kind: 'fragment' } }] },
        { datasets: [{ word: 'data' }, { word: 'test_data' }], metric: { name: 'exact', dataset: 'words' } },
      ],
    });
    expect(programOf(samples['package.kedi'], 'package.kedi').package).toMatchObject({
      name: 'tides',
      fields: [{ value: raw('1.2.0') }, { name: 'source' }, { items: [raw('httpx>=0.27')] }],
    });
  });
});

test.each(Object.entries(samples))('%s reads the same however it is saved', (file, source) => {
  const clean = programOf(source, file);
  for (const saved of [`\uFEFF${source}`, source.replaceAll('\n', '\r\n'), source.trimEnd()]) {
    expect(programOf(saved, file)).toEqual(clean);
  }
  const withoutColumns = (tree) => JSON.stringify(tree, (key, value) => (key === 'column' ? undefined : value));
  const tabbed = source.replace(/^ +/gm, (blanks) => '\t'.repeat(blanks.length / 2));
  expect(withoutColumns(programOf(tabbed, file))).toBe(withoutColumns(clean));
});

test('a run can stop at statements, but not at their further lines, members, tool blocks or suites', () => {
  const stops = (source) => [...stoppableLines(programOf(source)).keys()];
  expect(stops(samples['tasks.kedi'])).toEqual([1, 8, 13, 14, 16, 18, 20, 21, 23, 24]);
  expect(stops(samples['suites.kedi'])).toEqual([1, 6, 8, 17, 18, 19, 21, 22, 27, 31, 33, 35, 36]);
  const flow = `${FENCE}\na\n${FENCE}\n> if: \`a\`:\n  >> b\n  c\n> else:\n  > loop [i]: \`d\`:\n    \`e\`\n  > map:\n    \`f\``;
  expect(stops(flow)).toEqual([1, 2, 4, 5, 8, 9, 11]);
  expect(stoppableLines(programOf(flow)).get(11)).toEqual({ line: 11, column: 5 });
});
