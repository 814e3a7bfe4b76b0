import { ensureVenv } from '../../scripts/venv';

export const WINDOWS_VENVS = ['venv', 'bench-venv', 'dotenv-venv', 'pytest-venv'] as const;

export function setup(): void {
  for (const name of WINDOWS_VENVS) ensureVenv(name);
}
