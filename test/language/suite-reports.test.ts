/** What tests and evals say when something went wrong, and the options for CI. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commandLine, CommandLine, debug, FENCE, lines, ModelServer, Project, run } from '../support';
import { MODEL_KEY } from '../support/model-server';
import { PYTHON } from '../support/project';
import { Pty } from '../support/pty';

const cases = (...bodies: string[][]) => [
  '@test: t:',
  ...bodies.flatMap((body, at) => [`  > case: c${at}:`, ...[FENCE, ...body, FENCE].map((line) => `    ${line}`)]),
];

/** Each test case's name, the tag within it and that tag's message, as a real XML parser reads them. */
function junitCases(path: string): string[][] {
  const script = `import json, sys, xml.etree.ElementTree as E
print(json.dumps([[c.get("name"), *(x for e in c for x in (e.tag, e.get("message", "")))] for c in E.parse(sys.argv[1]).iter("testcase")]))`;
  return JSON.parse(execFileSync(PYTHON, ['-c', script, path], { encoding: 'utf8' }));
}

test('a failed assert shows its values, evaluates each once, and leaves the exception as it was', async () => {
  const project = new Project(
    lines(
      FENCE,
      'import os',
      'def check(n):',
      '    assert n < 3',
      FENCE,
      '@double(n: int) -> int:',
      '  = `n * 2`',
      ...cases(
        ['n = 2', 'assert double(n) == 5'],
        ['stack = [1, 2]', 'assert stack.pop() == 1 and stack.pop(), "in <order> & \\x1b"'],
        ['got = {"a": [1, 2]}', 'try:', '    assert got == {"a": [1, 3]}', 'finally:', '    got.clear()'],
        ['check(7)'],
        ['try:', '    check(7)', 'except AssertionError as error:', '    assert error.args == ()'],
        ['text = "x" * 220 + os.environ["OPENAI_API_KEY"] + "y" * 500', 'assert text + "a" == text + "b"'],
        ['1 / 0'],
      ),
    ),
  );
  const { env } = await ModelServer.start();
  const { stdout, stderr } = await commandLine(project, ['test', 'main.kedi', '--junit', 'out/t.xml'], { env });
  expect(stdout.split('\n').slice(1, 6)).toEqual([
    '- t::c0: FAIL: assert 4 == 5',
    '- t::c1: FAIL: in <order> & \x1b',
    "- t::c2: FAIL: assert {'a': [1, 2]} == {'a': [1, 3]}",
    '- t::c3: FAIL: assert 7 < 3',
    '- t::c4: OK',
  ]);
  expect(stderr).toContain('AssertionError: assert 4 == 5\n  where 4 = double(2)\n');
  expect(stderr).toContain('\nassert 2 == 1\n  where 2 = [1].pop()\n');
  expect(stderr).toContain("first difference at ['a'][1]: 2 != 3\n");
  expect(stderr).toMatch(/first difference at character 749: \.\.\.y+a' != \.\.\.y+b'\n/);
  expect(stdout + stderr + readFileSync(project.path('out/t.xml'), 'utf8')).not.toContain(MODEL_KEY.slice(0, 14));
  const found = junitCases(project.path('out/t.xml'));
  expect([found[1], found[4], found[6]]).toEqual([
    ['t::c1', 'failure', 'in <order> & \ufffd'],
    ['t::c4'],
    ['t::c6', 'error', 'ZeroDivisionError: division by zero'],
  ]);
});

test('what a name hides stays out of asserts, rows and JUnit', async () => {
  const project = new Project(
    lines(
      FENCE,
      'WORD = "sword" + "fish"',
      FENCE,
      '@same(user: dict) -> str:',
      '  = `user["password"]`',
      ...cases(
        ['assert {"password": WORD, "n": 1} == {"password": "x", "n": 1}'],
        ['password = WORD', 'assert len(password) == len(password.upper()) + len(str(password))'],
        ['user = {"api_key": WORD}', 'assert user["api_key"] == user.get("api_key") + "!"'],
        ['tokens = ["a", "b"]', 'assert tokens == ["a"]'],
      ),
      '@eval: same:',
      '  > data: user:',
      '    = `[({"name": "Ann", "password": WORD}, {"api_key": WORD * 2})]`',
      '  > metric: m(user):',
      '    = `same(user) == ""`',
    ),
  );
  let shown = '';
  for (const command of ['test', 'eval']) {
    const { stdout, stderr } = await commandLine(project, [command, 'main.kedi', '--junit', 't.xml']);
    shown += stdout + stderr + readFileSync(project.path('t.xml'), 'utf8');
  }
  expect(shown).not.toMatch(/swordfish/i);
  expect(shown).toContain("assert {'password': '*********', 'n': 1} ==");
  expect(shown).toContain("where 9 = len('*********')");
  expect(shown).toContain("assert ['a', 'b'] == ['a']");
  expect(shown).toContain("input:    {'name': 'Ann', 'password': '*********'}");
});

test('an assert decides as CPython does, after the same calls and tests of truth', async () => {
  const { condition } = fc.letrec<{ condition: string }>((tie) => ({
    condition: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('f(0)', 'f(1)', 'f(n=2)', 'f(*[1])', 'T(0)', 'T(1)', 'all(f(n) for n in (1, 0))', '(w := f(0))'),
      fc
        .tuple(tie('condition'), fc.constantFrom('and', 'or', '==', 'is not'), tie('condition'))
        .map((all) => `(${all.join(' ')})`),
      tie('condition').map((inner) => `(not ${inner})`),
      fc.constantFrom('(f(0) < f(1) < f(0))', '(f(1) - f(1))', '(f(0) if T(1) else f(1))'),
    ),
  }));
  const bodies = fc
    .sample(condition, { seed: 20, numRuns: 150 })
    .map((text) => [
      `def ours():`,
      `    assert ${text}`,
      `def plain():`,
      `    exec(${JSON.stringify(`assert ${text}`)}, {"f": f, "T": T})`,
      'if course(ours) != course(plain): raise ValueError((course(ours), course(plain)))',
    ]);
  const prelude = [
    'log = []',
    'def f(n): log.append(n); return n',
    'class T:',
    '    def __init__(self, n): self.n = n',
    '    def __bool__(self): log.append(("bool", self.n)); return self.n > 0',
    'def course(run):',
    '    log.clear()',
    '    try: run()',
    '    except AssertionError as error: log.append(error.args)',
    '    return log[:]',
  ];
  const outcome = await commandLine(lines(FENCE, ...prelude, FENCE, ...cases(...bodies)), ['test', 'main.kedi']);
  expect(outcome).toMatchObject({ exitCode: 0, stderr: '' });
});

const EVAL = lines(
  '> model: openai:gpt-4o-mini',
  '@route(ticket) -> str:',
  '  [team] << Which team for <ticket>?',
  '  = <team>',
  '@eval: route:',
  '  > data: ticket:',
  '    = `[(word, {"team": "billing"}) for word in ("one", "two", "three")]`',
  '  > metric: exact(ticket):',
  '    = `route(ticket) == expected["team"]`',
);
const turns = (hold = false) => [
  { expect: ['one'], text: 'billing', hold },
  { expect: ['two'], text: 'refunds', hold },
  { expect: ['three'], status: 400, hold },
];

test('rows overlap within KEDI_PARALLEL, each answers for its own calls, and the worst are listed', async () => {
  const model = await ModelServer.start(...turns(true));
  const project = new Project(EVAL);
  const options = ['--min-score', '0.5', '--junit', 'e.xml', '--record', 'calls.jsonl'];
  const running = new CommandLine(project, ['eval', 'main.kedi', ...options], { ...model.env, KEDI_PARALLEL: '2' });
  const second = await model.request(1);
  expect(model.requests.map(({ text }) => text).join()).not.toContain('three');
  second.release();
  (await model.request(2)).release();
  model.requests[0].release();
  const { exitCode, stdout, stderr } = await running.finished();
  expect(stdout).toMatch(/^Evals:\n- route::exact: 0\.3333 \| .*scripted failure[^]*\n\nWorst rows of route::exact:\n/);
  expect(stdout).toMatch(
    /- row 2: 0\.0000\n +input: +'two'\n +expected: \{'team': 'billing'\}\n +result: +'refunds'\n +cost: +\$0\.0+\d+\n- row 3: /,
  );
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('scored 0.3333, below the minimum of 0.5.')]);
  expect(junitCases(project.path('e.xml')).map(([name, tag]) => `${name} ${tag}`)).toEqual([
    'route::exact[row 1] system-out',
    'route::exact[row 2] failure',
    'route::exact[row 3] error',
    'route::exact failure',
  ]);

  const replay = (...words: string[]) =>
    commandLine(project, ['eval', 'main.kedi', '--replay', 'calls.jsonl', ...words], { env: model.env });
  const [all, one, none] = await Promise.all([
    replay('--min-score', '0.3'),
    replay('--row', '1', '--metric', 'route::exact'),
    replay('--row', '4', '--junit', 'e.xml'),
  ]);
  expect(all).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/result: +'refunds'\n- row 3/) });
  expect(one).toMatchObject({ exitCode: 0, stdout: lines('Evals:', '- route::exact: 1.0000') });
  expect(none).toMatchObject({ exitCode: 1, stderr: 'There is no row 4: the longest dataset has 3 rows.\n' });
  expect(junitCases(project.path('e.xml'))).toEqual([['run', 'error', expect.any(String)]]);
});

test('one row is debugged from its metric, and no other is paid for', async () => {
  const model = await ModelServer.start(...turns());
  const session = await debug(EVAL, { eval: true, row: 2, stopOnEntry: true, env: model.env });
  const entry = await session.stopped();
  expect([entry.stack, (await entry.locals()).ticket]).toEqual([['route::exact:9'], "'two'"]);
  const words = ['debug', '--eval', '--row', '2', 'main.kedi'];
  expect((await commandLine(EVAL, words, { env: model.env, input: 'continue\n' })).stdout).toContain('- row 2: 0.0000');
  expect(model.requests).toHaveLength(1);
});

test('an eval that passes its maxCost fails, whatever it scored', async () => {
  const model = await ModelServer.start(...turns());
  const env = { ...model.env, KEDI_PARALLEL: '0' };
  const { exitCode, stderr } = await run(EVAL, { eval: true, noDebug: true, maxCost: 1e-9, env });
  expect([exitCode, model.requests.length]).toEqual([1, 1]);
  expect(stderr).toContain('1 more job failed with the same CostLimitExceeded');
});

test.each([
  [['debug', '--row', '1', 'main.kedi'], 'need --eval'],
  [['eval', 'main.kedi', '--min-score', 'high'], 'A score is a number'],
  [['eval', 'main.kedi', '--junit', 'main.kedi'], 'must end in .xml'],
  [['eval', 'main.kedi', '--metric', 'x::y'], 'the program has route::exact'],
])('%j is refused', async (words, reason) => {
  const { env } = await ModelServer.start();
  expect(await commandLine(EVAL, words, { env })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(reason),
  });
});

test.runIf(Pty.isAvailable)('a terminal shows progress, and Ctrl-C starts no further row', async () => {
  const model = await ModelServer.start({ expect: ['one'], text: 'billing' }, ...turns(true).slice(1));
  const terminal = new Pty(EVAL.replace('"three"', '"three", "four"'), ['eval', 'main.kedi'], {
    ...model.env,
    KEDI_PARALLEL: '2',
  });
  await terminal.waitFor('route::exact: 1/4 rows, mean 1.0000');
  await model.request(2);
  terminal.type('\x03');
  expect([await terminal.exitCode(), model.requests.length]).toEqual([130, 3]);
  expect(terminal.raw.slice(terminal.raw.lastIndexOf(' rows'))).toContain('\r\x1b[K');
});
