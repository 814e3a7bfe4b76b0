/** Installs the real editors, Rust and other languages' debuggers under .cache/editors. It needs Debian and micromamba. */
import { join } from 'node:path';
import { ensureCondaPackages } from '../../../scripts/conda';
import { ensureDebianPackages } from '../../../scripts/debian';

export const EDITORS_CACHE = join(import.meta.dirname, '..', '..', '..', '.cache', 'editors');
export const SCREENSHOTS = join(EDITORS_CACHE, 'screenshots');

const NEEDS = {
  'code-server': { conda: ['code-server=4.114.0'], debian: ['iproute2'] },
  zed: {
    conda: ['zed=0.226.4'],
    debian: ['xvfb', 'xdotool', 'mesa-vulkan-drivers', 'imagemagick', 'fonts-dejavu-core', 'iproute2'],
  },
  helix: { conda: ['helix=25.07.1'], debian: ['tmux'] },
  delve: { conda: ['delve=1.26.0', 'go-nocgo=1.26.3'], debian: [] },
  gdb: { conda: ['gdb=18.1'], debian: ['gcc', 'libc6-dev'] },
  lldb: { conda: ['lldb=21.1.8'], debian: ['gcc', 'libc6-dev'] },
  rust: { conda: ['rust=1.96.0', 'rust-src=1.96.0'], debian: ['wasi-libc'] },
};

/** Installs whatever is missing, and gives the prefix: the folder that holds `bin`. */
export function ensureEditor(name: keyof typeof NEEDS): string {
  const prefix = join(EDITORS_CACHE, name);
  ensureDebianPackages(NEEDS[name].debian);
  ensureCondaPackages(prefix, NEEDS[name].conda);
  return prefix;
}
