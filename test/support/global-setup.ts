import { ensureVenv } from '../../scripts/venv';

export function setup(): void {
  ensureVenv('venv');
  // The one with debugpy.
  ensureVenv('bench-venv');
}
