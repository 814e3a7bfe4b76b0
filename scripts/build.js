// Bundles the supervisor and the worker into dist/bundle, beside a copy of the Python that the worker starts.
import { build } from 'esbuild';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cp, mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const outdir = join(root, 'dist', 'bundle');
const options = {
  absWorkingDir: root,
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  // A dynamic import then only defers a module's start, which is most of its cost once the code is cached.
  supported: { 'dynamic-import': false },
  // Its main file loads its parts in a way that no bundler can follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: 'warning',
};

// --keep leaves the last build in place for sessions that are using it.
if (!process.argv.includes('--keep')) await rm(outdir, { recursive: true, force: true });
await mkdir(outdir, { recursive: true });
await cp(join(root, 'worker', 'python', 'lib'), join(outdir, 'python'), {
  recursive: true,
  preserveTimestamps: true,
  filter: (path) => !path.includes('__pycache__'),
});

for (const [name, entry] of Object.entries({ main: 'src/main.ts', worker: 'worker/main.ts' })) {
  const { outputFiles } = await build({
    ...options,
    entryPoints: [entry],
    define: { 'import.meta.dirname': '__dirname' },
    write: false,
  });
  const code = `(function(require,__dirname){${outputFiles[0].text}\n})`;
  const bundle = `${name}-${createHash('sha256').update(code).digest('hex').slice(0, 12)}.js`;
  await writeFile(join(outdir, bundle), code);
  await build({
    ...options,
    entryPoints: ['base/boot.ts'],
    define: { BUNDLE: JSON.stringify(bundle) },
    outfile: join(outdir, `${name}.cjs`),
  });
}

// One real run fills the code caches, and shows that the build works.
execFileSync(process.execPath, ['kedi-debugger', 'run', 'scripts/warm-up.kedi'], {
  cwd: root,
  env: { ...process.env, PYTHON_DOTENV_DISABLED: '1' },
  stdio: ['ignore', 'ignore', 'inherit'],
});
