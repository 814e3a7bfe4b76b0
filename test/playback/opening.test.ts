import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import {
  calls,
  commandLine,
  debug,
  debugToStop,
  debugWithModel,
  fenced,
  lines,
  ModelServer,
  Project,
  Session,
} from '../support';
import { opened, TRACE, traced } from './support';

const FAILING = lines(
  '@share(amount: int, parts: int) -> int:',
  '  = `amount // parts`',
  '[total: int] = `0`',
  '> loop [n]: `[3, 2, 1, 0]`:',
  '  > show: pass <n>',
  '  [part: int] = `share(12, n)`',
  '  [total] := `total + part`',
  '> show: done',
);
const IN_TRACE = `${TRACE}/main.kedi`;

test('a trace opens at its error without sources or Python, moves both ways, and changes nothing', async () => {
  const { project, outcome } = await traced(FAILING);
  expect(outcome.exitCode).toBe(1);
  const { session, stop, goTo } = await opened(project);
  expect(stop.body).toMatchObject({ reason: 'exception', kediIsTrace: true, allThreadsStopped: true });
  expect(stop.body.text).toMatch(/^ZeroDivisionError/);
  expect(stop.stack).toContain('share:2');
  expect(await stop.watch('parts')).toBe('0');
  expect(session.output()).toBe(outcome.stdout);
  const { source } = stop.frames[0];
  expect(source!.path).toBe(project.path(IN_TRACE));
  expect(await session.request('source', { source, sourceReference: source!.sourceReference! })).toEqual({
    content: FAILING,
  });
  const frameId = stop.frames[0].id;
  await expect(session.request('setExpression', { expression: 'parts', value: '1', frameId })).rejects.toThrow(
    'A trace is read-only',
  );
  await expect(stop.evaluate('!print(1)', { context: 'repl' })).rejects.toThrow('A trace is read-only');

  await session.setBreakpoints([{ line: 7, condition: 'part > 4 and n in [1, 2]' }], IN_TRACE);
  let at = await stop.move('reverseContinue');
  expect([at.reason, await at.locals()]).toEqual(['breakpoint', { total: '10', n: '1', part: '12' }]);
  at = await at.move('reverseContinue');
  expect(await at.watch('total + part')).toBe('10');
  expect((at = await at.back()).stack).toContain('share:2');
  expect((await at.stepOut()).stack).toEqual(['<program>:7']);

  await session.setBreakpoints([{ line: 5, hitCondition: '3' }], IN_TRACE);
  at = await goTo({ edge: 'start' });
  expect(at.body).toMatchObject({ reason: 'goto', kediEdge: 'start' });
  expect(await (at = await at.continue()).watch('n')).toBe('1');

  const { dataId } = await session.request('dataBreakpointInfo', { name: 'total', frameId: at.frames[0].id });
  await session.request('setDataBreakpoints', {
    breakpoints: [{ dataId: dataId!, condition: 'old == 0 and new > 0' }],
  });
  at = await at.move('reverseContinue');
  expect([at.reason, at.line, await at.watch('total')]).toEqual(['data breakpoint', 7, '4']);
  expect(session.output('console')).toContain('total changed from 0 to 4\n');

  await session.setBreakpoints([{ line: 7, logMessage: '{n} gives {part}', condition: 'n != 2' }], IN_TRACE);
  await session.printed('3 gives 4\n1 gives 12\n', 'console');
  expect((at = await at.continue()).reason).toBe('exception');
  expect((await at.continue()).body).toMatchObject({ kediEdge: 'end', description: 'end of the trace' });
  await expect(session.request('kediGoTo', { moment: 10_000 })).rejects.toThrow('does not hold that moment');
  expect(session.output('console')).not.toContain('Python:');
});

test('stepping through a trace shows what stepping through the run showed', async () => {
  const program = FAILING.replace(', 0]', ']');
  const live = await debug(program, { stopOnEntry: true, trace: TRACE });
  const seen = [];
  for (let stop; (stop = await live.stoppedOrEnded()); await stop.resume('stepIn')) {
    const locals = (await stop.variables()).filter((row) => !('kediReturnOf' in row));
    seen.push([stop.stack, Object.fromEntries(locals.map(({ name, value }) => [name, value]))]);
  }
  const { stop: end, goTo } = await opened(live.project);
  expect([end.body.description, await end.locals()]).toEqual(['end of the trace', { total: '22' }]);
  let stop = await goTo({ edge: 'start' });
  for (const shown of seen) {
    expect([stop.stack, await stop.locals()]).toEqual(shown);
    stop = await stop.stepIn();
  }
  for (const shown of seen.reverse()) expect([(stop = await stop.back()).stack, await stop.locals()]).toEqual(shown);
});

test("a breakpoint in the user's own copy binds where its line is the one that ran", async () => {
  const { project } = await traced(FAILING, { kept: true });
  writeFileSync(project.path(), FAILING.replace('pass <n>', 'turn <n>').replaceAll('\n', '\r\n'));
  const { session, stop } = await opened(project, { breakpoints: [5, 7] });
  const [edited, same] = await session.setBreakpoints([5, 7]);
  expect([edited.verified, same.verified]).toEqual([false, true]);
  expect(edited.message).toContain('This line differs from the one that ran');
  expect((await session.setBreakpoints([1], 'other.kedi'))[0].message).toBe('The trace holds no file of this name.');
  const hit = await stop.move('reverseContinue');
  expect([hit.line, hit.body.hitBreakpointIds]).toEqual([7, [same.id]]);
});

const ASKING = [
  '[found: list[str]] = `[]`',
  '> loop [country]: `["Peru", "Chile"]`:',
  '  >> The capital of <country> is [capital].',
  '> map:',
  '  `found.append(capital)`',
  '> show: <found>',
];
const CAPITALS = [{ text: '{"capital": "Lima"}' }, { text: '{"capital": "Santiago"}' }];

test('a trace has its lanes and model calls, and stops at their boundaries', async () => {
  const model = await ModelServer.start(...CAPITALS);
  const env = { ...model.env, KEDI_PARALLEL: '1' };
  const { project } = await traced(lines(...ASKING), { env, args: ['--model', 'openai:m'] });
  const { session, goTo } = await opened(project);
  const { calls } = await session.request('kediModelCalls', { id: 2 });
  expect(calls[0]).toMatchObject({ state: 'done', line: 3, source: { path: project.path(IN_TRACE) } });
  let stop = await goTo({ call: 2 });
  expect([stop.line, await stop.watch('country')]).toEqual([3, "'Chile'"]);

  await session.setBreakpoints([{ line: 5, condition: 'capital == "Santiago"' }], IN_TRACE);
  stop = await stop.continue();
  expect([stop.reason, await stop.watch('found')]).toEqual(['breakpoint', expect.stringContaining("['Lima']")]);
  expect((await session.request('threads')).threads.map(({ id }) => id)).toContain(stop.threadId);
  expect(stop.threadId).not.toBe(1);
  expect((await session.request('stackTrace', { threadId: 1 })).stackFrames[0].line).toBeLessThan(5);
  stop = await stop.next();
  expect([stop.threadId, stop.line]).toEqual([1, 6]);

  await session.setBreakpoints([], IN_TRACE);
  const filterOptions = [{ filterId: 'model_result', condition: 'result.capital == "Lima"' }];
  await session.request('setExceptionBreakpoints', { filters: ['raised'], filterOptions });
  stop = await stop.move('reverseContinue');
  expect(stop.body).toMatchObject({ kediBoundary: 'model_result', kediCall: 1 });
  expect(await stop.watch('rendered_input')).toContain('Peru');
  expect(session.output('console')).toContain('The filter raised does not stop in a trace');
  expect(model.bodies).toHaveLength(2);
});

test('a live run goes to a moment and back to the present, and its past honours data breakpoints', async () => {
  const program = ['[count: int] = `1`', '[count] := `2`', ...ASKING];
  const { session } = await debugWithModel(program, CAPITALS, { breakpoints: [8] });
  let stop = await session.stopped();
  const goTo = (destination: object) => session.request('kediGoTo', destination).then(() => session.stopped());
  await expect(goTo({ call: 9 })).rejects.toThrow('There is no model call 9');
  await expect(goTo({})).rejects.toThrow('only one of them');
  const { dataId } = await session.request('dataBreakpointInfo', { name: 'count', frameId: stop.frames[0].id });
  await session.request('setDataBreakpoints', { breakpoints: [{ dataId: dataId! }] });

  stop = await goTo({ call: 1 });
  expect([stop.reason, stop.line, await stop.watch('country')]).toEqual(['goto', 5, "'Peru'"]);
  expect(stop.body.description).toMatch(/^past, \d+ back$/);
  stop = await stop.move('reverseContinue');
  expect([stop.reason, stop.line, await stop.watch('count')]).toEqual(['data breakpoint', 2, '2']);
  stop = await goTo({ edge: 'end' });
  expect([stop.line, stop.body.description]).toEqual([8, 'goto']);
  expect((await stop.finish()).exitCode).toBe(0);
});

test('the terminal and the MCP tool open a trace, and what cannot open one says why', async () => {
  const { project } = await traced(FAILING);
  const input = lines('break main.kedi:7 if n == 2', 'rewind', 'print total', 'lanes', 'goto start', 'back', 'c', 'c');
  const { stdout, exitCode } = await commandLine(project, ['debug', TRACE], { input });
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(
    /ZeroDivisionError[^]*main\.kedi:7 \(breakpoint 1\)[^]*\(start of the trace\)[^]*\(exception\)/,
  );
  expect(stdout).toMatch(/print total\n.*4\n/);

  const agent = await connectAgent(project);
  const breakpoints = [{ path: 'main.kedi', lines: [7] }];
  expect(await agent.debug('launch', { program: TRACE, breakpoints })).toContain('ZeroDivisionError');
  expect(await agent.debug('reverse_continue')).toContain('total = 10');
  expect(await agent.debug('go_to', { edge: 'start' })).toContain('start of the trace');

  expect((await commandLine(project, ['run', TRACE])).stderr).toContain('is a trace of a run that is over');
  const refusal = async (fields: object) =>
    (await new Session(project).launchOrRefusal({ program: project.path(TRACE), ...fields }))?.stderr;
  expect(await refusal({ test: true })).toContain('leave it out to open a trace');
  writeFileSync(project.path(TRACE), 'junk');
  expect(await refusal({})).toContain('is not a Kedi trace');
});

test('the trace of a Python program opens in the frame that raised, which is also its start', async () => {
  const project = new Project({ 'app.py': lines('def first(rows):', '    return rows[1]', 'first([{"x": 1}])') });
  await commandLine(project, ['run', '--trace', TRACE, 'app.py']);
  const { stop } = await opened(project);
  expect([stop.stack, await stop.watch('rows[0].x + 1')]).toEqual([['first:2', '<module>:3'], '2']);
  const start = await stop.back();
  expect(start.stack).toEqual(stop.stack);
  const end = await start.continue();
  expect([end.body.description, (await end.move('reverseContinue')).reason]).toEqual(['end of the trace', 'exception']);
});

test('a trace stops where the model asked for a tool, and at a rejected answer', async () => {
  const asks = [calls('stock', { item: 'nut' }), calls('stock', { item: 'bolt' })];
  const model = await ModelServer.start(...asks, { text: '{"count": "many"}' }, { text: '{"count": 4}' });
  const tool = fenced('def stock(item: str) -> int:', '    return len(item)');
  const main = lines(
    ...tool,
    '> use: stock',
    '> approval: allow',
    '[item] = outer',
    '>> We have [count: int]',
    '= <count>',
  );
  const { project } = await traced(main, { env: model.env, args: ['--model', 'openai:m'] });
  const { session, stop: end } = await opened(project);
  const filterOptions = [{ filterId: 'tool_call', condition: 'item.startswith("n")' }];
  await session.request('setExceptionBreakpoints', { filters: ['model_rejected'], filterOptions });
  let stop = await end.move('reverseContinue');
  expect(stop.body).toMatchObject({ kediBoundary: 'model_rejected', kediCall: 1 });
  expect([await stop.watch('answer'), await stop.watch('len(errors)')]).toEqual([`'{"count": "many"}'`, '1']);
  stop = await stop.move('reverseContinue');
  expect([stop.body.kediBoundary, stop.stack[0], await stop.watch('item')]).toEqual(['tool_call', 'stock:8', "'nut'"]);
  expect((await stop.move('reverseContinue')).body.description).toBe('start of the trace');
});

test("a plain run's trace has the error that ended a thread", async () => {
  const thread = [
    'import threading',
    'def work(n):',
    '    return 1 / n',
    't = threading.Thread(target=work, args=(0,))',
  ];
  const project = new Project({ 'app.py': lines(...thread, 't.start()', 't.join()', 'breakpoint()', 'print("end")') });
  const outcome = await commandLine(project, ['run', '--trace', TRACE, 'app.py']);
  expect(outcome).toMatchObject({ stdout: 'end\n', stderr: expect.stringContaining('ZeroDivisionError') });
  const stop = await (await opened(project)).stop.move('reverseContinue');
  expect([stop.reason, stop.stack, await stop.watch('n')]).toEqual(['exception', ['work:3'], '0']);
});

test('a saved trace leaves out what the console said about its session', async () => {
  const live = await debugToStop(FAILING, { breakpoints: [4] });
  await live.stop.back();
  expect(live.session.output('console')).toContain('Showing the past');
  await live.session.request('kediSaveTrace', { path: TRACE });
  const { session } = await opened(live.session.project);
  expect(session.output('console')).not.toContain('Showing the past');
});
