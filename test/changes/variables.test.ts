import fc from 'fast-check';
import { expect, test } from 'vitest';
import { unquoted } from '../../worker/inspector/changes/literals';
import { debugToStop, FENCE, lines } from '../support';
import { setterAt } from './support';

const SECRET = 'sk-loopback-77aa41c09be35d12';

test('a value that fits the annotation is set in any frame, and all else is refused', async () => {
  const program = lines(
    FENCE,
    'from typing import Annotated',
    'from pydantic import AfterValidator',
    'Loud = Annotated[int, AfterValidator(lambda n: print("checked") or n)]',
    FENCE,
    '@scale(amount: int) -> int:',
    '  = `amount * factor`',
    '[factor: int] = `2`',
    '[rows: list[int]] = `[1]`',
    '[loud: Loud] = `1`',
    '[result: int] = `scale(5)`',
    '> show: <result> `sum(rows)`',
  );
  const { session, stop } = await debugToStop(program, { breakpoints: [7] });
  const [set, setOuter] = [setterAt(session, stop), setterAt(session, stop, 'Locals', 1)];
  await expect(set('amount', '"7"')).rejects.toThrow('amount must be int, but got str');
  await expect(set('amount', 'print("ran")')).rejects.toThrow('amount cannot be set');
  await expect(set('factor', '1')).rejects.toThrow('not a variable of this scope');
  await expect(setOuter('rows', '[1, "x"]')).rejects.toThrow('rows must be list[int]');
  await expect(setOuter('loud', '2')).rejects.toThrow("would run the program's own code");
  expect(await setterAt(session, stop, 'Python')('Loud', '2')).toBe('2');

  expect(await set('amount', '7')).toBe('7');
  expect(await setterAt(session, stop, 'Globals')('factor', '0x10')).toBe('16');
  expect(await setOuter('rows', '[4, 5]')).toBe('list (2 items) [4, 5]');
  expect([await stop.watch('rows[1]'), (await stop.locals(1)).factor]).toEqual(['5', '16']);
  expect(session.output('console')).toContain('Set amount in the debugger: 7\n');

  const out = await stop.stepOut();
  expect((await out.locals())['(return) scale']).toBe('112');
  expect(await out.scope('Globals')).not.toHaveProperty(['(return) scale']);
  expect(await setterAt(session, out)('result', '3')).toBe('3');
  expect((await out.locals())['(return) scale']).toBe('112');
  expect((await out.finish()).stdout).toBe('checked\n3 9\n');
});

test('without Python, text is set, masked and kept in the history, and the past and the end are read-only', async () => {
  const program = lines('[word] = old', '[password] = old', '> show: <word>', '> show: <password>', '> show: end');
  const { session, stop } = await debugToStop(program, { breakpoints: [3], env: { SOME_API_KEY: SECRET } });
  const set = setterAt(session, stop);
  expect(await set('word', `"a ${SECRET}"`)).toBe("'a <redacted>'");
  await expect(set('word', '"b <redacted>"')).rejects.toThrow('that text would be lost');
  await expect(set('word', '"b<truncated>"')).rejects.toThrow('that text would be lost');
  expect(await set('password', "'hunter2'")).toBe('<redacted>');
  expect(await set('word', "'it\\'s \\x3credacted>'")).toBe(`"it's <redacted>"`);
  expect(JSON.stringify(session.log)).not.toMatch(new RegExp(`${SECRET}|hunter2`));

  const past = await (await (await stop.next()).next()).back();
  expect((await past.locals()).word).toBe(`"it's <redacted>"`);
  await expect(setterAt(session, past)('word', '"x"')).rejects.toThrow('read-only');
  expect((await past.finish()).stdout).toBe("it's <redacted>\nhunter2\nend\n");
  const { stackFrames } = await session.request('stackTrace', { threadId: 1 });
  const [{ variablesReference }] = (await session.request('scopes', { frameId: stackFrames[0].id })).scopes;
  await expect(session.request('setVariable', { variablesReference, name: 'word', value: '1' })).rejects.toThrow(
    'ended',
  );
});

test('a result shows for one stop after its last statement, redacted by the name of its procedure', async () => {
  const program = lines('@api_key():', '  = hidden', '[first] = <api_key()>', '> show: a', '> show: b');
  const { stop } = await debugToStop(program, { breakpoints: [2] });
  const after = await stop.next();
  expect((await after.locals())['(return) api_key']).toBe('<redacted>');
  expect(Object.keys(await (await after.next()).locals())).toEqual(['first']);
});

test("inside a fence, Python's locals and the Kedi frame's variables can be set", async () => {
  const program = lines(
    '@one():',
    '  = 1',
    '[rows: list[int]] = `[1]`',
    FENCE,
    'own = one()',
    'print(own)',
    FENCE,
    '> show: `rows`',
  );
  const { session, stop: inside } = await debugToStop(program, { breakpoints: [2] });
  const stop = await inside.stepOut();
  expect([stop.line, (await stop.locals())['(return) one']]).toEqual([6, "'1'"]);
  await setterAt(session, stop)('own', '2');
  await setterAt(session, stop, 'Locals', 1)('rows', '[2]');
  expect((await stop.finish()).stdout).toBe('2\n[2]\n');
});

test('Python that is running goes on with the value that was set, in its own invocation alone', async () => {
  const program = lines(
    '[total: int] = `1`',
    '[undone: int] = `1`',
    '[later: int] = `1`',
    '@bump():',
    '  [later] := `later + 1`',
    '@count(n: int) -> int:',
    '  [seen: int] = `0`',
    '  > if: `n > 0`:',
    '    = `count(n - 1) + n`',
    `  ${FENCE}`,
    '  print(n, total, later)',
    '  total += 1',
    '  undone = 1',
    '  bump()',
    `  ${FENCE}`,
    '  = `n`',
    '> show: `count(1)`',
    '> show: <total> <undone> <later>',
  );
  const { session, stop } = await debugToStop(program, { breakpoints: [11] });
  for (const name of ['total', 'undone', 'later']) await setterAt(session, stop, 'Globals')(name, '50');
  await setterAt(session, stop, 'Locals', 1)('n', '7');
  await setterAt(session, stop, 'Locals', 2)('n', '100');
  expect([await stop.watch('total'), await stop.watch('n')]).toEqual(['50', '7']);
  expect((await stop.finish()).stdout).toBe('7 50 50\n107\n51 1 51\n');
});

test('a string takes the text that it shows', async () => {
  const program = lines(
    '[text] = `"it\'s \\"a\\"\\n\\x00\\u200b\\U000e0001 é"`',
    '[copy] = 1',
    '> show: `copy == text`',
  );
  const { session, stop } = await debugToStop(program, { breakpoints: [3] });
  await setterAt(session, stop)('copy', await stop.watch('text'));
  expect((await stop.finish()).stdout).toBe('True\n');
});

test('a variable past the first page can be set, and earlier references still read on', async () => {
  const many = Array.from({ length: 300 }, (_, at) => `[v${at}] = old`);
  const program = lines('[big: Any] = `list(range(5000))`', ...many, '> show: <v299>');
  const { session, stop } = await debugToStop(program, { breakpoints: [302] });
  const { variablesReference } = await stop.evaluate('big');
  expect(await stop.watch('v299')).toBe("'old'");
  expect(await setterAt(session, stop)('v299', '"new"')).toBe("'new'");
  expect(await stop.watch('v299')).toBe("'new'");
  const { variables } = await session.request('variables', { variablesReference, start: 4000, count: 1 });
  expect(variables).toMatchObject([{ value: '4000' }]);
  expect((await stop.finish()).stdout).toBe('new\n');
});

test('a quoted string gives back its text', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '"', "'", '\\', '\n', '\t', 'é', 'x', '\x01') });
  fc.assert(
    fc.property(text, (each) => unquoted(JSON.stringify(each)) === each),
    { seed: 7 },
  );
  expect(['"a" and "b"', '"a', '"C:\\Users"', '"a\\"'].map(unquoted)).toEqual(Array(4).fill(undefined));
});
