import { ensureVenv } from '../../scripts/venv';

export function setup(): void {
  ensureVenv('venv');
  ensureVenv('data-venv');
  ensureVenv('pytest-venv');
  ensureVenv('monty-venv');
  // The one with debugpy, and so with the protocol's schema.
  ensureVenv('bench-venv');
}
