import { expect, test } from 'vitest';
import { limits } from '../../base/limits';
import { formatDiagnostics } from '../../grammar/diagnostics';
import { parse } from '../../grammar/parse';
import { FENCE } from '../support';
import { errorsOf, statementsOf } from './support';

/** Each program has exactly one error, on the line marked `!`. `¶` is a line break. */
const refused = [
  // Comments, text and Python
  ['!### Title', "'###' must stand alone"],
  ['!> show: a ####', "'###' must stand alone"],
  ['###¶!a ### b¶###¶> show: a', "'###' must stand alone"],
  ['!###¶a', 'never closed'],
  ['> export:¶!###¶  a', 'never closed'],
  ...[...'>]=~'].map((char) => [`!> show: a ${char} b`, `'${char}' must be escaped`]),
  ['!> show: <a> ~~', "'~' must be escaped"],
  ['!> show: <user>@host', "'@' must be escaped"],
  ['!> show: \\q \\¶  more', "cannot escape 'q'"],
  ['!> show: <a.b>', 'does not form a substitution'],
  ['!> show: <f(a>', "'>' must be escaped"],
  ['!> show: <f(a¶> show: b', 'does not end'],
  ['!> show: <f(a,)>', 'argument is empty'],
  ['!> show: <f(a `b`)>', 'whole argument'],
  ['!>> See [1]', 'Expected a name'],
  ['!= \\', 'text is missing'],
  ['![x] =', 'text is missing'],
  ['!> show:', 'text is missing'],
  ['![x] = ``', 'no Python'],
  ['![x] = `a¶[y] = `b`¶> show: `c`', 'backtick is never closed'],
  [`![x] = ${FENCE}python¶a = [1]¶${FENCE}`, 'Nothing may follow'],
  [`!${FENCE}¶a = 1`, 'fence is never closed'],
  ['!> show: a\rb', 'carriage return'],
  ['!>\0 \0', 'NUL'],
  // Statements
  ['!Hello¶and more', 'Text cannot stand alone'],
  ['[a] << Hello¶!and more', 'Text cannot stand alone'],
  ['> if: `a`:¶  >> Hello¶!and more', 'Text cannot stand alone'],
  ['!> system:¶  a = b', "Unknown directive 'system'"],
  ['> if: `a`:¶  `b`¶!> elif: `c`:¶  `d`¶> else:¶  `e`', "Unknown directive 'elif'"],
  ['!@f():¶> show: a', 'no statement'],
  ['!@f(): = a', 'Expected the end of the line'],
  ['!@f()¶  = a', "Expected ':'"],
  ['!@f(a, b:¶  = a¶> show: b', "'(' is never closed"],
  ['@f(¶  a,¶!):¶  = a', 'Expected a name'],
  ['!@é():¶  = a', "found 'é'"],
  ['![x: int | `y`] = a', 'Expected a name'],
  ['![x: int] := a', 'takes no type'],
  ...['> import: a', '> export: *', '> profile: p:¶    > effort: low', '@test: t:¶    > case: c:¶      `a`'].map(
    (line) => [`@f():¶!  ${line}`, 'cannot stand here'],
  ),
  ['!> package: p:¶  a: b', 'only in package.kedi'],
  ['= a¶> export: *¶!@f():¶  = b¶= c', 'Unreachable'],
  ['> if: `a`:¶  = b¶> else:¶  > if: `c`:¶    = d¶  > else:¶    = e¶!> show: f', 'Unreachable'],
  ['> if: `a`:¶  `b`¶`c`¶!> else:¶  `d`', "'> else:' cannot stand"],
  ['> loop [i]: `a`:¶  `b`¶> map:¶  `c`¶!> map:¶  `d`', "'> map:' cannot stand"],
  ['!> if: `a`¶  `b`¶> else:¶  `c`', "followed by ':'"],
  ['!> if: `a` flies¶  `b`', 'bare backticks'],
  ['!> loop: it flies:¶  `b`', "end in ':'"],
  ['!> if: it is [x]¶  `b`', 'output field'],
  // Parameters and fields
  ['!@f(a, a):¶  = a', "'a' is repeated"],
  ['!~T(a, a)', "'a' is repeated"],
  ['!@f(a = `1`, b):¶  = a', "required parameter 'b'"],
  ['!~T(a: int = `1`, b)', "required field 'b'"],
  ['!~T(a = `1`)', 'no type'],
  ['!~class(a)', 'keyword'],
  ['!~T(from)', 'keyword'],
  ['!~T(_a)', "starts with '_'"],
  // Output fields and references
  ['!> show: <f([a])>', 'output field'],
  ['![a] << b [c]', 'output field'],
  ['>> [a]¶!and [a]', "'a' is repeated"],
  ['>> [a]¶!and <f(<a>)>', 'read in the same prompt'],
  ['!>> [a] <<a>>', 'read in the same prompt'],
  ['![a] = <<b>>', 'reference'],
  ['!>> <f(<<b>>)>', 'reference'],
  ['> task [t]: p:¶!  >> <<b>>', 'reference'],
  ['> send: t:¶!  >> <<b>>', 'reference'],
  ['> send: t:¶!  >> [b]', 'output field'],
  ['!> instructions: <f()>', 'cannot call'],
  ['> instructions:¶  a¶!  [b]', 'output field'],
  ['!> instructions: <<a>>', 'reference'],
  ['!> instructions: a `b`', 'bare backticks'],
  // Directives
  ['> settings:¶!  temprature: 1', "no field 'temprature'"],
  ['> settings:¶!  seed:', 'no value'],
  ['> settings:¶!  seed: a `b`', 'Expected the end of the line'],
  ['> budget:¶!  tokens: 1', "no field 'tokens'"],
  ['> budget:¶  request_limit: 1¶!  request_limit: 2', 'repeated'],
  ['> budget:¶!  request_limit: -1', 'whole number'],
  ['> hooks:¶!  pre_tool_use: audit', 'in backticks'],
  ['!> adapter: a:', 'second colon'],
  ['!> model:', 'no value'],
  ['!> use: a b', 'one name'],
  ['!> history:', 'nothing in it'],
  ['@f():¶  > tool:¶!    colour: red', "no field 'colour'"],
  ['@f():¶  > tool:¶    name: a¶!    name: b', 'repeated'],
  ['@f():¶  > tool:¶    name: a¶!  > tool:¶    name: b', "'> tool:' cannot stand"],
  ['@f():¶  `a`¶!  > tool:¶    name: b', "'> tool:' cannot stand"],
  ['!> auto:¶  a', "'> auto:' cannot stand"],
  ['!> optimize: o:¶  >> a', "'> optimize:' cannot stand"],
  ['> task [t]: p:¶  >> a¶!  >> b', 'only one prompt'],
  ['> task_group:¶  > await: t¶  > process:¶!    = a', 'cannot return'],
  ['> task_group:¶!  > show: a', 'cannot stand in'],
  ...['output: T', 'subagent: s', 'max_agents: 1', 'workflow: w', 'defer: true'].map((m) => [
    `!> ${m}`,
    'cannot stand here',
  ]),
  ['> profile: p:¶  > output: A¶!  > output: B', 'only once'],
  ['> profile: p:¶  > workflow: dynamic¶!  > workflow: blocking', 'only once'],
  ['> profile: p:¶!  > workflow: serial', 'no workflow mode'],
  ['> profile: p:¶!  > workflow:', 'nothing in it'],
  ['!> mode: dynamic', 'Unknown directive'],
  ...[
    ['!    > effort: low', "cannot stand in '> workflow:'"],
    ['    > mode: dynamic¶!    > mode: dynamic', 'is repeated'],
    ['    > mode: blocking¶!    > tools: all', 'no control tools'],
    ['!    > tools: cancel_subagent', "needs 'wait_subagent'"],
    ['    > tools:¶      wait_subagent¶!      stop_subagent', 'no control tool'],
  ].map(([block, message]) => [`> profile: p:¶  > workflow:¶${block}`, message]),
  ['> profile: p:¶!  > max_agents: 0', 'above 0'],
  ['> profile: p:¶!  [a] = b', 'cannot stand in a profile'],
  ['> profile: p:¶!  > if: it rains¶    > effort: low', 'must be Python'],
  ['> capability: c:¶!  > output: T', 'cannot stand in a capability'],
  ['> profile: p:¶  > effort: low¶!> profile: p:¶  > effort: low', "'p' is repeated"],
  // Modules and suites
  ['> import: m:¶  a¶!  a', "'a' is repeated"],
  ['!> import: ../m', 'Expected a name'],
  ['!> export: a', "Only '*'"],
  ['!@bench: f:¶  > case: c:¶    `a`', "suite 'bench'"],
  ['@test: f:¶!  > data: d:¶    = `a`', "'@test:' suite"],
  ['@eval: f:¶!  > case: c:¶    `a`', "'@eval:' suite"],
  ['@eval: f:¶  > metric: a:¶    = `1`¶!  > metric: b:¶    = `1`', 'only one metric'],
];

test.each(refused)('%j: %s', (marked, message) => {
  const lines = marked.split('¶');
  const source = lines.map((line) => line.replace(/^!/, '')).join('\n');
  expect(parse(source, 'main.kedi').diagnostics).toMatchObject([
    { line: lines.findIndex((line) => line.startsWith('!')) + 1, message: expect.stringContaining(message) },
  ]);
});

test('a manifest declares one package', () => {
  const { diagnostics } = parse('> package: a:\n  b: c\n> package: d:\n  e: f', 'package.kedi');
  expect(diagnostics).toMatchObject([{ line: 3 }]);
});

test('a loop, or an if without an else, does not make what follows unreachable', () => {
  expect(statementsOf('> loop: `a`:', '  = b', '> if: `c`:', '  = d', '= e')).toHaveLength(3);
});

test('errors of every stage come together, in order, each with its line, a caret and a hint', () => {
  const source = '\uFEFF~T(_a)\r\n@f(a b):\r\n\t> shw: x\r\n\t= a=b\r\n> system: Be brief.';
  expect(formatDiagnostics('dir/main.kedi', source, parse(source, 'main.kedi').diagnostics).split('\n')).toEqual([
    "dir/main.kedi:1:4: The field '_a' starts with '_'.",
    '  ~T(_a)',
    '     ^',
    '  hint: Start its name with a letter.',
    "dir/main.kedi:2:6: Expected ')', but found 'b'.",
    '  @f(a b):',
    '       ^',
    expect.stringContaining("hint: Write '@name("),
    "dir/main.kedi:3:4: Unknown directive 'shw'.",
    '  \t> shw: x',
    '  \t  ^',
    "  hint: Did you mean '> show:'?",
    "dir/main.kedi:4:5: '=' must be escaped in text.",
    '  \t= a=b',
    '  \t   ^',
    "  hint: Write '\\=' for the character itself.",
    "dir/main.kedi:5:3: Unknown directive 'system'.",
    '  > system: Be brief.',
    '    ^',
    "  hint: '> system:' was removed. Write '> instructions:'.",
  ]);
});

test('a long line is clipped around the caret, and control characters do not reach the terminal', () => {
  const source = `> show: ${'a'.repeat(5000)}\x1b=${'b'.repeat(5000)}`;
  const [, line, caret] = formatDiagnostics('m.kedi', source, parse(source, 'm.kedi').diagnostics).split('\n');
  expect(line).toMatch(/^ {2}…a{79}\uFFFD=b{79}…$/);
  expect(caret.indexOf('^')).toBe(line.indexOf('='));
});

test('messages never quote strings, text or values', () => {
  const source = [
    '@f("sk-one"):',
    '  = a',
    '> use: sk-two',
    '> settings:',
    '  seed: `a` "sk-three"',
    '[a "sk-four] = b',
  ];
  const { diagnostics } = parse(source.join('\n'), 'm.kedi');
  expect(diagnostics).toHaveLength(4);
  expect(JSON.stringify(diagnostics)).not.toContain('sk-');
});

test.each([
  [
    'Blocks',
    (n) => Array.from({ length: n }, (_, i) => `${' '.repeat(i)}> if: \`a\`:\n`).join('') + ' '.repeat(n) + '`b`',
  ],
  ['Calls', (n) => `> show: ${'<f('.repeat(n)}a${')>'.repeat(n)}`],
  ['Brackets', (n) => `[x: ${'L['.repeat(n)}a${']'.repeat(n)}] = b`],
])('%s nest up to the limit, and past it give one error', (what, nested) => {
  expect(errorsOf(nested(limits.nesting))).toEqual([]);
  for (const depth of [limits.nesting + 1, 2000]) {
    expect(errorsOf(nested(depth))).toEqual([expect.stringContaining(`${what} nest more than ${limits.nesting} deep`)]);
  }
});

test('the limit on tokens counts all statements of a file together', () => {
  const statement = `> show: ${'<a>'.repeat(1000)}\n`;
  const fitting = Math.floor(limits.sourceTokens / parse(statement, 'm.kedi').tokenCount);
  expect(errorsOf(statement.repeat(fitting + 1))).toEqual([
    expect.stringMatching(`^${fitting + 1}:.* limit of ${limits.sourceTokens} tokens`),
  ]);
});

test.each(['> show: =\n', '[1] = a\n', '> else:\n'])('only the first errors of many %j are reported', (line) => {
  const { diagnostics } = parse(line.repeat(5000), 'm.kedi');
  expect(diagnostics.map(({ line }) => line)).toEqual(Array.from({ length: limits.diagnostics }, (_, i) => i + 1));
});
