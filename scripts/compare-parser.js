// Checks that our parser and Kedi's official one accept and refuse the same programs, but for the known differences.
// Usage: npm run compare:parser -- [--seed N] [--mutations N] [FOLDER...]
import { build } from 'esbuild';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { acceptedOnlyByUs, refusedOnlyByUs } from './compare-parser/differences.js';
import { mutate } from './compare-parser/mutations.js';
import { ensureVenv } from './venv';

const root = join(import.meta.dirname, '..');
const cache = join(root, '.cache', 'compare-parser');
const python = ensureVenv('parser-venv');

function officialAccepts(sources) {
  const script = join(import.meta.dirname, 'compare-parser', 'official.py');
  return JSON.parse(execFileSync(python, [script], { input: JSON.stringify(sources), maxBuffer: Infinity }).toString());
}

/** Bundled, since tsx would load the grammar as CommonJS, and Chevrotain comes only as ES modules. */
async function loadOurParser() {
  const outfile = join(cache, 'ours.mjs');
  await build({ entryPoints: [join(root, 'grammar', 'parse.ts')], outfile, bundle: true, format: 'esm' });
  return (await import(pathToFileURL(outfile).href)).parse;
}

function readPrograms(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.kedi'))
    .sort()
    .map((name) => ({ path: join(folder, name), source: readFileSync(join(folder, name), 'utf8') }));
}

/** The first error decides, as the others may only follow from it. */
function explainRefusal({ source, path, diagnostics: [first] }) {
  const lines = source.split('\n');
  const curedBy = (edited) =>
    !parse(edited.join('\n'), basename(path)).diagnostics.some(
      ({ line, message }) => line === first.line && message === first.message,
    );
  const error = { lines, index: first.line - 1, curedBy, officialAccepts: (text) => officialAccepts([text])[0] };
  return refusedOnlyByUs.find((rule) => rule.message.test(first.message) && (rule.confirm?.(error) ?? true))?.name;
}

/** Rewrites one known form after another. The rule after which the official parser accepts a program explains it. */
function explainAcceptances(programs) {
  let sources = programs.map(({ source }) => source);
  const names = [];
  for (const { name, rewrite } of acceptedOnlyByUs) {
    sources = sources.map(rewrite);
    officialAccepts(sources).forEach((accepted, index) => (names[index] ??= accepted ? name : undefined));
  }
  return names;
}

function printDifference({ path, source, original, diagnostics }) {
  const verdict = diagnostics.length > 0 ? 'only we refuse' : 'only we accept';
  console.log(`${verdict} ${original ? 'a mutation of ' : ''}${path}`);
  for (const { line, column, message } of diagnostics) console.log(`  ${line}:${column}: ${message}`);
  if (!original) return;
  const lines = source.split('\n');
  const changed = original.split('\n').findIndex((line, index) => line !== lines[index]);
  const from = Math.max(0, changed - 1);
  console.log(`  from line ${from + 1}: ${JSON.stringify(lines.slice(from, from + 3).join('\n'))}`);
}

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string', default: '1' }, mutations: { type: 'string', default: '5000' } },
});
const defaultFolders = ['core', 'models'].map((name) => join(root, 'test', 'conformance', 'cases', name));
const originals = (positionals.length > 0 ? positionals : defaultFolders).flatMap(readPrograms);
const mutations = mutate(originals, Number(options.mutations), Number(options.seed));

const parse = await loadOurParser();
const programs = [...originals, ...mutations].map((program) => ({
  ...program,
  diagnostics: parse(program.source, basename(program.path)).diagnostics,
}));
const official = officialAccepts(programs.map(({ source }) => source));
const where = (ours, theirs) =>
  programs.filter(({ diagnostics }, index) => (diagnostics.length === 0) === ours && official[index] === theirs);

const counts = new Map([
  ['both accept', where(true, true).length],
  ['both refuse', where(false, false).length],
]);
const tally = (verdict, differing, explanations) =>
  differing.forEach((program, index) => {
    const label = explanations[index] ? `${verdict}: ${explanations[index]}` : 'unexplained';
    counts.set(label, (counts.get(label) ?? 0) + 1);
    if (!explanations[index]) printDifference(program);
  });
tally('only we refuse', where(false, true), where(false, true).map(explainRefusal));
tally('only we accept', where(true, false), explainAcceptances(where(true, false)));

if (!counts.has('unexplained')) counts.set('unexplained', 0);
console.log(`${originals.length} programs and ${mutations.length} mutations, seed ${options.seed}`);
for (const label of [...counts.keys()].sort()) console.log(`${String(counts.get(label)).padStart(6)}  ${label}`);
process.exitCode = counts.get('unexplained') > 0 ? 1 : 0;
