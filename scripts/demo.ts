// `npm start`: a real session of the terminal debugger, with its commands piped in.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { defaultPythonCommand } from '../base/platform';

const ARGS = ['debug', '--replay', 'examples/refund.jsonl', 'examples/refund.kedi'];
const COMMANDS = ['break 20', 'continue', 'why amount', 'continue'];

console.log('A customer gets no refund for a cracked teapot. The debugger finds out why, from recorded answers.\n');
console.log(`$ node kedi-debugger ${ARGS.join(' ')}`);
const { status } = spawnSync(process.execPath, ['kedi-debugger.js', ...ARGS], {
  cwd: join(import.meta.dirname, '..'),
  // The example needs no package, so it need not wait for the managed environment.
  env: { ...process.env, KEDI_PYTHON: process.env.KEDI_PYTHON || defaultPythonCommand },
  input: COMMANDS.join('\n'),
  stdio: ['pipe', 'inherit', 'inherit'],
});
process.exitCode = status ?? 1;
console.log(`
Link #6 is the cause: the model did not say "damaged", the word that link #3 tests for. docs/tutorial.md fixes the prompt.
To debug your own file, run this and type "help":
  node kedi-debugger debug path/to/program.kedi`);
