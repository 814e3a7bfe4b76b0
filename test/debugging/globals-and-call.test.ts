import { expect, test } from 'vitest';
import { debugToStop, lines, run } from '../support';

const PROGRAM = lines(
  '~Stay(guest, day: date)',
  '@greet(stay: Stay, times: int = `2`, mark = `"!"`) -> str:',
  '  [text] = <greeting> <`stay.guest`> <`stay.day.year`><mark>',
  '  = `text * times`',
  '> show: never',
);
const STAY = { guest: 'Mina', day: '2031-03-09' };

test('globals supply names to every file, as data or from a Python file, and an unknown name points there', async () => {
  const files = {
    'main.kedi': lines('> import: lib', '> show: <name> <`rate * 2`> <`rows[0]["id"]`> <twice()>'),
    'lib.kedi': lines('@twice():', '  = <name><name>', '> export: *'),
    'host.py': lines('name, rate, rows, _hidden = "py", 0.5, [{"id": 1}], 0'),
    'hidden.kedi': '`_hidden`',
  };
  expect((await run(files, { globals: { name: 'js', rate: 1.5, rows: [{ id: 7 }] } })).stdout).toBe('js 3.0 7 jsjs\n');
  expect((await run(files, { globals: 'host.py' })).stdout).toBe('py 1.0 1 pypy\n');
  expect((await run(files, { globals: 'host.py', program: 'hidden.kedi' })).stderr).toMatch(/_hidden.*"globals"/);
  expect((await run(files)).stderr).toMatch(/unknown name 'name'.*"globals"/);
  expect((await run(files, { globals: 'nowhere.py' })).stderr).toContain('check "globals"');
});

test('call debugs one procedure from its first line, and prints its result', async () => {
  const call = { procedure: 'greet', arguments: { stay: STAY, mark: '?' } };
  const { stop } = await debugToStop(PROGRAM, { call, globals: { greeting: 'Hi' }, stopOnEntry: true });
  expect([stop.reason, stop.stack[0], await stop.locals()]).toEqual([
    'entry',
    'greet:3',
    { stay: "Stay (2 fields) {guest='Mina', day=2031-03-09}", times: '2', mark: "'?'" },
  ]);
  expect(await stop.finish()).toEqual({ exitCode: 0, stdout: 'Hi Mina 2031?Hi Mina 2031?\n', stderr: '' });
});

test.each([
  [{ procedure: 'greed' }, 'which has greet'],
  [{ procedure: 'greet' }, "lacks the argument 'stay'"],
  [{ procedure: 'greet', arguments: [STAY, 1, '', 4] }, 'an argument too many'],
  [{ procedure: 'greet', arguments: [STAY, '1'] }, "argument 'times' of greet must be int"],
])('a wrong call says what is wrong: %j', async (call, message) => {
  expect((await run(PROGRAM, { call })).stderr).toContain(message);
});
