import { expect, test } from 'vitest';
import { debugToStop, fenced, lines } from '../support';

const SECRET = 'hush-hush-12345';
const PROGRAM = [
  ...fenced('import json, os', 'from datetime import date, timedelta', 'from decimal import Decimal', 'LIMIT = 2'),
  '~Peg(label, depth: int)',
  '[rows: Any] = `[{"id": 0, "city": "Oslo"}, {"id": 1, "city": "Rome"}]`',
  '[pegs: Any] = `[Peg("oak", 4), Peg("elm", 2)]`',
  '[many: Any] = `list(range(5000))`',
  '[mixed: Any] = `(date(2024, 2, 28), timedelta(days=1), Decimal("1.10"), 2**70, {1, 2}, b"a", None)`',
  '[long] = `"x" * 9000`',
  '[header] = `"Bearer " + os.environ["MY_SECRET"]`',
  '[login: Any] = `{"user": "ann", "password": "hunter2"}`',
  '[count: int] = `1`',
  '[count] := `2`',
  '> show: end',
];
const VALUES = {
  'len(rows) + len(many)': '5002',
  'rows[-1].city.upper()': "'ROME'",
  'json.dumps(rows[0])': `'{"id": 0, "city": "Oslo"}'`,
  'min(pegs, key=lambda peg: peg.depth).label': "'elm'",
  'sum(many[10:20]), 7 in many': 'tuple (2 items) (145, True)',
  'f"{mixed[0] + mixed[1]} {mixed[2] * 2} {mixed[3] >> 69} {max(mixed[4])}"': "'2024-02-29 2.20 2 2'",
  'header[7:19]': '<redacted>',
  'login["password"][::-1]': '<redacted>',
};
const NOT_KEPT = [
  'sum(many)',
  'many[-1] + 0',
  '4999 in many',
  'len(long)',
  'isinstance(many, list)',
  'pegs[0] == pegs[1]',
];

const start = () => debugToStop(lines(...PROGRAM), { breakpoints: [PROGRAM.length], env: { MY_SECRET: SECRET } });

test('an expression in the past works on the copies, and says when they are not enough', async () => {
  const { stop } = await start();
  const past = await stop.back();
  for (const [expression, value] of Object.entries({ ...VALUES, 'count * 10': '10' }))
    expect(await past.watch(expression), expression).toBe(value);
  for (const expression of NOT_KEPT)
    await expect(past.watch(expression), expression).rejects.toThrow(/was not captured/);
  await expect(past.watch('LIMIT + 1')).rejects.toThrow('not captured the values of the prelude');
  await expect(past.watch('rows.pop()')).rejects.toThrow(/^[^!]*$/);
});

test('an expression after the run works on the last values', async () => {
  const { session, stop } = await start();
  await stop.finish();
  const watch = async (expression: string) => (await session.request('evaluate', { expression })).result;
  const shown = await watch(`[${Object.keys(VALUES).slice(0, 4).join(', ')}, count * LIMIT]`);
  expect(shown).toBe(`list (5 items) [5002, 'ROME', '{"id": 0, "city": "Oslo"}', 'elm', 4]`);
  expect([await watch('header[7:19]'), await watch('login["password"][::-1]')]).toEqual(['<redacted>', '<redacted>']);
  await expect(watch('sum(many)')).rejects.toThrow('a part of this list that was not captured');
  expect(JSON.stringify(session.log)).not.toContain(SECRET);
});
