/** The Python environments that the tests, the scripts and the benchmark make for themselves under .cache. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { defaultPythonCommand, isWindows, pythonIn } from '../base/platform';
import { ensureCondaPackages, install } from './conda';

const QUIET = ['--quiet', '--disable-pip-version-check'];
const PYDANTIC = 'pydantic==2.14.4';
const MONTY = 'pydantic-monty==1.7.0';
export const MANAGED_PACKAGES = [PYDANTIC, 'email-validator==2.4.0', MONTY];
export const PACKAGES = {
  venv: [PYDANTIC],
  'lint-venv': [PYDANTIC, 'ruff==0.17.8', 'mypy==2.5.0'],
  'bench-venv': [PYDANTIC, 'debugpy==1.8.23'],
  'data-venv': [PYDANTIC, 'attrs==26.2.0', 'numpy==2.4.6', 'pandas==3.1.2', 'polars==2.2.0', 'pyarrow==27.0.0'],
  'monty-venv': [PYDANTIC, MONTY],
  'dotenv-venv': ['python-dotenv==1.2.5'],
  'pytest-venv': [PYDANTIC, 'pytest==9.2.0'],
  'model-venv': ['gguf==0.19.0', 'huggingface_hub==2.9.0', 'ml_dtypes==0.7.0', 'safetensors==0.8.0'],
  'parser-venv': ['tree-sitter-kedi==0.4.1', 'tree-sitter==0.25.2'],
  'pydantic-ai-venv': [
    PYDANTIC,
    'pydantic-ai-slim[anthropic,bedrock,cohere,google,groq,huggingface,mistral,openai]==2.85.0',
    // The providers' clients decide much of what is sent.
    'anthropic==2.25.0',
    'boto3==1.45.11',
    'botocore==1.45.11',
    'cohere==7.4.0',
    'google-genai==3.12.0',
    'groq==1.7.0',
    'huggingface_hub==1.18.0',
    'mistralai==3.14.0',
    'openai==3.77.0',
    'trustme==1.2.1',
  ],
};

type VenvName = keyof typeof PACKAGES;

/** An environment is made from the machine's own Python, or from this one of conda-forge's. */
export type Base = 'default' | '3.14';
const NEWEST = 'python=3.14.8';
const USUAL_BASE: Base = process.env.KEDI_TEST_PYTHON === '3.14' ? '3.14' : 'default';

function folderOf(name: VenvName | 'wheels' | 'conda', base = USUAL_BASE): string {
  // Under Wine, two systems share the folder.
  const cache = join(import.meta.dirname, '..', '.cache', isWindows ? 'windows' : '');
  return join(cache, base === 'default' ? '' : `python-${base}`, name);
}

function ensureBase(base: Base): string {
  if (base === 'default') return defaultPythonCommand;
  const prefix = folderOf('conda', base);
  ensureCondaPackages(prefix, [NEWEST]);
  return isWindows ? join(prefix, 'python.exe') : pythonIn(prefix);
}

export function pythonOf(name: VenvName, base = USUAL_BASE): string {
  return pythonIn(folderOf(name, base));
}

/** Gives the environment's Python. It is made anew when its pins have changed or an earlier attempt was cut short. */
export function ensureVenv(name: VenvName, base = USUAL_BASE): string {
  const [python, folder] = [pythonOf(name, base), folderOf(name, base)];
  const stamp = join(folder, 'installed.txt');
  const wanted = PACKAGES[name].join(' ');
  if (existsSync(python) && existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return python;

  console.error(`Making ${folder} with ${wanted}`);
  install(ensureBase(base), ['-m', 'venv', '--clear', folder]);
  install(python, ['-m', 'pip', 'install', ...QUIET, ...PACKAGES[name]]);
  writeFileSync(stamp, wanted);
  return python;
}

/** Gives a folder of wheels from which the tests fill the managed environment, with no index. */
export function ensureWheels(): string {
  const folder = folderOf('wheels');
  const stamp = join(folder, 'downloaded.txt');
  const python = ensureVenv('venv');
  // Wheels are built for one version of Python.
  const wanted = [...MANAGED_PACKAGES, readFileSync(join(folderOf('venv'), 'pyvenv.cfg'), 'utf8')].join('\n');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return folder;

  install(python, ['-m', 'pip', 'download', ...QUIET, '--dest', folder, ...MANAGED_PACKAGES]);
  writeFileSync(stamp, wanted);
  return folder;
}
