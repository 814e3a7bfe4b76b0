import { expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import { calls, CommandLine, debug, debugWithModel, lines, ModelServer, type Session, type Stop } from '../support';
import { setterAt } from './support';

const filters = ['exceptions'];
const recover = (session: Session, { threadId }: Stop, action: 'retry' | 'skip', value?: string) =>
  session.request('kediRecover', { threadId, action, value });
const offer = (session: Session) => session.events('stopped').at(-1)?.kediRecovery;
const callWith = async (session: Session, id: number) => (await session.send('kediModelCalls', { id })).body.calls[0];

test('a statement is retried after a change, or skipped with the value that it needs', async () => {
  const program = lines(
    '@share(n: int) -> int:',
    '  = `12 // n`',
    '[a: int] = `share(0)`',
    '[b: int] = `share(0)`',
    '[c: list[int]] = `[1][5]`',
    '[a] := `1 // 0`',
    '`open("missing")`',
    '>> <nobody> is [age: int] years old.',
    '> show: <a> <b> <c> <age>',
  );
  const session = await debug(program, { filters, breakpoints: [9] });
  let stop = await session.stopped();
  await recover(session, stop, 'retry');
  stop = await session.stopped();
  expect([stop.reason, stop.stack[0]]).toEqual(['exception', 'share:2']);
  await stop.evaluate('!n = 4', { context: 'repl' });
  await recover(session, stop, 'retry');

  stop = await session.stopped();
  expect(offer(session)).toEqual({ what: 'statement', needs: 'the value to return, as an expression' });
  await expect(recover(session, stop, 'skip')).rejects.toThrow('Give the value to return');
  await expect(recover(session, stop, 'skip', '"x"')).rejects.toThrow('must be int');
  await recover(session, stop, 'skip', 'n + 7');
  await recover(session, await session.stopped(), 'skip', '[a, b]');
  await recover(session, await session.stopped(), 'skip');
  stop = await session.stopped();
  await expect(recover(session, stop, 'skip', '1')).rejects.toThrow('gives no value');
  await recover(session, stop, 'skip');
  await recover(session, await session.stopped(), 'skip', '{"age": 30}');

  stop = await session.stopped();
  expect(offer(session)).toBeUndefined();
  await expect(recover(session, stop, 'retry')).rejects.toThrow('not stopped at an error');
  expect(await stop.finish()).toEqual({ exitCode: 0, stdout: '3 7 [3,7] 30\n', stderr: '' });
});

test.each(['8', '0'])('with KEDI_PARALLEL=%s, each of the calls that fail alike can be saved', async (width) => {
  const model = await ModelServer.start(
    { expect: ['Item bad'], status: 400 },
    ...[0, 2, 3].map((n) => ({ expect: [`Item ok${n}`], fields: { size: n } })),
    { expect: ['Item mended'], fields: { size: 50 } },
  );
  const program = lines(
    '[sizes: list[int]] = `[]`',
    '> loop [item]: `[{"n": n} for n in ["ok0", "bad1", "ok2", "ok3", "bad4"]]`:',
    '  >> Item <`item["n"]`> has [size: int].',
    '> map:',
    '  `sizes.append(size)`',
    '> show: `sorted(sizes)`',
  );
  const session = await debug(program, { filters, model: 'openai:m', env: { ...model.env, KEDI_PARALLEL: width } });
  let stop = await session.stopped();
  expect(offer(session)).toEqual({ what: 'call', needs: 'the answer, as {"size": ...}' });
  const { kediCall: retried } = await session.request('exceptionInfo', { threadId: stop.threadId });
  await stop.evaluate('!item["n"] = "mended"', { context: 'repl' });
  await recover(session, stop, 'retry');

  stop = await session.stopped();
  const { kediCall: skipped } = await session.request('exceptionInfo', { threadId: stop.threadId });
  await expect(recover(session, stop, 'skip', '{"size": "big"}')).rejects.toThrow('does not fit');
  await recover(session, stop, 'skip', '{"size": 99}');
  expect(await session.finished()).toEqual({ exitCode: 0, stdout: '[0, 2, 3, 50, 99]\n', stderr: '' });
  expect(model.requests).toHaveLength(6);
  expect(await callWith(session, retried!)).toMatchObject({
    state: 'done',
    attempts: [{ status: 400 }, { status: 200 }],
  });
  expect(await callWith(session, skipped!)).toMatchObject({
    state: 'done',
    changes: [{ what: 'answer', at: 'exception' }],
  });
});

test('a retry substitutes only what was changed at the stop, and calls that wait get its answer', async () => {
  const program = [
    '[word] = cow',
    '[tone] = bad',
    '[sound] << Say <word>, <tone>.',
    '[word] := duck',
    '[echo] << Echo <sound>.',
    '> show: <echo>',
    '> if: It is true.',
    '  > show: yes',
  ];
  const { session } = await debugWithModel(
    program,
    [
      { expect: ['bad'], status: 400 },
      { expect: ['Say cow, soft.'], text: 'moo' },
      { expect: ['Echo moo.'], text: 'moo moo' },
      { expect: ['It is true'], status: 400 },
    ],
    { filters },
  );
  const stop = await session.stopped();
  await setterAt(session, stop)('tone', '"soft"');
  await recover(session, stop, 'retry');
  const atClaim = await session.stopped();
  const why = await session.request('kediWhy', { expression: 'sound', frameId: atClaim.frames[0]!.id });
  expect(JSON.stringify(why)).toContain('Say cow, soft.');
  expect(JSON.stringify(why)).not.toContain('failed');
  await recover(session, atClaim, 'skip', 'true');
  expect(await session.finished()).toEqual({ exitCode: 0, stdout: 'moo moo\nyes\n', stderr: '' });
});

test('a call whose loop pass is over is retried with a new object in place of the released one', async () => {
  const program = ['> loop [row]: `[{"n": "bad"}]`:', '  [a] << Say <`row["n"]`>.', '> show: over'];
  const turns = [
    { expect: ['bad'], status: 400, hold: true },
    { expect: ['good'], text: 'fine' },
  ];
  const { session, model } = await debugWithModel(program, turns, { filters });
  await session.printed('over');
  (await model.request()).release();
  const stop = await session.stopped();
  await setterAt(session, stop)('row', '{"n": "good"}');
  await recover(session, stop, 'retry');
  expect((await session.finished()).exitCode).toBe(0);
  expect((await callWith(session, 1)).answer).toBe('fine');
});

test('a retry goes on after the tools that have run, whose exceptions are marked if the model was told', async () => {
  const program = [
    '[divisor: int] = `0`',
    '@find(key: str) -> str:',
    '  > show: finding <key>',
    '  = `{"a": "x"}[key] * (2 // divisor)`',
    '> use: find',
    '> approval: allow',
    '[reply] << Go.',
    '> show: <reply>',
  ];
  const asks = calls('find', { key: 'a' });
  const turns = [calls('find', { key: 'b' }), asks, asks, { text: 'found' }];
  const { session, model } = await debugWithModel(program, turns, { filters });
  const stop = await session.stopped();
  expect([stop.stack[0], offer(session)?.what]).toEqual(['find:4', 'call']);
  await stop.evaluate('!divisor = 1', { context: 'repl' });
  await recover(session, stop, 'retry');
  expect((await session.finished()).stdout).toBe('finding b\nfinding a\nfinding a\nfound\n');
  expect(model.bodies[2]).toEqual(model.bodies[1]);
  const { tools } = await callWith(session, 1);
  expect(tools.map(({ raised }: { raised?: true }) => raised)).toEqual([true, undefined, undefined]);
});

test('a query of a Python program is recovered, and an error of its own Python says why it is not', async () => {
  const model = await ModelServer.start({ status: 400 });
  const app = lines(
    'import kedi',
    '@kedi.query',
    'def name(thing: str) -> str:',
    '    """kedi',
    '    [word] << Name <thing>.',
    '    = <word>',
    '    """',
    'print(name("it"))',
    '1 / 0',
  );
  const session = await debug({ 'app.py': app }, { program: 'app.py', filters, model: 'openai:m', env: model.env });
  await recover(session, await session.stopped(), 'skip', 'Rex');
  const stop = await session.stopped();
  await session.printed('Rex');
  await expect(recover(session, stop, 'retry')).rejects.toThrow('not that of a Kedi statement');
});

const DIVIDING = lines('[n: int] = `0`', '[a: int] = `6 // n`', '[b: int] = `[][0]`', '> show: <a> and <b>');

test('the terminal and the MCP tool have both', async () => {
  const terminal = new CommandLine(DIVIDING, ['debug', 'main.kedi']);
  terminal.process.stdin.end(lines('c', '!n = 2', 'retry', 'skip', 'skip a + 1'));
  const { stdout, stderr } = await terminal.finished();
  expect(stdout).toContain('"retry" runs the statement again; "skip VALUE" takes the value of a');
  expect(stdout + stderr).toContain('Give the value of b');
  expect(stdout).toContain('3 and 4');

  const { debug: act, refusal } = await connectAgent({ 'main.kedi': DIVIDING });
  expect(await act('launch', { program: 'main.kedi', stopOnEntry: false })).toContain('retry runs the statement again');
  await act('set_variable', { name: 'n', value: '3' });
  expect(await act('retry')).toContain('IndexError');
  expect(await refusal('skip')).toContain('Give the value of b');
  expect(await act('skip', { value: '5' })).toContain('2 and 5');
});
