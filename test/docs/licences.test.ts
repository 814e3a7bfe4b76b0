import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { LICENCES_FILE, licencesOf } from '../../scripts/licences.js';
import { Project, ROOT } from '../support';

test('the build gives the terms of what it bundles, and of nothing that only builds or tests it', () => {
  const text = readFileSync(join(ROOT, 'dist', 'bundle', LICENCES_FILE), 'utf8');
  for (const name of ['chevrotain', 'lodash-es', '@ai-sdk/provider-utils', 'undici', 'zod'])
    expect(text).toContain(`=\n${name} `);
  expect(text).toContain(readFileSync(join(ROOT, 'node_modules/undici/lib/web/fetch/LICENSE'), 'utf8').trim());
  // Code that the AI SDK has copied in, whose notice is only a comment in its source.
  expect(text).toMatch(/Copyright.* The Fastify Team/);
  expect(text).toContain('END OF TERMS AND CONDITIONS');
  expect(text).not.toMatch(/^(?:vitest|esbuild) /m);
});

test('a bundled package without a licence fails the build', async () => {
  const { dir } = new Project({
    'main.js': 'import "bare";',
    'node_modules/bare/index.js': 'console.log(1);',
    'node_modules/bare/package.json': '{"name": "bare", "version": "1.0.0", "license": "MIT"}',
  });
  const { metafile } = await build({
    absWorkingDir: dir,
    entryPoints: ['main.js'],
    bundle: true,
    metafile: true,
    write: false,
  });
  expect(() => licencesOf(dir, [metafile])).toThrow('bare 1.0.0 (MIT) is bundled, but has no licence file.');
});
