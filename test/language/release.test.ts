import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  ask,
  calls,
  commandLine,
  debug,
  debugToStop,
  debugWithModel,
  DONE,
  fenced,
  lines,
  MODEL,
  PYTHON,
  run,
} from '../support';

const NOISY = [
  'from concurrent.futures import ThreadPoolExecutor',
  'class N:',
  '    def __init__(self, name): self.name = str(name); print("+" + self.name)',
  '    def __del__(self): print("-" + self.name)',
  '    def __str__(self): return self.name',
  'def mark(text="."): print(text)',
  'def fresh(name):',
  '    for at in range(2): yield N(f"{name}.{at}")',
  'def attempt(work):',
  '    try: work()',
  '    except (ValueError, TypeError): pass',
  'def fail(*_): raise ValueError',
];
const noisy = (...rows: string[]) => lines(...fenced(...NOISY), ...rows);
const words = (text: string) => text.trim().split(/\s+/).join(' ');

/** Each is the body of a procedure, and what it prints. A dot is the next Python that runs. */
const CASES: [name: string, body: string[], printed: string][] = [
  ['locals', ['[a: Any] = `N("a")`', '[b: Any] = `N("b")`'], '+a +b -a -b'],
  [
    'again',
    ['[a: Any] = `N(1)`', '[a: Any] = `N(2)`', '[a] := `N(3)`', '`a = None`', '`mark()`'],
    '+1 +2 -1 +3 -2 -3 .',
  ],
  ['checked', ['[a: list[N]] = `[N(1)]`', '[a] := `[N(2)]`', '`a = []`', '`mark()`'], '+1 +2 -1 -2 .'],
  ['refused', ['[a: int] = `N(1)`'], '+1 -1'],
  ['condition', ['> if: `N(1)`:', '  `pass`'], '+1 -1'],
  ['shown', ['> show: `N(1)`', '`mark()`'], '+1 1 -1 .'],
  [
    'argument',
    ['@take(a: Any):', '  [a] := `None`', '  `mark()`', '[t] = <take(`N(1)`)>', '`take(N(2))`'],
    '+1 -1 . +2 -2 .',
  ],
  ['result', ['@make() -> Any:', '  = `N(1)`', '`make(); mark()`'], '+1 -1 .'],
  ['iterator', ['> loop [a]: `[N(1), N(2)]`:', '  = done'], '+1 +2 -2 -1'],
  ['passes', ['[left: int] = `2`', '> loop: `left > 0`:', '  [a: Any] = `N(left)`', '  `left -= 1`'], '+2 -2 +1 -1'],
  ['failed', ['[a: Any] = `N(1)`', '> if: `True`:', '  `fail(a)`'], '+1 -1'],
  [
    'mapped',
    ['> loop [i]: `[1]`:', '  [a: Any] = `N(1)`', '> map:', '  [b: Any] = `N(2)`', '`mark()`'],
    '+1 +2 -1 -2 .',
  ],
  [
    'caught',
    [
      '[a: Any] = `N(1)`',
      '[last: Any] = `None`',
      ...fenced('try: fail(a.name)', 'except ValueError as error: last = error'),
      '`a = None`',
      '`mark()`',
    ],
    '+1 -1 .',
  ],
  ['nested', ['[a: Any] = `N(1)`', '@inner():', '  `mark(a.name)`', '`inner()`'], '+1 1 -1'],
  [
    'closure',
    [
      '@outer() -> Any:',
      '  [a: Any] = `N("kept")`',
      '  [b: Any] = `N("other")`',
      '  @helper():',
      '    `mark(a.name)`',
      '  @inner():',
      '    `helper()`',
      '  = `inner`',
      '[f: Any] = `outer()`',
      '`f()`',
      '`f()`',
      '[f] := `None`',
      '`mark()`',
    ],
    '+kept +other -other kept kept -kept .',
  ],
  [
    'redefined',
    ['> loop [a]: `fresh(1)`:', '  @inner(b: Any = `N("d")`):', '    `mark(a.name)`', '  `inner()`'],
    '+1.0 +d 1.0 +1.1 +d -d -1.0 1.1 -d -1.1',
  ],
  [
    'copied',
    ['[a: Any] = `N(1)`', '[b: Any] = `N(2)`', '[f: Any] = `a and (lambda: b.name)`', '`a = b = None`', '`mark(f())`'],
    '+1 +2 -1 2 -2',
  ],
  [
    'defined',
    ['[a: Any] = `N(1)`', ...fenced('def one(): return a', 'def two(): return one()', 'b = N(2)', 'two()'), '`mark()`'],
    '+1 +2 -2 . -1',
  ],
  [
    'broken',
    ['[a: Any] = `N(1)`', ...fenced('def one(): return a', 'def two(): return one()', 'fail(two())')],
    '+1 -1',
  ],
  [
    'generator',
    ['[a: Any] = `N(1)`', ...fenced('rows = (a for _ in "ab")', 'next(rows)'), '`a = None`', '`mark()`'],
    '+1 -1 .',
  ],
  [
    'threaded',
    [
      '@take(a: Any) -> Any:',
      '  = `N(2)`',
      '`with ThreadPoolExecutor() as pool: pool.submit(lambda: take(N(1)) and None)`',
      '`mark()`',
    ],
    '+1 +2 -1 -2 .',
  ],
  [
    'deferred',
    [
      '@gather() -> Any:',
      '  [shared: Any] = `None`',
      '  [readers: Any] = `[]`',
      '  > loop [i]: `[1]`:',
      '    `pass`',
      '  > map:',
      '    [shared] := `N(1)`',
      '    `readers.append(lambda: shared.name)`',
      '  = `readers`',
      '[kept: Any] = `gather()`',
      '`mark(kept[0]())`',
      '[kept] := `None`',
      '`mark()`',
    ],
    '+1 1 -1 .',
  ],
];
const ALL_CASES = noisy(
  ...CASES.flatMap(([name, body]) => [`@${name}():`, ...body.map((row) => `  ${row}`)]),
  ...CASES.map(([name]) => `\`attempt(${name}); mark("|")\``),
);
const ALL_PRINTED = CASES.map(([, , printed]) => printed);
const sections = (stdout: string) => stdout.split('|').slice(0, -1).map(words);

test('an object goes when its last variable is rebound or its scope ends', async () => {
  const { stdout, stderr } = await run(ALL_CASES);
  expect([sections(stdout), stderr]).toEqual([ALL_PRINTED, '']);
});

test('the history, steps and stops at errors change nothing of that', async () => {
  const stops = CASES.map(([name]) => ALL_CASES.split('\n').indexOf(`@${name}():`) + 2);
  const session = await debug(ALL_CASES, { breakpoints: { 'main.kedi': stops }, filters: ['exceptions'] });
  expect((await session.walk('next')).length).toBeGreaterThan(40);
  expect(sections(session.output())).toEqual(ALL_PRINTED);
});

test('nor do steps through Python, conditions and stops that look at the objects', async () => {
  const program = noisy(
    '@work():',
    '  [a: Any] = `[N(1)] * 300`',
    ...fenced('b = N(2)', 'mark(a[0].name)').map((row) => `  ${row}`),
    '  [a] := `None`',
    '  `mark()`',
    '`work(); mark("end")`',
  );
  const [start, last] = [NOISY.length + 4, NOISY.length + 9];
  const breakpoints = { 'main.kedi': [start, { line: last, condition: 'a[0].name == "1"' }] };
  const session = await debug(program, { breakpoints, history: false });
  expect((await session.walk('stepIn')).length).toBeGreaterThan(8);
  expect(words(session.output())).toBe('+1 +2 1 -2 -1 . end');
});

test('a test case and a metric let go before the next one runs', async () => {
  const program = noisy(
    '@work():',
    '  = done',
    '@test: work:',
    '  > case: failing:',
    '    `kept = N(1); fail()`',
    '  > case: next:',
    '    `mark()`',
    '@eval: work:',
    '  > data: rows:',
    '    = `[N(1), N(2)]`',
    '  > metric: seen(rows):',
    '    = `mark(rows.name) or 1`',
  );
  const printed = async (word: string) =>
    words((await commandLine(program, [word, 'main.kedi'], { env: { KEDI_PARALLEL: '0' } })).stdout);
  expect(await printed('test')).toMatch(/^\+1 -1 \. Tests:/);
  expect(await printed('eval')).toMatch(/^\+1 \+2 1 -1 2 /);
});

test('files are flushed, locks freed, descriptors closed and buffers given back', async () => {
  const { stdout, stderr } = await run(
    lines(
      ...fenced(
        'import sqlite3, weakref',
        'class Buffer(bytearray): __hash__ = object.__hash__',
        'alive = weakref.WeakValueDictionary()',
      ),
      '@save(text):',
      '  [file: Any] = `open("note.txt", "w")`',
      '  `file.write(text)`',
      '@lock():',
      '  [db: Any] = `sqlite3.connect("a.db", timeout=0)`',
      '  `db.executescript("create table if not exists t(n); insert into t values (1), (2), (3)")`',
      '  [rows: Any] = `db.execute("select n from t")`',
      '  `rows.fetchone()`',
      '`save("kept")`',
      '> loop [i]: `range(8)`:',
      '  [seen] = none',
      '> map:',
      '  `assert open("note.txt").read() == "kept"`',
      '`lock(); lock()`',
      '> loop [i]: `range(3000)`:',
      '  [file: Any] = `open("note.txt")`',
      '  [buffer: Any] = `alive.setdefault(i, Buffer(100_000))`',
      '  `assert len(alive) == 1 and file.fileno() < 50`',
      '= done',
    ),
  );
  expect([stdout, stderr]).toEqual(['done\n', '']);
});

test('a lane waits for a release that went to another, and a finalizer may call a procedure', async () => {
  const { stdout, stderr } = await run(
    lines(
      ...fenced(
        'import threading, time',
        'log, began = [], threading.Event()',
        'class Slow:',
        '    def __del__(self): began.set(); time.sleep(0.1); log.append("gone")',
        'class Calling:',
        '    def __init__(self, work): self.work = work',
        '    def __del__(self): self.work()',
      ),
      '@note():',
      '  [a: Any] = `[]`',
      '  `log.append("called")`',
      '> loop [i]: `range(2)`:',
      '  `pass`',
      '> map:',
      '  > if: `i == 0`:',
      '    [a: Any] = `Slow()`',
      '  > else:',
      '    `began.wait()`',
      '  `log.append("next")`',
      '[a: Any] = `Calling(note)`',
      '[a] := `None`',
      '= `log`',
    ),
  );
  expect([stdout, stderr]).toEqual(["['gone', 'next', 'next', 'called']\n", '']);
});

test('a pending call keeps no variable, and its stop shows the copies', async () => {
  const { session, model } = await debugWithModel(
    [
      ...fenced(...NOISY),
      MODEL,
      '@start():',
      '  [a: Any] = `N(1)`',
      '  [items: list[int]] = `[1, 2]`',
      '  >> Of <items>, the best is [best].',
      '`start(); mark("next")`',
    ],
    [{ fields: { best: '2' }, hold: true }],
    { filters: ['model_result'] },
  );
  await session.printed('next');
  expect(words(session.output())).toBe('+1 -1 next');
  (await model.request()).release();
  const stop = await session.stopped();
  expect(await stop.expand('items')).toEqual({ 0: '1', 1: '2' });
  await stop.finish();
});

test("captures, and a tool's arguments, result and error, go as variables do", async () => {
  const { stdout } = await ask(
    [
      ...fenced(
        ...NOISY,
        'from pydantic import BaseModel',
        'class Port(BaseModel):',
        '    name: str',
        '    def __del__(self): print("-" + self.name)',
        'def broken():',
        '    local = N("local")',
        '    raise ValueError',
      ),
      '@echo(port: Port) -> Port:',
      '  = `Port(name="result")`',
      '@work():',
      '  [own: Any] = `N("own")`',
      '  @peek():',
      '    = `own.name`',
      '  > approval: allow',
      '  > use:',
      '    echo',
      '    broken',
      '    peek',
      '  >> The port is [port: Port].',
      '  `port.name; mark()`',
      '`work(); mark("end")`',
    ],
    [
      calls('echo', { port: { name: 'given' } }),
      calls('broken'),
      calls('peek'),
      { fields: { port: { name: 'answer' } } },
      DONE,
    ],
  );
  const printed = words(stdout);
  expect(printed).toBe('+own -given -result -given +local -local . -answer -own end');
});

test('a step shows a result that is gone by then', async () => {
  const program = noisy('~Port(name)', '@make() -> Port:', '  = `Port(name="Dover")`', '`make()`', '`mark()`');
  const { session, stop } = await debugToStop(program, { breakpoints: { 'main.kedi': [NOISY.length + 5] } });
  const next = await stop.move('stepOut');
  const [returned] = await next.variables();
  expect([returned.name, (await session.children(returned))[0].value]).toEqual(['(return) make', "'Dover'"]);
  await next.finish();
});

type Step =
  | { kind: 'declare' | 'assign' | 'write' | 'return' | 'fail' | 'discard'; pick: number; source: Source }
  | { kind: 'branch' | 'loop'; body: Step[] };
interface Source {
  kind: 'new' | 'variable' | 'call' | 'attempt' | 'none';
  pick: number;
}

const sources = fc.record({
  kind: fc.constantFrom('new', 'new', 'variable', 'call', 'attempt', 'none'),
  pick: fc.nat(9),
}) as fc.Arbitrary<Source>;
const steps = (depth: number, exits: ('return' | 'fail')[]): fc.Arbitrary<Step[]> => {
  const kind = fc.constantFrom('declare', 'declare', 'declare', 'assign', 'write', 'discard', ...exits);
  const plain = fc.record({ kind, pick: fc.nat(9), source: sources });
  const block = () => fc.record({ kind: fc.constantFrom('branch', 'loop'), body: steps(depth - 1, exits) });
  return fc.array(depth ? fc.oneof(plain, plain, plain, block()) : plain, { minLength: 1, maxLength: 5 });
};

/** The same procedures in Kedi and in Python, where `del` stands for the end of a block. */
function translate(procedures: Step[][], prefix: string): { kedi: string[]; python: string[] } {
  const [kedi, python]: string[][] = [[], []];
  let count = 0;
  const block = (body: Step[], visible: string[], own: string[], depth: number, indent: number, number: number) => {
    const write = (inKedi: string, inPython: string) => {
      kedi.push('  '.repeat(depth) + inKedi);
      python.push(' '.repeat(indent) + inPython);
    };
    const variable = (pick: number) => [...visible, ...own][pick % (visible.length + own.length)];
    for (const step of body) {
      const name = `v${++count}`;
      if ('body' in step) {
        const inner = step.kind === 'loop' ? [name] : [];
        if (step.kind === 'loop') write(`> loop [${name}]: \`fresh(${count})\`:`, `for ${name} in fresh(${count}):`);
        else write('> if: `True`:', 'if True:');
        python.push(`${' '.repeat(indent + 1)}try:`);
        block(step.body, [...visible, ...own], inner, depth + 1, indent + 2, number);
        python.push(
          `${' '.repeat(indent + 1)}finally: ${[...inner.map((each) => `${each} = None`), 'pass'].join('; ')}`,
        );
        continue;
      }
      const { kind, pick } = step.source;
      const callee = number > 0 && `${prefix}${pick % number}`;
      const value =
        kind === 'variable'
          ? variable(pick)
          : kind === 'none'
            ? 'None'
            : kind === 'call' && callee
              ? `${callee}(${pick % 2 ? variable(pick) : `N(${count})`})`
              : kind === 'attempt' && callee
                ? `attempt(lambda: ${callee}(N(${count})))`
                : `N(${count})`;
      const target = variable(step.pick);
      if (step.kind === 'declare') {
        const declared = step.pick < own.length ? own[step.pick] : own[own.push(name) - 1];
        write(`[${declared}: Any] = \`${value}\``, `${declared} = ${value}`);
      } else if (step.kind === 'assign') write(`[${target}] := \`${value}\``, `${target} = ${value}`);
      else if (step.kind === 'write') write(`\`${target} = ${value}\``, `${target} = ${value}`);
      else if (step.kind === 'return') write(`= \`${value}\``, `return ${value}`);
      else write(...((step.kind === 'fail' ? ['`fail()`', 'fail()'] : [`\`${value}\``, value]) as [string, string]));
      if (step.kind === 'return') break;
    }
  };
  for (const [number, body] of procedures.entries()) {
    kedi.push(`@${prefix}${number}(given: Any) -> Any:`);
    python.push(`def ${prefix}${number}(given):`);
    block(body, [], ['given'], 1, 1, number);
  }
  const start = `attempt(lambda: ${prefix}${procedures.length - 1}(N(0))); mark("|")`;
  return { kedi: [...kedi, `\`${start}\``], python: [...python, start] };
}

const IS_FROM_3_14 = Number(/ 3\.(\d+)/.exec(execFileSync(PYTHON, ['-V'], { encoding: 'utf8' }))![1]) >= 14;
const inAnyOrder = (text: string) => text.replace(/-\S+( -\S+)*/g, (gone) => gone.split(' ').sort().join(' '));

test.each([
  // From 3.14 CPython clears a frame from its last local to its first, which is no rule of Kedi's.
  { exits: ['return'] as const, order: IS_FROM_3_14 ? inAnyOrder : (text: string) => text },
  // An error's frames last until it is handled, in CPython, so only what has gone by the next step is compared.
  { exits: ['return', 'fail'] as const, order: inAnyOrder },
])("generated programs that leave by $exits finalize in CPython's order", async ({ exits, order }) => {
  const programs = fc
    .sample(fc.array(steps(2, [...exits]), { minLength: 1, maxLength: 3 }), { seed: 14, numRuns: 120 })
    .map((procedures, at) => translate(procedures, `p${at}_`));
  const input = lines(...NOISY, ...programs.flatMap(({ python }) => python));
  const expected = sections(execFileSync(PYTHON, ['-'], { input, encoding: 'utf8' })).map(order);
  const { stdout, stderr } = await run(noisy(...programs.flatMap(({ kedi }) => kedi)));
  expect(stderr).toBe('');
  expect(expected).toHaveLength(120);
  for (const [at, printed] of sections(stdout).entries())
    expect(order(printed), programs[at].kedi.join('\n')).toBe(expected[at]);
  expect(sections(stdout)).toHaveLength(120);
});
