import { ensureVenv } from '../../scripts/venv';

export function setup(): void {
  ensureVenv('venv');
  ensureVenv('pytest-venv');
  ensureVenv('bench-venv');
}
