import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { NO_METADATA_SERVER } from './metadata';
import { isWindows } from '../../base/platform';
import { pythonOf } from '../../scripts/venv';

export const ROOT = join(import.meta.dirname, '..', '..');
export const ENTRY = join(ROOT, 'kedi-debugger.js');
/** A real CPython with Pydantic. */
export const PYTHON = pythonOf('venv');
/** The same with NumPy, pandas, Polars, PyArrow and attrs. */
export const DATA_PYTHON = pythonOf('data-venv');

/** Contents by relative path. A lone string is `main.kedi`. */
export type Files = string | Record<string, string | Uint8Array>;
/** `undefined` leaves a name out. */
export type Environment = Record<string, string | undefined>;

/** All that a test inherits, so that no key, proxy or setting of the developer's reaches the program. */
const INHERITED = ['PATH', 'PATHEXT', 'SystemRoot', 'TEMP', 'TMP', 'TMPDIR', 'LD_LIBRARY_PATH'];
// It makes up for a gap in Wine.
if (process.env.WINEPREFIX && isWindows) INHERITED.push('NODE_OPTIONS');

/** A temporary folder of files, with a home folder beside it. Both go when the test ends. */
export class Project {
  readonly dir: string;
  readonly home: string;

  constructor(files: Files = {}) {
    const base = realpathSync(mkdtempSync(join(tmpdir(), 'kedi-test-')));
    onTestFinished(() => rmSync(base, { recursive: true, force: true, maxRetries: 3 }));
    this.dir = join(base, 'project');
    this.home = join(base, 'home');
    mkdirSync(this.dir);
    mkdirSync(this.home);
    this.write(files);
  }

  path(name = 'main.kedi'): string {
    return join(this.dir, name);
  }

  write(files: Files): void {
    for (const [name, content] of Object.entries(typeof files === 'string' ? { 'main.kedi': files } : files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
    }
  }

  /** The whole environment for a process of ours that works on this project. */
  environment(overrides: Environment = {}): Environment {
    return {
      ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
      ...NO_METADATA_SERVER,
      HOME: this.home,
      USERPROFILE: this.home,
      KEDI_HOME: join(this.home, '.kedi'),
      KEDI_PYTHON: PYTHON,
      ...overrides,
    };
  }
}
