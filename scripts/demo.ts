// `npm start`: two real sessions of the terminal debugger, with their commands piped in.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { defaultPythonCommand } from '../base/platform';

const SESSIONS = [
  {
    args: ['examples/pack_notes.kedi'],
    commands: ['break cost', 'continue', 'stack', 'print note', 'next', 'out', 'back', 'clear cost', 'continue'],
  },
  {
    args: ['--replay', 'examples/review_draft.jsonl', 'examples/review_draft.kedi'],
    commands: [
      'filter model_input on',
      'continue',
      'filter model_input off',
      'break 19',
      'continue',
      'calls',
      'continue',
    ],
  },
];

for (const { args, commands } of SESSIONS) {
  console.log(`$ node kedi-debugger debug ${args.join(' ')}`);
  const { status } = spawnSync(process.execPath, ['kedi-debugger.js', 'debug', ...args], {
    cwd: join(import.meta.dirname, '..'),
    env: {
      ...process.env,
      // The examples need no package, so they need not wait for the managed environment.
      KEDI_PYTHON: process.env.KEDI_PYTHON || defaultPythonCommand,
      // One call at a time, so that these commands always meet the same stops.
      KEDI_PARALLEL: 'off',
    },
    input: commands.join('\n'),
    stdio: ['pipe', 'inherit', 'inherit'],
  });
  if (status !== 0) process.exitCode = status ?? 1;
  console.log();
}
console.log('To debug your own file, run this and type "help":\n  node kedi-debugger debug path/to/program.kedi');
