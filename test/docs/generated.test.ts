import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { limits } from '../../base/limits';
import { generatedFiles, SECTIONS, ZED_SCHEMA } from '../../scripts/docs/generate';
import { budgets } from '../../worker/protocol/budgets';
import { ROOT } from '../support';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');

test('every generated section is in the manual once, and is current; `npm run docs` rewrites them', async () => {
  const files = await generatedFiles();
  for (const [path, text] of files) expect(readFileSync(path, 'utf8'), path).toBe(text);
  const used = [...files.values()].join().match(/(?<=<!--generated:)\w+/g)!;
  expect(used.sort()).toEqual(Object.keys(SECTIONS).sort());
});

test('the page of limits has each one, with a figure that reads back as its value', () => {
  const units = { KiB: 2 ** 10, MiB: 2 ** 20, s: 1000 };
  const stated = [...read('docs/limits.md').matchAll(/`(\w+)` (\d+(?:,\d{3})*)(?: (KiB|MiB|s)\b)?/g)].map(
    ([, name, digits, unit]) => [name, Number(digits.replaceAll(',', '')) * (units[unit] ?? 1)],
  );
  expect(Object.fromEntries(stated)).toEqual({ ...limits, ...budgets });
});

test('the page of the protocol names each of our requests, events and fields', () => {
  const namesIn = (path: string) => read(path).match(/\bkedi[A-Z]\w+/g)!;
  const documented = namesIn('docs/protocol.md');
  const declared = ['src/client/protocol.ts', 'worker/protocol/kedi-fields.ts'].flatMap(namesIn);
  expect(declared.filter((name) => !documented.includes(name))).toEqual([]);
});

test("Zed's schema leaves the field `adapter` to Zed", () => {
  const { required, properties } = JSON.parse(readFileSync(ZED_SCHEMA, 'utf8'));
  expect(required).toEqual(['request']);
  expect(properties).toHaveProperty('kediAdapter');
  expect(properties).not.toHaveProperty('adapter');
});

test('each source file or folder that a reference page names is there', () => {
  const pages = ['architecture', 'protocol', 'providers'].map((name) => read(`docs/${name}.md`)).join();
  const paths = pages.match(/(?<=`)(?:base|grammar|worker|src|scripts|test)\/[\w./-]*(?=`)/g)!;
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});
