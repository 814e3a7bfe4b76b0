import { expect, test } from 'vitest';
import { CommandLine, commandLine, type Files, lines, ModelServer, SYMBOL, TRIPLE } from '../support';

/** The session from its first stop on, which leaves out the adapter's remark on the Python that it chose. */
async function converse(files: Files, commands: string[], env = {}) {
  const outcome = await commandLine(files, ['debug', 'main.kedi'], { input: lines(...commands), env });
  return { ...outcome, stdout: outcome.stdout.slice(outcome.stdout.indexOf('Stopped in')) };
}

/** Checks the answer to each command in turn, without the lines of source that are not the current one. */
async function expectAnswers(files: Files, script: [command: string, answer: string | RegExp][], env = {}) {
  const commands = script.map(([command]) => command);
  const outcome = await converse(files, commands, env);
  const turns = outcome.stdout.replace(/^[ B] {2} *\d+ \|.*\n/gm, '').split(/^\(kedi\) .*\n/m);
  script.forEach(([command, answer], index) => expect.soft(turns[index + 1], command).toMatch(answer));
  return outcome;
}

test('piped commands are echoed, so that the output reads as a session', async () => {
  const commands = ['break 6', 'continue', 'step', 'stack', 'next', 'locals', 'out', 'print outcome', 'continue'];
  expect(await converse(TRIPLE, commands)).toEqual({
    exitCode: 0,
    stderr: '',
    stdout: `Stopped in <program> at main.kedi:1 (entry)
 ->   1 | @triple(amount: int) -> int:
      2 |   [total: int] = \`amount * 3\`
      3 |   = \`total\`
(kedi) break 6
Breakpoint 1 at main.kedi:6
(kedi) continue
Stopped in <program> at main.kedi:6 (breakpoint 1)
      4 |
      5 | [start: int] = \`14\`
B->   6 | [outcome: int] = \`triple(start)\`
      7 | > show: Three times over makes <outcome>.
changed  start: int = 14
(kedi) step
Stopped in triple at main.kedi:2 (step)
      1 | @triple(amount: int) -> int:
 ->   2 |   [total: int] = \`amount * 3\`
      3 |   = \`total\`
      4 |
changed  amount: int = 14
(kedi) stack
-> #0 triple at main.kedi:2
   #1 <program> at main.kedi:6
(kedi) next
Stopped in triple at main.kedi:3 (step)
      1 | @triple(amount: int) -> int:
      2 |   [total: int] = \`amount * 3\`
 ->   3 |   = \`total\`
      4 |
      5 | [start: int] = \`14\`
changed  total: int = 42
(kedi) locals
amount: int = 14
total: int = 42
(kedi) out
Stopped in <program> at main.kedi:7 (step)
      5 | [start: int] = \`14\`
B     6 | [outcome: int] = \`triple(start)\`
 ->   7 | > show: Three times over makes <outcome>.
returned triple: int = 42
changed  start: int = 14
changed  outcome: int = 42
(kedi) print outcome
outcome: int = 42
(kedi) continue
Three times over makes 42.
The program exited with code 0.
`,
  });
});

test.each([[['quit', 'continue']], [[]]])('after %j the program runs no further', async (commands) => {
  expect(await converse(lines('> show: `6 * 7`'), commands)).toEqual({
    exitCode: 0,
    stdout: expect.not.stringContaining('42'),
    stderr: '',
  });
});

test('a command that fails says why and leaves the stop as it was', async () => {
  await expectAnswers(TRIPLE, [
    ['contineu', 'Unknown command or variable "contineu". Did you mean "continue"?'],
    ['break 4', 'Cannot stop at main.kedi:4.'],
    ['break 2 if (', 'Cannot stop at main.kedi:2.'],
    ['break 1.5', 'Give a line'],
    ['break model_input', 'Type "filter model_input"'],
    ['clear 2', 'No breakpoint at main.kedi:2.'],
    ['cond 1 x', 'There is no breakpoint 1.'],
    ['break', 'No breakpoints.'],
    ['break tripel', 'Did you mean "triple"?'],
    ['watch nothing', 'Only a whole Kedi variable'],
    ['print', 'Give a name'],
    ['set nothing = 1', "'nothing' is not a variable"],
    ['next 3', '"next" takes nothing'],
    ['filter all', 'Give one of exceptions, model_input, model_result'],
    ['filter exceptions if x', 'takes no condition'],
    ['filter', /^exceptions +on +Exceptions\n/],
    ['scope Attic', 'No scope "Attic"'],
    ['prompt Hello', 'only at a stop of "filter model_input"'],
    ['calls 1', 'There is no call 1.'],
    ['up', 'outermost'],
    ['lane 7', 'There is no lane 7.'],
    ['more', 'no more'],
    ['list absent.kedi', 'has not loaded absent.kedi'],
    ['stack', '#0 <program> at main.kedi:1'],
    ['help', 'continue, c'],
    ['help b', /^break \[LOCATION\][^]*break 12 if/],
  ]);
});

test('the habits of pdb and Delve work: breakpoints, frames, displays, changes, the past and restarting', async () => {
  const program = lines(
    '@double(n: int) -> int:',
    '  = `n * 2`',
    '[rows: list[int]] = `list(range(70))`',
    '[total: int] = `0`',
    '> loop [i]: `range(9)`:',
    '  [twice: int] = `double(i)`',
    '  [total] := `total + twice`',
    '> show: <total> <`args.unit`>',
  );
  await expectAnswers(program, [
    ['tbreak double, n == 1', 'Breakpoint 1 in double, if n == 1, once'],
    ['log 7 adding {twice}', 'Breakpoint 2 at main.kedi:7, logs adding {twice}'],
    ['display total', 'display  total: The name total is not available'],
    ['c', /^adding 0\nStopped in double at main.kedi:2 \(breakpoint 1\)[^]*display {2}total: int = 0\n$/],
    ['b', /^Breakpoint 2 .*\n$/],
    ['disable 2', 'disabled'],
    ['ll', /^ -> {3}2 .*\n$/],
    ['a', /^n: int = 1\n$/],
    ['u', /^#1 <program> at main.kedi:6\n -> {3}6/],
    ['i', 'i: int = 1'],
    ['total = 100', 'Set total in the debugger: 100'],
    ['d', '#0 double'],
    ['p rows', /^rows = list \(70 items\) \[0, 1, .*…]\n[^]* {2}29: int = 29\n {2}\.\.\. 40 more/],
    ['more', /^ {2}30: int = 30\n[^]*10 more/],
    ['more', /69: int = 69\n$/],
    ['b 6 hits 2 if i > 2', 'Breakpoint 3 at main.kedi:6, hits 2, if i > 2'],
    ['c', /\(breakpoint 3\)[^]*changed {2}i: int = 4\n[^]*total: int = 112/],
    ['cond 3 i == 2', 'if i == 2'],
    ['cond 3 (', 'Cannot stop'],
    ['back', 'main.kedi:7 (past, 1 back)'],
    ['rw', /\(breakpoint 3, past, \d+ back\)[^]*total: int = 102/],
    ['clear 3', 'Cleared breakpoint 3'],
    ['watch total if new > 125', 'Breakpoint 4 on total'],
    ['c', /^total changed from 120 to 130\nStopped in <program> at main.kedi:7 \(breakpoint 4\)/],
    ['delete', /breakpoint 2.*\n.*breakpoint 4/],
    ['until', /main.kedi:8 \(step\)[^]*total: int = 172/],
    ['restart --unit "sq m"', '(entry)'],
    ['until 8', /main.kedi:8 \(breakpoint\)/],
    ['procedures', 'double  main.kedi:1'],
    ['sources', /^main.kedi\n$/],
    ['c', '72 sq m\nThe program exited with code 0.'],
  ]);
});

test('a breakpoint can be set in another file, listed and cleared', async () => {
  const files = {
    'main.kedi': lines('> import: lib', '> show: <echo(a)>', '> show: <echo(b)>'),
    'lib.kedi': lines('@echo(word):', '  = <word>', '> export: *'),
  };
  const { stdout } = await converse(files, ['b lib.kedi:2', 'b', 'c', 'clear 2', 'c']);
  expect(stdout).toContain(
    '(kedi) b\nBreakpoint 1 at lib.kedi:2\n(kedi) c\nStopped in echo at lib.kedi:2 (breakpoint 1)',
  );
  expect(stdout).toContain('Cleared breakpoint 1 at lib.kedi:2\n(kedi) c\na\nb\nThe program exited');
});

test('an error stops with its type and message, and the exit code is the program’s', async () => {
  const { exitCode, stdout, stderr } = await converse(lines('`print("open", end=""); int("x")`'), [
    'c',
    'exception',
    'c',
  ]);
  expect(stdout).toMatch(/\nopen\nStopped in <program> at main.kedi:1 \(exception\)\n.*\nValueError: invalid literal/);
  expect(stdout).toMatch(/exception\nValueError: .*\n {2}\| Traceback.*\n.*main.kedi:1/);
  expect(stderr).toContain('main.kedi:1');
  expect(exitCode).toBe(1);
});

test('prompts and answers are shown and changed, calls are listed, and a restart can reuse the answers', async () => {
  const model = await ModelServer.start(
    { fields: { symbol: 'Au' } },
    { expect: ['Name tin.'], fields: { symbol: 'Sn' } },
  );
  await expectAnswers(
    SYMBOL,
    [
      ['filter model_input if "gold" in rendered_input', /^model_input +on .*if "gold"/],
      ['filter model_result', /^model_result +on/],
      ['c', /main.kedi:3 \(model_input\) on lane 2, kedi-llm_0\n[^]*rendered_input: str =\n[^]*\| .*symbol for gold/],
      ['prompt', /Prompt of call 1\n[^]*symbol for gold/],
      ['c', /\(model_result\)[^]*\nresult.*\n {2}symbol: str = 'Au'\n/],
      ['answer', /\| {"symbol": ?"Au"}/],
      ['restart --reuse', '(entry)'],
      ['c', '(model_input)'],
      ['c', "symbol: str = 'Au'"],
      ['calls', /\n1 +main.kedi:3 +symbol .*█/],
      ['restart', '(entry)'],
      ['c', '(model_input)'],
      ['prompt Name tin.', 'Set the prompt of call 1'],
      ['c', "symbol: str = 'Sn'"],
      ['answer {"symbol": "Pb"}', 'Set the answer of call 1'],
      ['calls 1', /Prompt\n {2}\| Name tin.\n[^]*Attempt 1 .*HTTP 200.*\n.*Sn[^]*Original prompt[^]*Answer\n.*Pb/],
      ['c', 'Its symbol is Pb.\n'],
    ],
    model.env,
  );
  expect(model.requests).toHaveLength(2);
});

test('lanes that stop together are shown one after the other', async () => {
  const model = await ModelServer.start(
    { expect: ['gold'], fields: { a: 'Au' } },
    { expect: ['tin'], fields: { b: 'Sn' } },
  );
  const program = lines('> model: openai:gpt-5.6-luna', '>> For gold: [a]', '>> For tin: [b]', '= <a> <b>');
  const { stdout } = await converse(program, ['filter model_input', 'c', 'c', 'c'], model.env);
  expect(stdout.match(/\d \(model_input\)/g)?.toSorted()).toEqual(['2 (model_input)', '3 (model_input)']);
  expect(stdout).toMatch(/Au Sn\n2 model calls: .*\nThe program exited with code 0\./);
});

test('a step stays with its lane, lanes can be switched, and a cleared breakpoint holds none of them', async () => {
  const program = lines('> loop [i]: `range(3)`:', '  [n: int] = `i`', '> map:', '  [a] = one', '  [b] = two', '= end');
  const running = new CommandLine(program, ['debug', 'main.kedi']);
  const ask = async (command: string, answer: RegExp) => {
    const before = running.stdout.length;
    running.process.stdin.write(`${command}\n`);
    await running.printed(new RegExp(`^[^]{${before}}[^]*?${answer.source}`));
    return running.stdout.slice(before);
  };
  const [, first] = /on lane (\d)/.exec(await ask('b 4\nc', /on lane \d/))!;
  await expect.poll(async () => (await ask('lanes', /kedi-map_.*\n/)).match(/ {2}<program>/g)).toHaveLength(3);
  expect(await ask('n', /on lane \d/)).toContain(`main.kedi:5 (step) on lane ${first}`);
  const other = first === '2' ? 3 : 2;
  expect(await ask(`lane ${other}`, /Also stopped: 2/)).toContain(`main.kedi:4 (breakpoint 1) on lane ${other}`);
  expect(await ask('clear 4\nc', /exited/)).not.toContain('Stopped');
});

test('after a restart that fails on a syntax error there is no run, until the next restart', async () => {
  const running = new CommandLine(TRIPLE, ['debug', 'main.kedi']);
  await running.printed(/\(entry\)/);
  running.project.write('= <oops\n');
  running.process.stdin.write(lines('b 6', 'restart', 'next', 'lanes', 'calls'));
  await running.printed(/no model call/);
  expect(running.stdout.match(/The program has ended\. Type "restart"/g)).toHaveLength(2);
  running.project.write(TRIPLE);
  running.process.stdin.end(lines('restart', 'c', 'c'));
  const { exitCode, stdout, stderr } = await running.finished();
  expect(stderr).toContain('main.kedi:1:3');
  expect(stdout).toMatch(/\(entry\)[^]*\(breakpoint 1\)[^]*makes 42/);
  expect(exitCode).toBe(0);
});

test('an attached program that ends under the prompt is not said to go on', async () => {
  const running = new CommandLine(TRIPLE, ['run', '--listen', '0', '--wait', 'main.kedi']);
  await expect.poll(() => running.stderr, { timeout: 20_000 }).toMatch(/port \d+/);
  const attached = new CommandLine(running.project, ['attach', /port (\d+)/.exec(running.stderr)![1]]);
  await attached.printed(/Stopped in/);
  running.process.kill();
  await running.finished();
  const askAgain = () => (attached.process.stdin.write('lanes\n'), attached.stdout);
  await expect.poll(askAgain).toContain('The program has ended. Type "quit".');
  attached.process.stdin.end();
  expect((await attached.finished()).stdout).not.toContain('goes on');
});

test('control characters in values, keys and source stay text, and known secrets stay hidden', async () => {
  const program = lines('[d: Any] = `{"\\x1b[2J": "a\\r\\nb\\x9b"}`', '= sk-not-for-the-screen # \x1b[31m');
  const { stdout } = await converse(program, ['next', 'print d'], { SHOP_KEY: 'sk-not-for-the-screen' });
  expect(stdout).toContain('2 | = ********************* # \\x1b[31m\n');
  expect(stdout).toContain(`d = dict (1 item) {'\\x1b[2J': 'a\\r\\nb\\x9b'}\n  \\x1b[2J: str = 'a\\r\\nb\\x9b'\n`);
});

test('it ends with the program, though its input is still open', async () => {
  const running = new CommandLine(TRIPLE, ['debug', 'main.kedi']);
  running.process.stdin.write('continue\n');
  expect((await running.finished()).exitCode).toBe(0);
});
