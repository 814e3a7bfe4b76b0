import { expect, test } from 'vitest';
import { nearestName } from '../../base/nearest-name';

test.each([
  ['a slip finds its name', 'topci', ['tide', 'topic'], 'topic'],
  ['case counts for nothing, and the name keeps its own', 'loaduser', ['LoadUSER', 'loadusers'], 'LoadUSER'],
  ['a distant word finds none', 'weather', ['topic'], undefined],
  ['a known word is no misspelling', 'topic', ['topic', 'topics'], undefined],
  ['nothing is near when nothing is known', 'topic', [], undefined],
  ['a very long word is not searched for', 'a'.repeat(61), ['a'.repeat(60)], undefined],
])('%s', (_, word, known, meant) => {
  expect(nearestName(word, known)).toBe(meant);
});
