// `npm run check:local-model`: runs a program with a tool and a typed answer against a real llama.cpp server.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { withLocalModel } from './local-model/server';
import { ensureVenv } from './venv';

const ROOT = join(import.meta.dirname, '..');
const PROGRAM = join('scripts', 'local-model', 'stock.kedi');
/** A local server is reached under either prefix. */
const MODELS = ['ollama:smollm2:360m', 'openai:smollm2'];

const python = ensureVenv('venv');
await withLocalModel((baseUrl) => {
  const server = { OLLAMA_BASE_URL: baseUrl, OPENAI_BASE_URL: baseUrl, OPENAI_API_KEY: 'unused', no_proxy: '*' };
  for (const model of MODELS) {
    console.log(`\n$ KEDI_ADAPTER_MODEL=${model} kedi-debugger run ${PROGRAM}`);
    const { status } = spawnSync(process.execPath, ['kedi-debugger.js', 'run', '--python', python, PROGRAM], {
      cwd: ROOT,
      env: { ...process.env, ...server, KEDI_ADAPTER_MODEL: model, PYTHON_DOTENV_DISABLED: '1' },
      stdio: 'inherit',
    });
    console.log(status === 0 ? 'Passed.' : 'Failed.');
    if (status !== 0) process.exitCode = 1;
  }
});
