/** Builds the Zed extension, and drives real Zed under Xvfb. */
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { type Project, ROOT } from '../../support';
import { EDITORS_CACHE, ensureEditor, SCREENSHOTS } from './install';
import { KEY_WAIT, PATIENCE } from './relay';

const SOURCE = join(ROOT, 'extensions', 'zed');
const TARGET = join(EDITORS_CACHE, 'zed-target');
const VULKAN_DRIVERS = '/usr/share/vulkan/icd.d';

const QUIET_SETTINGS = {
  telemetry: { diagnostics: false, metrics: false },
  auto_update: false,
  disable_ai: true,
  auto_install_extensions: { html: false },
  auto_update_extensions: { 'kedi-debugger': false },
  session: { trust_all_worktrees: true },
  // A bound action that the focused view lacks would fall through to a default binding.
  base_keymap: 'None',
  // Each frame is drawn by the CPU.
  cursor_blink: false,
};

/** Each is bound to Ctrl+Alt and its letter. Unlike Enter or Space, those type nothing if the focus is elsewhere. */
const ACTIONS = {
  'debugger::Start': 'a',
  'debugger::Continue': 'b',
  'debugger::StepOver': 'c',
  'debugger::StepBack': 'd',
  'debugger::Restart': 'e',
  'debugger::Stop': 'f',
  'debugger::ToggleEnableBreakpoint': 'i',
  'editor::ToggleBreakpoint': 'j',
  'menu::Confirm': 'k',
  'menu::Cancel': 'l',
  'menu::SelectLast': 'm',
  'menu::SelectPrevious': 'n',
  'editor::MoveToBeginning': 'o',
  'editor::MoveDown': 'p',
};
export type Action = keyof typeof ACTIONS;

/** Pixels in Zed's default layout. */
const PLACES = { editor: [800, 380], breakpointsTab: [337, 567], variablesTab: [719, 567] };

/** conda-forge has no standard library for this target, so it is compiled from source against Debian's wasi-libc. */
export function buildExtension(): void {
  execFileSync('cargo', ['build', '--locked', '-Zbuild-std=std,panic_abort', '--target', 'wasm32-wasip2'], {
    cwd: SOURCE,
    stdio: 'pipe',
    timeout: 840_000,
    env: {
      ...process.env,
      PATH: `${join(ensureEditor('rust'), 'bin')}:${process.env.PATH}`,
      RUSTC_BOOTSTRAP: '1',
      CARGO_TARGET_DIR: TARGET,
      CARGO_TARGET_WASM32_WASIP2_RUSTFLAGS: '-Clink-self-contained=no -L /usr/lib/wasm32-wasi',
    },
  });
}

export class Zed {
  private display = '';

  constructor(private readonly project: Project) {}

  /** Zed reloads these while it runs. */
  configure(settings: object): void {
    this.write('.config/zed/settings.json', JSON.stringify({ ...QUIET_SETTINGS, ...settings }));
  }

  /** Opens `main.kedi`, with the built extension installed and `bin` on the login shell's PATH, until the test ends. */
  async open(bin: string): Promise<void> {
    const { home, dir } = this.project;
    this.installExtension();
    this.write('.profile', `export PATH='${bin}':"$PATH"\n`);
    const bindings = Object.fromEntries(Object.entries(ACTIONS).map(([name, key]) => [`ctrl-alt-${key}`, name]));
    this.write('.config/zed/keymap.json', JSON.stringify([{ bindings }]));

    // With the Composite extension the window stays black.
    const screen = ['-screen', '0', '1400x850x24', '-nolisten', 'tcp', '-extension', 'Composite'];
    const xvfb = endWithTest(spawn('Xvfb', ['-displayfd', '1', ...screen], { stdio: ['ignore', 'pipe', 'ignore'] }));
    this.display = `:${parseInt(String(await once(xvfb.stdout!, 'data')))}`;

    const driver = readdirSync(VULKAN_DRIVERS).find((name) => name.startsWith('lvp_icd'))!;
    const env = this.project.environment({
      SHELL: '/bin/sh',
      DISPLAY: this.display,
      XDG_RUNTIME_DIR: home,
      VK_ICD_FILENAMES: join(VULKAN_DRIVERS, driver),
      ZED_ALLOW_ROOT: 'true',
      ZED_ALLOW_EMULATED_GPU: '1',
    });
    const offline = [process.getuid?.() === 0 ? '-n' : '-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
    const editor = join(ensureEditor('zed'), 'lib', 'zed', 'zed-editor');
    endWithTest(spawn('unshare', [...offline, editor, dir, this.project.path()], { env, stdio: 'ignore' }));
    onTestFinished(({ task }) => void (task.result?.state === 'fail' && this.screenshot('zed-failure')));
    this.x('xdotool', 'search', '--sync', '--name', 'main.kedi');
  }

  act(...actions: Action[]): void {
    this.x('xdotool', 'key', '--delay', '60', ...actions.map((name) => `ctrl+alt+${ACTIONS[name]}`));
  }

  click(place: keyof typeof PLACES): void {
    this.x('xdotool', 'mousemove', ...PLACES[place].map(String), 'click', '1');
  }

  /** Starts the first entry of `debug.json`, once. The picker is empty until Zed has read that and the extension. */
  async startDebugging(): Promise<void> {
    await vi.waitFor(async () => {
      this.act('menu::Cancel');
      await vi.waitUntil(() => !this.showsPicker(), KEY_WAIT);
      this.click('editor');
      this.act('debugger::Start');
      await vi.waitUntil(() => this.showsPicker(), KEY_WAIT);
      await vi.waitUntil(() => {
        this.act('menu::Confirm');
        return !this.showsPicker();
      }, KEY_WAIT);
    }, PATIENCE);
  }

  screenshot(name: string): void {
    mkdirSync(SCREENSHOTS, { recursive: true });
    this.x('import', '-window', 'root', join(SCREENSHOTS, `${name}.png`));
  }

  /** Compares the two ends of a row of pixels that starts inside the picker's place and ends beside it. */
  private showsPicker(): boolean {
    const row = this.x('import', '-silent', '-window', 'root', '-crop', '150x1+950+197', '-depth', '8', 'rgb:-');
    return !row.subarray(0, 3).equals(row.subarray(-3));
  }

  /** Does what Zed's own build does, which would download a Rust target. */
  private installExtension(): void {
    const folder = '.local/share/zed/extensions/installed/kedi-debugger';
    const manifest = readFileSync(join(SOURCE, 'extension.toml'), 'utf8');
    this.write(`${folder}/extension.toml`, `${manifest}\n[lib]\nkind = "Rust"\nversion = "0.7.0"\n`);
    const installed = (name: string) => join(this.project.home, folder, name);
    cpSync(join(SOURCE, 'debug_adapter_schemas'), installed('debug_adapter_schemas'), { recursive: true });
    cpSync(join(TARGET, 'wasm32-wasip2', 'debug', 'zed_kedi_debugger.wasm'), installed('extension.wasm'));
  }

  private write(name: string, text: string): void {
    const path = join(this.project.home, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }

  private x(command: string, ...args: string[]): Buffer {
    return execFileSync(command, args, { env: { ...process.env, DISPLAY: this.display }, timeout: 120_000 });
  }
}

function endWithTest(child: ChildProcess): ChildProcess {
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  return child;
}
