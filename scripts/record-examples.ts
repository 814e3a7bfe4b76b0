// `npm run record:examples [NAME...]`: records the examples that ask the local model, each anew, beside its program.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { withLocalModel } from './local-model/server';
import { TUTORIAL_PROGRAM, tutorialSteps } from './tutorial';
import { ensureVenv } from './venv';

const ROOT = join(import.meta.dirname, '..');
const EXAMPLES = join(ROOT, 'examples');
/** Ollama's name for the model. That prefix needs no key, and llama.cpp speaks the same protocol. */
const MODEL_LINE = '> model: ollama:smollm2:360m';

/** The Python application, whose tests make every call that its own run does. */
const APPLICATION = 'help_desk';

const recordable = readdirSync(EXAMPLES)
  .filter((file) => file.endsWith('.kedi') && readFileSync(join(EXAMPLES, file), 'utf8').includes(MODEL_LINE))
  .map((file) => basename(file, '.kedi'))
  .concat(APPLICATION);
const names = process.argv.length > 2 ? process.argv.slice(2) : recordable;
const unknown = names.find((name) => !recordable.includes(name));
if (unknown) throw new Error(`"${unknown}" is not one of ${recordable.join(', ')}.`);

/** The tutorial replays its program after an edit too, so one recording holds the answers to both. */
function editedTutorialProgram(): string {
  const { before, after } = tutorialSteps().find((step) => 'before' in step)!;
  const path = join(ROOT, '.cache', basename(TUTORIAL_PROGRAM));
  writeFileSync(path, readFileSync(join(ROOT, TUTORIAL_PROGRAM), 'utf8').replace(before, after));
  return path;
}

const python = ensureVenv('pytest-venv');
await withLocalModel((baseUrl) => {
  for (const name of names) {
    const [recording, program] =
      name === APPLICATION
        ? [`${name}/calls.jsonl`, ['-m', 'pytest', '-p', 'no:cacheprovider', `examples/${name}`]]
        : [`${name}.jsonl`, [`examples/${name}.kedi`]];
    console.log(`\n$ kedi-debugger run --record examples/${recording} ${program.join(' ')}`);
    // The old recording stays until the new one is whole.
    const fresh = join(ROOT, '.cache', `${name}.jsonl`);
    rmSync(fresh, { force: true });
    const record = (args: string[]) =>
      spawnSync(process.execPath, ['kedi-debugger.js', 'run', '--python', python, '--record', fresh, ...args], {
        cwd: ROOT,
        env: { ...process.env, OLLAMA_BASE_URL: baseUrl },
        stdio: 'inherit',
      }).status === 0;
    const runs = program[0] === TUTORIAL_PROGRAM ? [program, [editedTutorialProgram()]] : [program];
    if (runs.every(record)) renameSync(fresh, join(EXAMPLES, recording));
    else process.exitCode = 1;
  }
});
