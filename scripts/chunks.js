// Splits a bundle at its dynamic imports, so that a launch reads only what it runs. Chunks share modules and their state.
import { build, transform } from 'esbuild';
import { basename, join, relative } from 'node:path';

/**
 * esbuild makes a chunk of the modules that the same entries reach, and each dynamic import is an entry. Making all of
 * them reach `entry` keeps its static imports in one chunk, within which a call is direct.
 *
 * @param {string} entry
 * @returns {import('esbuild').Plugin}
 */
const keepingTogether = (entry) => ({
  name: 'keeping-together',
  setup({ onResolve, onLoad, initialOptions: { absWorkingDir = '' } }) {
    onResolve({ filter: /^\./ }, ({ path, resolveDir, kind }) =>
      kind === 'dynamic-import'
        ? { path: relative(absWorkingDir, join(resolveDir, path)), namespace: 'deferred' }
        : undefined,
    );
    onLoad({ filter: /./, namespace: 'deferred' }, ({ path }) => ({
      contents: `import ${JSON.stringify(entry)}; export * from ${JSON.stringify(join(absWorkingDir, path))};`,
      resolveDir: absWorkingDir,
    }));
  },
});

/**
 * Gives CommonJS texts by name, each of which requires the others as `./NAME.cjs`. The entry's is `name`.
 *
 * @param {string} name
 * @param {string} entry
 * @param {import('esbuild').BuildOptions} options
 */
export async function buildChunks(name, entry, options) {
  const { outputFiles, metafile } = await build({
    ...options,
    entryPoints: { [name]: entry },
    plugins: [...options.plugins, keepingTogether(entry)],
    // esbuild splits only ES modules.
    format: 'esm',
    supported: {},
    splitting: true,
    chunkNames: `${name}-[hash]`,
    outdir: 'chunks',
    outExtension: { '.js': '.cjs' },
  });
  const { format, platform, target, supported, minify } = options;
  const chunks = outputFiles.map(async ({ path, text }) => ({
    name: basename(path, '.cjs'),
    text: (await transform(text, { format, platform, target, supported, minify })).code,
  }));
  return { chunks: await Promise.all(chunks), metafile };
}
