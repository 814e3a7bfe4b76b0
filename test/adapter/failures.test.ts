import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

test('no two failures share an id', () => {
  const source = readFileSync(join(import.meta.dirname, '../../src/failures.ts'), 'utf8');
  const ids = source.match(/\b\d{4}(?=[,;])/g) ?? [];
  expect(ids.length).toBeGreaterThan(50);
  expect(ids.filter((id, at) => ids.indexOf(id) !== at)).toEqual([]);
});
