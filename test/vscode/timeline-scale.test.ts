import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Scale } from '../../pages/calls/scale';

test("a minute spent stopped takes little of the Model Calls view's timeline, and is marked", () => {
  const scale = new Scale([
    [0, 500],
    [60_500, 61_000],
  ]);
  expect(scale.place(60_500) - scale.place(500)).toBeLessThan(0.03);
  expect(scale.cuts(1000)).toEqual([{ place: 0.5, ms: 60_000 }]);
});

test('the timeline keeps times in order and in sight, and bars in proportion', () => {
  const interval = fc.tuple(fc.nat(100_000), fc.nat(3000)).map(([at, ms]): [number, number] => [at, at + ms]);
  const property = fc.property(fc.array(interval), (others) => {
    const intervals: [number, number][] = [[50_000, 51_000], ...others];
    const scale = new Scale(intervals);
    const places = intervals
      .flat()
      .sort((a, b) => a - b)
      .map((ms) => scale.place(ms));
    expect(places).toEqual(places.toSorted((a, b) => a - b));
    expect([places[0], places.at(-1)]).toEqual([0, 1]);
    const perMs = (scale.place(51_000) - scale.place(50_000)) / 1000;
    for (const [from, to] of intervals) expect(scale.place(to) - scale.place(from)).toBeCloseTo((to - from) * perMs, 9);
  });
  fc.assert(property, { seed: 1 });
});
