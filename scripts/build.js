// Bundles the supervisor and the worker into dist/bundle, with their Python and the licences of what they hold.
import { build } from 'esbuild';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cp, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buildChunks } from './chunks.js';
import { LICENCES_FILE, licencesOf } from './licences.js';

const root = join(import.meta.dirname, '..');
const outdir = join(root, 'dist', 'bundle');

/**
 * Each bundle is read only when it is first imported, so a launch pays for no front end or provider that it does not
 * use. A module that two bundles import is in both: no state, and no class that `instanceof` tests, may be shared.
 */
const BUNDLES = {
  main: './src/main.ts',
  adapter: './src/adapter/serve.ts',
  'command-line': './src/cli/command-line.ts',
  doctor: './src/cli/doctor.ts',
  guard: './src/python/guard.ts',
  'mcp-server': './src/mcp/server.ts',
  'js-debug-host': './src/mcp/js-debug/host.ts',
  'javascript-outline': './src/mcp/tests/javascript-outline.ts',
  share: './src/share/commands.ts',
  'diff-command': './src/compare/command.ts',
  'diff-report': './src/compare/report.ts',
  worker: './worker/main.ts',
  interpreter: './worker/execution.ts',
  playback: './worker/playback/playback.ts',
  sample: './worker/models/sampling/sample.ts',
  'trace-reader': './worker/protocol/trace/reader.ts',
  'trace-writer': './src/trace/writer.ts',
  'mcp-client': './worker/models/agent/mcp-sdk.ts',
  'acp-client': '@agentclientprotocol/sdk',
  openai: '@ai-sdk/openai',
  compatible: '@ai-sdk/openai-compatible',
  groq: '@ai-sdk/groq',
  mistral: '@ai-sdk/mistral',
  deepseek: '@ai-sdk/deepseek',
  cerebras: '@ai-sdk/cerebras',
  openrouter: '@openrouter/ai-sdk-provider',
  anthropic: '@ai-sdk/anthropic',
  google: '@ai-sdk/google',
  cohere: '@ai-sdk/cohere',
  bedrock: '@ai-sdk/amazon-bedrock',
  'claude-models': '@ai-sdk/anthropic/internal',
  'aws-config': '@smithy/core/config',
  'aws-credentials': '@aws-sdk/credential-provider-node',
  'aws-signer': 'aws4fetch',
  'google-credentials': 'google-auth-library',
  undici: 'undici',
  socks: 'socks',
  ajv: 'ajv/dist/2020.js',
  diff: 'diff',
  minisearch: 'minisearch',
  stemmer: 'stemmer',
  prices: '@pydantic/genai-prices',
  'lossless-json': 'lossless-json',
  jsonc: 'jsonc-parser',
  'file-lock': 'proper-lockfile',
  secretlint: '@secretlint/secretlint-rule-preset-recommend',
};

const options = {
  absWorkingDir: root,
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  // Within a bundle, a dynamic import then only defers a module's start.
  supported: { 'dynamic-import': false },
  alias: {
    // Its main file loads its parts in a way that no bundler can follow.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    'node-fetch': './scripts/node-fetch.js',
  },
  // Secretlint's reader of .p12 files, which no rule in use loads, and which is most of that package.
  external: ['./index-BDnqZat0.js'],
  minify: true,
  metafile: true,
  logLevel: 'warning',
};

const namesByModule = new Map(
  Object.entries(BUNDLES).map(([name, module]) => [module.startsWith('.') ? join(root, module) : module, name]),
);

/** Leaves an import of another bundle's entry for that bundle to serve. */
const betweenBundles = {
  name: 'between-bundles',
  setup({ onResolve }) {
    onResolve({ filter: /./ }, ({ path, resolveDir, kind }) => {
      const name = namesByModule.get(path.startsWith('.') ? join(resolveDir, `${path}.ts`) : path);
      return name && kind !== 'entry-point' ? { path: `./${name}.cjs`, external: true } : undefined;
    });
  },
};

/** In one step, since with --keep a session may be starting. */
async function replaceFile(name, text) {
  const path = join(outdir, name);
  await writeFile(`${path}.${process.pid}`, text);
  await rename(`${path}.${process.pid}`, path);
}

/** The script and the style that each report holds. */
async function reportPage() {
  const textOf = async (file) => {
    const entryPoints = [join(root, 'pages', 'report', file)];
    const { outputFiles } = await build({ entryPoints, bundle: true, minify: true, target: 'es2022', write: false });
    return outputFiles[0].text;
  };
  return { script: await textOf('main.ts'), style: await textOf('style.css') };
}

async function writeBundle(name, text) {
  const code = `(function(module,exports,require,__dirname){${text}\n})`;
  const file = `${name}-${createHash('sha256').update(code).digest('hex').slice(0, 12)}.js`;
  await replaceFile(file, code);
  await replaceFile(`${name}.cjs`, `require('./code-cache.cjs').startBundle('${file}', module, require);\n`);
}

async function bundle(name, module) {
  const ownOptions = {
    ...options,
    define: {
      'import.meta.dirname': '__dirname',
      ...(name === 'share' && { REPORT_PAGE: JSON.stringify(await reportPage()) }),
    },
    plugins: [betweenBundles],
    write: false,
  };
  // Half of the interpreter serves only some programs, and its parts share state, so they cannot be bundles.
  if (name === 'interpreter') {
    const { chunks, metafile } = await buildChunks(name, module, ownOptions);
    await Promise.all(chunks.map((chunk) => writeBundle(chunk.name, chunk.text)));
    return metafile;
  }
  const { outputFiles, metafile } = await build({ ...ownOptions, entryPoints: [module] });
  await writeBundle(name, outputFiles[0].text);
  return metafile;
}

// --keep leaves the last build in place for sessions that are using it.
if (!process.argv.includes('--keep')) await rm(outdir, { recursive: true, force: true });
await mkdir(outdir, { recursive: true });
await cp(join(root, 'worker', 'python', 'lib'), join(outdir, 'python'), {
  recursive: true,
  preserveTimestamps: true,
  filter: (path) => !path.includes('__pycache__'),
});
const loader = await build({ ...options, entryPoints: ['base/code-cache.ts'], write: false });
await replaceFile('code-cache.cjs', loader.outputFiles[0].text);
const metafiles = await Promise.all(Object.entries(BUNDLES).map(([name, module]) => bundle(name, module)));
await replaceFile(LICENCES_FILE, licencesOf(root, [loader.metafile, ...metafiles]));

// One real run fills the code caches that every launch needs, and shows that the build works.
execFileSync(process.execPath, ['kedi-debugger', 'run', 'scripts/warm-up.kedi'], {
  cwd: root,
  env: { ...process.env, PYTHON_DOTENV_DISABLED: '1' },
  stdio: ['ignore', 'ignore', 'inherit'],
});
