/** The managed environment as it lies on disk. Every launch that uses it passes through here, so this only reads. */
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { pythonIn } from '../../base/platform';
import { kediHome } from '../launch/paths';
import { textOf } from '../run/source-file';
import type { Variables } from './selection';

/** Ranges, so that what Kedi's own extensions have installed stays as it is. A change here upgrades every folder. */
export const REQUIREMENTS = ['pydantic>=2.12,<3', 'email-validator>=2'];
/** Several times the size of the rest, so it waits for a run that needs it. */
export const SANDBOX_REQUIREMENT = 'pydantic-monty>=1.2,<2';

/** What the owner file reads in a folder that Kedi's tools may change. */
export const OWNER = 'kedi-editor-runtime-v1';
export const OWNER_FILE = '.kedi-editor-owner';

export interface ReadyStamp {
  requirements: string[];
  /** A file of each package that passed the check, by which a launch notices that one was removed. */
  files: string[];
  /** The same for Monty, once it has been added. */
  sandbox?: { requirement: string; file: string };
}

export class ManagedEnvironment {
  readonly home: string;
  readonly folder: string;
  readonly python: string;
  readonly stampPath: string;

  constructor(env: Variables) {
    this.home = kediHome(env);
    this.folder = join(this.home, 'editor-venv');
    this.python = pythonIn(this.folder);
    this.stampPath = join(this.folder, '.kedi-debugger-ready.json');
  }

  /** A `foreign` folder is neither used nor changed. */
  state(): 'absent' | 'foreign' | 'unready' | 'ready' {
    if (!existsSync(this.home)) return 'absent';
    const entry = lstatSync(this.folder, { throwIfNoEntry: false });
    if (!entry) return 'absent';
    if (!entry.isDirectory() || textOf(join(this.folder, OWNER_FILE))?.trim() !== OWNER) return 'foreign';
    const { requirements, files } = readRecord<ReadyStamp>(this.stampPath);
    const isCurrent = String(requirements) === String(REQUIREMENTS) && Array.isArray(files);
    return isCurrent && [this.python, ...files].every((path) => existsSync(path)) ? 'ready' : 'unready';
  }

  lacksSandbox(): boolean {
    const { sandbox } = readRecord<ReadyStamp>(this.stampPath);
    return sandbox?.requirement !== SANDBOX_REQUIREMENT || !existsSync(sandbox.file);
  }
}

/** Empty for a file that is missing or was cut short. */
export function readRecord<Fields>(path: string): Partial<Fields> {
  try {
    return { ...(JSON.parse(textOf(path) ?? '') as Partial<Fields>) };
  } catch {
    return {};
  }
}
