/** Packs the VS Code extension, with the adapter as last built, into dist/kedi-debugger.vsix or the given path. */
import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';
import { randomUUID } from 'node:crypto';
import { cp, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import manifest from '../extensions/vscode/manifest.json';
import project from '../package.json';
import { jsonSchemaOf } from '../src/launch/schema';
import { LICENCES_FILE, licencesOf } from './licences.js';

const root = join(import.meta.dirname, '..');
const source = join(root, 'extensions', 'vscode');
/** The folder of each page, by the name of its bundle. */
const PAGES = { 'model-calls': 'model-calls', table: 'values/table' };

async function writeManifest(stage: string): Promise<void> {
  const attributesOf = (request: 'launch' | 'attach'): object => {
    const { required, properties } = jsonSchemaOf(request);
    return { required, properties };
  };
  const debuggers = manifest.contributes.debuggers.map((entry) => ({
    ...entry,
    configurationAttributes: { launch: attributesOf('launch'), attach: attributesOf('attach') },
  }));
  const { version, description } = project;
  const whole = { ...manifest, version, description, contributes: { ...manifest.contributes, debuggers } };
  await writeFile(join(stage, 'package.json'), JSON.stringify(whole, null, 2));
}

/** Takes only the bundles that the entries name: older ones may lie beside them, and a code cache suits one Node. */
async function copyAdapter(stage: string): Promise<void> {
  const copy = (path: string): Promise<void> =>
    cp(join(root, path), join(stage, path), { recursive: true, filter: (file) => !file.endsWith('__pycache__') });
  await copy('kedi-debugger.js');
  await copy('dist/bundle/python');
  for (const name of await readdir(join(root, 'dist', 'bundle'))) {
    if (!name.endsWith('.cjs')) continue;
    await copy(`dist/bundle/${name}`);
    const [, bundle] = /startBundle\('(.+)'/.exec(await readFile(join(stage, 'dist', 'bundle', name), 'utf8')) ?? [];
    if (bundle) await copy(`dist/bundle/${bundle}`);
  }
}

/** Also writes the licences of the whole package: the adapter's, and those of what is bundled here. */
async function bundleExtension(stage: string): Promise<void> {
  const options = {
    absWorkingDir: root,
    bundle: true,
    metafile: true,
    minifyWhitespace: true,
    minifySyntax: true,
    logLevel: 'warning',
  } as const;
  const extension = await build({
    ...options,
    entryPoints: [join(source, 'src', 'extension.ts')],
    outfile: join(stage, 'dist', 'extension.cjs'),
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
    // The CommonJS build of jsonc-parser hides its imports from a bundler.
    mainFields: ['module', 'main'],
  });
  const view = await build({
    ...options,
    entryPoints: Object.entries(PAGES).flatMap(([out, folder]) =>
      ['main.ts', 'style.css'].map((name) => ({ in: join(source, 'src', folder, 'webview', name), out })),
    ),
    outdir: join(stage, 'dist'),
    target: 'es2022',
  });
  const ofAdapter = await readFile(join(root, 'dist', 'bundle', LICENCES_FILE), 'utf8');
  await writeFile(join(stage, LICENCES_FILE), licencesOf(root, [extension.metafile, view.metafile], ofAdapter));
}

const target = resolve(process.argv[2] ?? join(root, 'dist', 'kedi-debugger.vsix'));
const stage = await mkdtemp(join(tmpdir(), 'kedi-vsix-'));
try {
  const unpacked = [join(source, 'src'), join(source, 'manifest.json')];
  await cp(source, stage, { recursive: true, filter: (path) => !unpacked.includes(path) });
  await writeFile(join(stage, '.vscodeignore'), '');
  await Promise.all([writeManifest(stage), copyAdapter(stage), bundleExtension(stage)]);
  // Whoever is installing the last package never sees half of this one.
  const packagePath = `${target}.${randomUUID()}`;
  await createVSIX({ cwd: stage, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
  await rename(packagePath, target);
  console.log(`Wrote ${target}`);
} finally {
  await rm(stage, { recursive: true, force: true });
}
