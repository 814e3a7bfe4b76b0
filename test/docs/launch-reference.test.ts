import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LAUNCH_PAGE, launchPage, ZED_SCHEMA, zedSchema } from '../../scripts/launch-reference';

test('the manual lists the launch fields as the schema has them; `npm run docs` rewrites it', async () => {
  expect(readFileSync(LAUNCH_PAGE, 'utf8')).toBe(await launchPage());
});

test("Zed's schema is current, and leaves the field `adapter` to Zed", async () => {
  const saved = readFileSync(ZED_SCHEMA, 'utf8');
  expect(saved).toBe(await zedSchema());
  const { required, properties } = JSON.parse(saved);
  expect(required).toEqual(['request']);
  expect(properties).toHaveProperty('kediAdapter');
  expect(properties).not.toHaveProperty('adapter');
});
