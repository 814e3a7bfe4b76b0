/** Real VS Code with the packaged extension: code-server on loopback, seen through Chromium. */
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { type FrameLocator, type Locator, type Page } from 'playwright-core';
import { expect, onTestFailed, onTestFinished, vi } from 'vitest';
import { isRunning } from '../../support/processes';
import { type Environment, type Project, ROOT } from '../../support/project';
import { newPage, PATIENCE_MS } from './browser';
import { ensureEditor, SCREENSHOTS } from './install';

const execute = promisify(execFile);
const ATTEMPT_MS = 10_000;
const CHOICE = '.quick-input-list .monaco-list-row .label-name';
const SETTINGS = {
  // The terminal's text is then in the page.
  'terminal.integrated.gpuAcceleration': 'off',
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'chat.disableAIFeatures': true,
  'git.enabled': false,
  'remote.autoForwardPorts': false,
  'files.autoSave': 'off',
  'editor.minimap.enabled': false,
  'window.autoDetectColorScheme': true,
  'workbench.startupEditor': 'none',
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
};

export interface VsCodeOptions {
  settings?: Record<string, unknown>;
  env?: Environment;
  /** Keeps workspace trust on, so that the folder opens untrusted. */
  asksForTrust?: boolean;
}

export type LaunchEntry = { name: string; [field: string]: unknown };

/** The file of a project whose one launch entry is this. */
export function launchJson(entry: LaunchEntry): Record<string, string> {
  return { '.vscode/launch.json': JSON.stringify({ version: '0.2.0', configurations: [{ type: 'kedi', ...entry }] }) };
}

export class VsCode {
  private constructor(
    readonly page: Page,
    private readonly project: Project,
  ) {}

  /** Packages the extension around the adapter as last built, and opens the project. All ends with the test. */
  static async open(project: Project, options: VsCodeOptions = {}): Promise<VsCode> {
    const [url, page] = await Promise.all([serve(project, options), newPage()]);
    const code = new VsCode(page, project);
    let last: Buffer | undefined;
    onTestFinished(async () => void (last = await page.screenshot({ timeout: 10_000 }).catch(() => undefined)));
    onTestFailed(({ task }) => last && writeFileSync(join(SCREENSHOTS, `failed-${task.id}.png`), last));
    mkdirSync(SCREENSHOTS, { recursive: true });
    await page.goto(`${url}?folder=${encodeURIComponent(project.dir)}`);
    await page.locator('.explorer-folders-view .monaco-list-row').first().waitFor();
    return code;
  }

  /** The content of the one visible webview. */
  get webview(): FrameLocator {
    return this.page.frameLocator('iframe.webview').frameLocator('#active-frame');
  }

  /** Waits for a visible element, and returns it. */
  async see(selector: string, hasText?: string | RegExp): Promise<Locator> {
    const found = this.page.locator(selector, { hasText }).filter({ visible: true }).first();
    await found.waitFor();
    return found;
  }

  async click(selector: string, hasText?: string | RegExp): Promise<void> {
    await (await this.see(selector, hasText)).click();
  }

  press(key: string): Promise<void> {
    return this.page.keyboard.press(key);
  }

  /** Types into Quick Open, and takes the first row that shows `label`. */
  private async quickOpen(typed: string, label: string | RegExp): Promise<void> {
    const briefly = { timeout: ATTEMPT_MS };
    // Quick Open closes when something else takes the focus, as the editor does at a stop.
    await vi.waitFor(async () => {
      await this.press('F1');
      await this.page.locator('.quick-input-box input').fill(typed, briefly);
      await this.page.locator(CHOICE, { hasText: label }).filter({ visible: true }).first().click(briefly);
    }, PATIENCE_MS);
  }

  pick(label: string | RegExp): Promise<void> {
    return this.click(CHOICE, label);
  }

  /** Takes an item of an element's context menu. */
  async choose(target: Locator, label: string): Promise<void> {
    await target.click({ button: 'right', position: { x: 60, y: 10 } });
    // A new menu ignores the pointer's button for a moment, but not the keyboard.
    await (await this.see('.monaco-menu .action-label', new RegExp(`^${escaped(label)}$`))).hover();
    await this.press('Enter');
  }

  /** Rests the pointer on a word until its hover shows `hasText`. A hover that a redraw cancels is not asked for again. */
  async hover(line: RegExp, word: string, hasText: string): Promise<void> {
    await vi.waitFor(async () => {
      const row = await this.see('.view-line', line);
      // The editor asks only when the pointer comes from another place in the text.
      await row.hover({ position: { x: 1, y: 5 } });
      await row.getByText(word, { exact: true }).first().hover();
      await this.page.locator('.debug-hover-widget', { hasText }).waitFor({ timeout: ATTEMPT_MS / 2 });
    }, PATIENCE_MS);
  }

  /** Runs a command by the end of its title in the palette. */
  command(title: string): Promise<void> {
    return this.quickOpen(`>${title}`, new RegExp(`${escaped(title)}$`));
  }

  /** Opens a .kedi or .py file of the project. */
  async openFile(name: string, folder = '.'): Promise<void> {
    await this.quickOpen(this.project.path(join(folder, name)), name);
    await this.see('.tab.active', name);
    await this.see('.statusbar-item', name.endsWith('.py') ? /^\s*Python\s*$/ : /^\s*Kedi\s*$/);
  }

  async goToLine(line: number): Promise<void> {
    await this.quickOpen(`:${line}`, `line ${line}`);
    await this.see('.statusbar-item', `Ln ${line},`);
  }

  async toggleBreakpoint(line: number): Promise<void> {
    await this.goToLine(line);
    await this.press('F9');
  }

  /** Flips a filter in the Breakpoints view, which lists them once a session has begun. */
  async toggleFilter(label: string): Promise<void> {
    await (await this.see('.debug-breakpoints .monaco-list-row', label)).getByRole('checkbox').click();
  }

  /** Waits until the editor marks this line as the top frame's. */
  async stoppedAt(line: number): Promise<void> {
    const marked = () =>
      this.page.evaluate(`(() => {
        const mark = document.querySelector('.debug-top-stack-frame-line');
        const rows = mark?.closest('.monaco-editor').querySelectorAll('.margin-view-overlays > div') ?? [];
        return Number([...rows].find((row) => row.style.top === mark.parentElement.style.top)?.textContent);
      })()`);
    await expect.poll(marked, { timeout: PATIENCE_MS, interval: 100 }).toBe(line);
  }

  /** The processes that run from the installed extension: the adapter, its worker and their Python. */
  debuggerProcesses(): number[] {
    return processesNaming(join(this.project.home, 'extensions', 'kedi-debugger'));
  }

  /** Waits until the session is over and has left no process. */
  async ended(): Promise<void> {
    await this.page.locator('.debug-toolbar').waitFor({ state: 'hidden' });
    await expect.poll(() => this.debuggerProcesses(), { timeout: PATIENCE_MS }).toEqual([]);
  }

  async growPanel(pixels: number): Promise<void> {
    const { x, y, width } = (await (await this.see('.part.panel')).boundingBox())!;
    await this.page.mouse.move(x + width / 2, y);
    await this.page.mouse.down();
    await this.page.mouse.move(x + width / 2, y - pixels);
    await this.page.mouse.up();
  }

  async useTheme(colorScheme: 'light' | 'dark'): Promise<void> {
    await this.page.emulateMedia({ colorScheme });
    await this.see(`.monaco-workbench.${colorScheme === 'dark' ? 'vs-dark' : 'vs'}`);
  }

  /** Writes .cache/editors/screenshots/NAME.png. */
  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
  }
}

const escaped = (title: string): string => title.replace('?', '\\?');

function processesNaming(text: string): number[] {
  const holdsText = (pid: number) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(text);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc').map(Number).filter(holdsText).filter(isRunning);
}

async function serve(project: Project, { settings, env: overrides, asksForTrust }: VsCodeOptions): Promise<string> {
  const bin = join(ensureEditor('code-server'), 'bin');
  const vsix = join(project.home, 'kedi-debugger.vsix');
  await execute(process.execPath, ['--import', 'tsx', 'scripts/package-vscode.ts', vsix], { cwd: ROOT });
  const data = join(project.home, 'data');
  mkdirSync(join(data, 'User'), { recursive: true });
  writeFileSync(join(data, 'User', 'settings.json'), JSON.stringify({ ...SETTINGS, ...settings }));
  const PATH = `${bin}${delimiter}${process.env.PATH}`;
  const options = { cwd: project.home, env: project.environment({ PATH, EXTENSIONS_GALLERY: '{}', ...overrides }) };
  const folders = ['--user-data-dir', data, '--extensions-dir', join(project.home, 'extensions')];
  await execute(join(bin, 'code-server'), [...folders, '--install-extension', vsix], options);
  const flags = ['--bind-addr', '127.0.0.1:0', '--auth', 'none', '--disable-telemetry', '--disable-update-check'];
  if (!asksForTrust) flags.push('--disable-workspace-trust');
  const server = spawn(join(bin, 'code-server'), [...folders, ...flags], { ...options, detached: true });
  onTestFinished(() => void process.kill(-server.pid!, 'SIGKILL'));
  return addressOf(server);
}

function addressOf(server: ChildProcess): Promise<string> {
  return new Promise((resolve, reject) => {
    let log = '';
    for (const stream of [server.stdout!, server.stderr!]) {
      stream.on('data', (chunk) => {
        const address = /listening on (http:\S+\/)/.exec((log += chunk))?.[1];
        if (address) resolve(address);
      });
    }
    server.once('exit', () => reject(new Error(`code-server ended early:\n${log}`)));
  });
}
