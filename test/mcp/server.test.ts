import { once } from 'node:events';
import { expect, test } from 'vitest';
import { limits } from '../../base/limits';
import { CommandLine, lines, MODEL_KEY, ModelServer } from '../support';
import { expectAllGone } from '../support/processes';
import { connectAgent } from './support';

const F = '```';
const shop = (divisor: number | string) =>
  lines(
    '@discount(gross: int, percent: int) -> int:',
    `  [share: int] = \`gross * percent // ${divisor}\``,
    '  = `share`',
    '',
    '@total(prices: list[int], percent: int) -> int:',
    '  [gross: int] = `sum(prices)`',
    '  [off: int] = `discount(gross, percent)`',
    '  = `gross - off`',
    '',
    '@test: total:',
    '  > case: tenth:',
    '    `assert total([40, 60], 10) == 90`',
  );

test('with only the replies, an agent goes from a failing case to the wrong value in four calls, then fixes it', async () => {
  const { debug, refusal, project, client } = await connectAgent(shop(10));
  const failure = await debug('launch', { program: 'main.kedi', test: true, stopOnEntry: false });
  expect(failure).toMatch(
    /^Session s1 stopped \(exception\) in total::tenth at main.kedi:12, thread 1\nAssertionError/,
  );
  const [, procedure] = /^> 12 \|.*assert (\w+)\(/m.exec(failure)!;

  const entered = await debug('restart', { functions: [{ name: procedure }] });
  expect(entered).toMatch(/prices = list \(2 items\) \[40, 60\] \[ref \d+\]\n {2}percent = 10\n/);
  const [, returnLine] = /^ +(\d+) \| +=/m.exec(entered)!;
  await debug('set_breakpoints', { breakpoints: [{ path: 'main.kedi', lines: [Number(returnLine)] }] });
  expect(await debug('continue')).toContain('  gross = 100\n  percent = 10\n  share = 100\n');

  expect(await debug('step_back')).toMatch(/past.* in discount at main.kedi:2/);
  await debug('continue');
  expect(await debug('set_variable', { name: 'share', value: '10' })).toBe('share = 10');
  expect(await debug('continue')).toMatch(
    /^Session s1 ended with exit code 0\n[^]*\[stdout\]\nTests:\n- total::tenth: OK/,
  );
  expect(await refusal('evaluate', { expression: 'share' })).toContain('not available');

  project.write('= <oops\n');
  expect(await refusal('restart')).toContain('main.kedi:1:3');
  expect(await debug('status')).toMatch(/^Session s1 ended/);
  project.write(shop(100));
  expect(await debug('restart', { functions: [], breakpoints: [] })).toContain('total::tenth: OK');

  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['debug']);
  expect(tools[0].description).toContain('in place of print statements');
  const { properties, ...top } = tools[0].inputSchema;
  expect(top).toEqual({ type: 'object', required: ['action'], additionalProperties: false });
  for (const field of Object.values(properties!)) expect(field).toHaveProperty('description');
  expect(Object.keys(properties!)).toEqual(expect.arrayContaining(['test', 'replay', 'env']));
  for (const action of properties!.action['enum']) expect(tools[0].description).toContain(action);
});

test('breakpoints of each kind, steps and looking need no ids, and what is cut or refused says what to do', async () => {
  const { debug, refusal, project } = await connectAgent({
    'main.kedi': lines(
      '@double(n: int) -> int:',
      '  = `n * 2`',
      '',
      '[rows: list[int]] = `list(range(120))`',
      "[long] = `'x' * 20000 + 'END'`",
      '[count: int] = `1`',
      '[twice: int] = `double(count)`',
      '[count: int] = `7`',
      F,
      'import sys',
      "sys.stdout.write('.' * 1_200_000 + '10%\\r20%'); sys.stdout.flush()",
      F,
      '= <count>',
    ),
    '.vscode/launch.json':
      '{"configurations": [{"name": "Main", "type": "kedi", "request": "launch", /* ours */ "program": "${workspaceFolder}/main.kedi"}]}',
  });
  expect(await refusal('next')).toBe('There is no session; start one with launch.');
  expect(await refusal('launch')).toBe('The action launch needs "program", "module", "test" or "configuration".');
  expect(await refusal('launch', { program: 'main.kedi', args: 'x' })).toBe('"args" must be a list.');
  expect(await refusal('launch', { program: 'main.kedi', lines: [1] })).toContain(
    'The action launch has no field "lines" (did you mean "breakpoints"?). It takes session, timeoutMs, program,',
  );
  expect(await refusal('launch', { program: 'gone.kedi' })).toContain(project.path('gone.kedi'));
  expect(await debug('sessions')).toBe('No sessions.');

  const breakpoints = [
    { lines: [3, 7] },
    { line: 6, logMessage: 'rows: {len(rows)}' },
    { line: 5, condition: 'len(rows) == 0' },
  ];
  const first = await debug('launch', { configuration: 'Main', breakpoints, cwd: null });
  expect(first).toContain('stopped (breakpoint) in <program> at main.kedi:7');
  expect(first).toContain('Breakpoint main.kedi:3: not verified. No statement starts on this line');
  expect(first).toContain('rows: 120\n');
  expect(first.length).toBeLessThan(1500);

  const [, ref] = /\[more: variables with ref=(\d+), start=50\]$/.exec(
    await debug('evaluate', { expression: 'rows' }),
  )!;
  expect(await debug('variables', { ref: Number(ref), start: 118 })).toBe('118 = 118\n119 = 119');
  expect(await debug('evaluate', { expression: 'long' })).toMatch(
    /x\n\[8003 more characters: repeat with start=12000\]$/,
  );
  expect(await debug('evaluate', { expression: 'long', start: 20000 })).toBe('long =\nEND');
  expect(await debug('completions', { expression: 'cou' })).toBe('count');
  expect(await debug('set_data_breakpoints', { watch: ['count'] })).toContain('assignment to count');
  expect(await debug('set_function_breakpoints', { functions: [{ name: 'double', condition: 'n >' }] })).toContain(
    'function double if n >: not verified.',
  );
  expect(await refusal('set_exception_breakpoints', { filters: ['caught'] })).toContain('has exceptions, model_input');

  expect(await debug('step_in')).toMatch(/in double at main.kedi:2[^]*Called from: #1 <program> at main.kedi:7$/);
  expect(await debug('stack_trace')).toBe('#0 double at main.kedi:2\n#1 <program> at main.kedi:7');
  expect(await debug('variables', { frame: 1 })).toContain('count = 1');
  expect(await debug('variables', { scope: 'globals' })).toContain('count = 1');
  expect(await refusal('scopes', { frame: 2 })).toBe('There is no frame 2; the stack has 2, numbered from 0.');
  expect(await debug('scopes')).toMatch(/^Locals \[ref \d+\]\n/);
  expect(await debug('threads')).toBe('1 Kedi main: stopped (step)');
  expect(await debug('source', { count: 2 })).toBe(
    'main.kedi, 13 lines:\n  1 | @double(n: int) -> int:\n> 2 |   = `n * 2`\n[11 more: repeat with start=2]',
  );
  expect(await debug('source', { line: 500, count: 1 })).toBe('main.kedi, 13 lines:\n  13 | = <count>');
  expect(await debug('loaded_sources')).toBe('main.kedi');
  expect(await debug('modules')).toBe('main: main.kedi');
  expect(await debug('custom_request', { command: 'threads' })).toBe('{"threads":[{"id":1,"name":"Kedi main"}]}');
  expect(await refusal('custom_request', { command: 'gotoTargets' })).toContain('"gotoTargets"');
  expect(await debug('step_out')).toContain('in <program>');
  expect(await debug('continue')).toMatch(/data breakpoint[^]*assignment:\n.*\n {2}old = 1\n {2}new = 7/);

  const end = await debug('continue');
  expect(end).toMatch(/\.10%\r20%7\n$/);
  const [, start] =
    /\(\d+ characters were dropped from the buffer; \d+ earlier characters: output with start=(\d+)\)/.exec(end)!;
  const page = await debug('output', { start: Number(start) });
  expect(page).toMatch(/^Output \(\d+ later characters: output with start=\d+\):\n\[stdout\]\n\.+$/);
  expect(page.length).toBeLessThan(limits.agentReplyChars);
  expect(await debug('terminate')).toBe('Session s2 terminated.');
  expect(await refusal('status', { session: 's2' })).toBe('There is no session "s2"; start one with launch.');
});

test('model stops show the prompt and the answer; a deadline or a cancelled call loses nothing', async () => {
  const model = await ModelServer.start({ fields: { city: `Paris ${MODEL_KEY}` }, hold: true });
  const { debug } = await connectAgent(
    lines(
      '>> The capital of France is [city: str].',
      '[seen] = <city>',
      '>> The river of <city> is [river: str].',
      '= <river>',
    ),
    model.env,
  );
  const launch = { program: 'main.kedi', model: 'openai:default', filters: ['model_input', 'model_result'] };
  expect(await debug('launch', { ...launch, timeoutMs: 0 })).toMatch(/^Session s1 is still running .*starting up/);
  expect(await debug('status')).toMatch(/model_input:\n {2}rendered_input = '.*The capital of France/);
  expect(await debug('continue', { timeoutMs: 50 })).toMatch(/^Session s1 is still running after 50 ms/);

  const cancel = new AbortController();
  const cancelled = debug('status', { timeoutMs: 600_000 }, cancel.signal);
  expect(await debug('sessions')).toBe('s1 main.kedi (kedi): running');
  cancel.abort();
  await expect(cancelled).rejects.toThrow();
  await expect.poll(() => model.requests.length).toBe(1);
  model.requests[0].release();
  await expect.poll(() => debug('sessions')).toContain('stopped');

  const answered = await debug('continue');
  expect(answered).toMatch(/^The program had reached a stop that you have not seen, so it was not moved/);
  expect(answered).toMatch(/model_result:\n.*Paris <redacted>[^]*rendered_input = /);
  expect(await debug('continue')).toContain('The river of Paris');
  await debug('set_variable', { name: 'answer', value: '{"river": "Seine"}' });
  expect(await debug('set_exception_breakpoints', { filters: [] })).toBe('No breakpoints are set.');
  expect(await debug('continue')).toContain('[stdout]\nSeine\n');
  expect(await debug('model_calls')).toMatch(
    /^2 model calls.*\ncall 1 at main.kedi:1, captures city, .*live: The capital .*\ncall 2 .*debugger: Paris <redacted>$/,
  );
  expect(await debug('model_calls', { callId: 1 })).toMatch(/prompt:\n[^]*France[^]*answer:\n.*Paris <redacted>/);
  expect(model.requests).toHaveLength(1);
});

test('past the limit of sessions a launch is refused, until one has ended, which keeps no process', async () => {
  const { debug, refusal } = await connectAgent(
    lines('`import os; print("pids", os.getppid(), os.getpid())`', '= done'),
  );
  const launch = { program: 'main.kedi' };
  for (let count = 0; count < limits.agentSessions; count++) await debug('launch', launch);
  expect(await refusal('launch', launch)).toBe('8 sessions are open, which is the limit; terminate one first.');
  const end = await debug('continue', { session: 's3' });
  expect(end).toMatch(/^Session s3 ended[^]*done/);
  await expectAllGone(/^pids (.*)$/m.exec(end)![1].split(' ').map(Number));
  expect(await debug('launch', launch)).toMatch(/^Session s9 stopped \(entry\)/);
  expect((await debug('sessions')).match(/^s\d/gm)).toEqual(['s1', 's2', 's4', 's5', 's6', 's7', 's8', 's9']);
});

test('one pause is one stop, however many lanes it catches, and no lane passes a breakpoint unseen', async () => {
  const { debug, project } = await connectAgent(
    lines(
      '> loop [n]: `range(3)`:',
      '  [k: int] = `n`',
      '> map:',
      '  ' + F,
      '  import os, time',
      "  print('waiting')",
      "  while not os.path.exists('go'): time.sleep(0.01)",
      '  ' + F,
      '  [first: int] = `k`',
      '  [second: int] = `k`',
    ),
  );
  await debug('launch', { program: 'main.kedi', breakpoints: [{ line: 10 }], timeoutMs: 0 });
  await expect.poll(async () => (await debug('output')).match(/waiting/g)?.length, { timeout: 10_000 }).toBe(3);
  await debug('pause', { timeoutMs: 0 });
  await debug('threads');
  project.write({ go: '' });
  expect(await debug('status')).toContain('stopped (pause)');
  const seen: string[] = [];
  for (let lane = 0; lane < 3; lane++) seen.push(/\(breakpoint\)[^]*first = (\d)/.exec(await debug('continue'))![1]);
  expect(seen.sort()).toEqual(['0', '1', '2']);
  expect(await debug('continue')).toContain('ended with exit code 0');
});

const SPINNING = lines(
  F,
  'import os, subprocess, sys',
  "child = subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(60)'])",
  "print('pids', os.getppid(), os.getpid(), child.pid)",
  F,
  '[passes: int] = `0`',
  '> loop [n]: `range(10**6)`:',
  "  `__import__('time').sleep(0.01)`",
);

test.each(['end of input', 'SIGTERM', 'SIGKILL'])(
  'a paused program and its children end with the server: %s',
  async (how) => {
    const { debug, client, pid } = await connectAgent(SPINNING);
    const stop = await debug('launch', { program: 'main.kedi', breakpoints: [{ line: 6 }] });
    const pids = /^pids (.*)$/m.exec(stop)![1].split(' ').map(Number);
    expect(await debug('continue', { timeoutMs: 20 })).toContain('still running');
    expect(await debug('pause')).toContain('stopped (pause)');
    if (how === 'end of input') await client.close();
    else process.kill(pid, how);
    await expectAllGone([pid, ...pids]);
  },
);

/** A run that waits for a debugger, and then loops until the file `go` exists. */
async function listeningProgram() {
  const waiting = lines(
    '> loop [n]: `range(10**6)`:',
    `  \`__import__('time').sleep(0.01); __import__('os').path.exists('go') and exit(3)\``,
  );
  const program = new CommandLine(waiting, ['run', '--listen', '0', '--wait', 'main.kedi']);
  while (!/port \d+/.test(program.stderr)) await once(program.process.stderr, 'data');
  return { program, port: Number(/port (\d+)/.exec(program.stderr)![1]) };
}

test('an attached program pauses, and goes on when its session or the server ends', async () => {
  const { program, port } = await listeningProgram();
  const { debug, refusal, client, project } = await connectAgent(program.project);

  expect(await debug('attach', { port })).toMatch(/^Session s1 stopped .* at main.kedi:1/);
  expect(await refusal('restart')).toContain('does not support the action restart');
  expect(await debug('terminate')).toMatch(/^Session s1 detached, and the program goes on/);
  expect(await debug('attach', { port, breakpoints: [{ path: 'main.kedi', line: 2 }] })).toContain('(breakpoint)');
  await client.close();
  project.write({ go: '' });
  expect((await program.finished()).exitCode).toBe(3);
});

test('an entry of launch.json attaches, and "kill" ends the program that it attached to', async () => {
  const { program, port } = await listeningProgram();
  const configurations = [
    { name: 'Join', type: 'kedi', request: 'attach', port },
    { name: 'Run', type: 'kedi', request: 'launch', program: 'main.kedi' },
  ];
  program.project.write({ '.vscode/launch.json': JSON.stringify({ configurations }) });
  const { debug, refusal } = await connectAgent(program.project);

  expect(await refusal('attach', { configuration: 'Run' })).toContain('starts a program; use the action launch');
  expect(await debug('attach', { configuration: 'Join' })).toMatch(/^Session s1 stopped .* at main.kedi:1/);
  expect(await debug('sessions')).toContain(`s1 attached to port ${port} (kedi)`);
  expect(await debug('terminate', { kill: true })).toMatch(/^Session s1 terminated/);
  await program.finished();
});

test('a secret of envFile is masked though the entry or the call replaces it', async () => {
  const entry = { name: 'Run', type: 'kedi', program: 'main.kedi', envFile: 'dev.env', env: { A_KEY: 'hush-entry' } };
  const { debug } = await connectAgent({
    'main.kedi': lines('[text] = `open("dev.env").read()`', '`print(text)`', '`int(text)`'),
    'dev.env': lines('A_KEY=hush-first', 'B_KEY=hush-second', 'REGION=north'),
    '.vscode/launch.json': JSON.stringify({ configurations: [entry] }),
  });
  const stop = await debug('launch', { configuration: 'Run', env: { B_KEY: 'hush-call' }, stopOnEntry: false });
  expect(stop).toContain("text = 'A_KEY=<redacted>\\nB_KEY=<redacted>\\nREGION=north\\n'");
  expect(stop).toContain('A_KEY=[REDACTED]\nB_KEY=[REDACTED]\n');
  expect(stop + (await debug('restart')) + (await debug('continue'))).not.toContain('hush');
});

test('rows past the adapter’s page are listed and set, and a restart reaches a line that an edit added', async () => {
  const names = Array.from({ length: 150 }, (_, index) => `[v${index}: int] = \`0\``);
  const program = lines(...names, '[zeros: list[int]] = `[0] * 2000`', '= done');
  const { debug, refusal, project } = await connectAgent(program);
  await debug('launch', { program: 'main.kedi' });
  project.write(program.replace('= done', '[late: int] = `1`\n= done'));
  expect(await debug('restart', { breakpoints: [{ line: 153 }] })).toMatch(/^Session s1 stopped \(breakpoint\).*:153/);
  expect(await debug('set_variable', { name: 'v149', value: '7' })).toBe('v149 = 7');
  const [, ref] = /\[ref (\d+)\]/.exec(await debug('evaluate', { expression: 'zeros', count: 1 }))!;
  expect(await debug('variables', { ref: Number(ref), count: 5000 })).toMatch(/\n998 = 0\n\[more: .*start=999\]$/);
  expect(await refusal('model_calls', { callId: 1 })).toContain('There is no call 1');
});

test('after the run, expressions work on the last values, and nothing can be changed', async () => {
  const { debug, refusal } = await connectAgent(lines('[rows: list[int]] = `[3, 4]`', '= done'));
  expect(await debug('launch', { program: 'main.kedi', stopOnEntry: false })).toMatch(/^Session s1 ended/);
  expect(await debug('evaluate', { expression: 'sum(rows)' })).toBe('sum(rows) = 7');
  expect(await debug('variables')).toContain('[3, 4]');
  expect(await refusal('execute', { code: 'rows.pop()' })).toContain('ended');
  expect(await refusal('set_variable', { name: 'rows', value: '[]' })).toContain('ended');
});
