/** The packaged extension in real VS Code. An editor is slow to start, so each test is a tour. */
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { lines, MODEL_KEY, ModelServer, Project, PYTHON } from '../support';
import { CommandLine } from '../support/command-line';
import { type LaunchEntry, launchJson, VsCode } from './support/vscode';

const TRIP = lines(
  '# Plans a trip with one model call.',
  '> model: openai:gpt-4o-mini',
  '',
  '[country] = Portugal',
  '[stay: dict] = `{"nights": 3, "rate": 80}`',
  '[note] = `"Billed to " + __import__("os").environ["OPENAI_API_KEY"]`',
  '[total: int] = `stay["nights"] * stay["rate"]`',
  '[plan] = <total> euros in <country>',
  '>> The capital of <country> is [capital].',
  '= <plan>, starting at <capital>',
);

const SUITE = lines(
  '@double(n: int) -> int:',
  '  = ```',
  '  return n * 2  # Python',
  '  ```',
  '',
  '@test: double:',
  '  > case: small:',
  '    `assert double(2) == 4`',
  '  > case: large:',
  '    `assert double(500) == 1000`',
);

const ASK = lines('[name] = `input("Name? ")`', '= Hello <name> <`__import__("os").environ["OPENAI_API_KEY"]`>');

const SERVICE =
  lines('> model: openai:gpt-4o-mini', '>> The capital of Norway is [capital].', '[answer] = `input(capital + "? ")`') +
  ASK;

const VARIABLE = '.debug-variables .monaco-list-row';
const CONSOLE = '.repl .monaco-list-row';
const NOTICE = '.notification-list-item';
const DIALOG = '.monaco-dialog-box';
const BUTTON = `${DIALOG} .monaco-button`;

/** Other extensions, unpacked where the editor looks, by their paths from the project. */
function extension(publisher: string, name: string, manifest: object, code = '') {
  const folder = `../home/extensions/${publisher}.${name}-1.0.0`;
  const basics = { publisher, name, version: '1.0.0', engines: { vscode: '^1.90.0' }, main: 'main.js' };
  return { [`${folder}/package.json`]: JSON.stringify({ ...basics, ...manifest }), [`${folder}/main.js`]: code };
}

test('from F5 with no launch.json to Stop, and each way to start or refuse a run', async () => {
  const model = await ModelServer.start(
    { expect: ['Portugal'], fields: { capital: 'Lisbon' } },
    { expect: ['Norway'], fields: { capital: 'Oslo' } },
  );
  const project = new Project({
    'trip.kedi': TRIP,
    'double.kedi': SUITE,
    'ask.kedi': ASK,
    'service.kedi': SERVICE,
    'broken.kedi': lines('[a] = 1', '> shw: <a>'),
    'tools/where.kedi': lines('= `"In " + __import__("os").getcwd() + " by " + __import__("os").environ["BY"]`'),
    '.env': lines(...Object.entries(model.env).map(([name, value]) => `${name}=${value}`)),
    ...Object.fromEntries(['ours', 'theirs'].map((by) => [`../${by}`, `#!/bin/sh\nBY=${by} exec "${PYTHON}" "$@"\n`])),
    ...extension(
      'ms-python',
      'python',
      { activationEvents: [] },
      `exports.activate = () => ({ environments: {
        getActiveEnvironmentPath: () => ({ path: 'an environment' }),
        resolveEnvironment: async () => ({ executable: { uri: { fsPath: process.env.HOME + '/../theirs' } } }),
      } });`,
    ),
  });
  for (const by of ['ours', 'theirs']) chmodSync(project.path(`../${by}`), 0o755);
  const code = await VsCode.open(project, { settings: { 'kedi.lsp.usePythonExtension': true } });
  const { page } = code;
  const useEntry = async (entry: LaunchEntry) => {
    project.write(launchJson(entry));
    await code.see('.start-debug-action-item', entry.name);
  };

  // F5 runs to the first breakpoint.
  await code.openFile('trip.kedi');
  await code.toggleBreakpoint(8);
  await code.press('F5');
  await code.stoppedAt(8);
  expect(code.debuggerProcesses()).toHaveLength(3);

  await code.see('.panel .action-item', 'Model Calls');

  // Values show in Variables, beside the code and under the pointer, with the key masked.
  await code.command('Focus on Variables View');
  await code.see(VARIABLE, "dict (2 items) {'nights': 3, 'rate': 80}");
  await code.see(VARIABLE, /total\s*=\s*240/);
  await code.see(VARIABLE, "'Billed to <redacted>'");
  await code.see('.view-line', /note\s=\s'Billed\sto\s<redacted>'/);
  await code.see('.view-line', /stay\["rate"\]\s=\s80/);
  expect(await page.content()).not.toContain(MODEL_KEY);
  await code.hover(/^\[plan\]/, 'country', "'Portugal'");
  await code.screenshot('vscode-dark');
  await code.useTheme('light');
  await code.screenshot('vscode-light');
  await code.useTheme('dark');

  // Step, and step back.
  await code.press('F10');
  await code.stoppedAt(9);
  await code.click('.debug-toolbar [aria-label^="Step Back"]');
  await code.stoppedAt(8);
  await code.press('F10');
  await code.stoppedAt(9);

  // Stop on each side of the model call.
  await code.toggleFilter('Before model dispatch');
  await code.toggleFilter('After model result');
  await code.press('F5');
  await code.see('.debug-call-stack', 'model_input');
  // F5 goes to the selected lane, and does nothing while that is still the running one.
  await code.see('.debug-call-stack .monaco-list-row.selected', '<model>');
  expect(model.requests).toEqual([]);
  await code.press('F5');
  await code.see('.debug-call-stack', 'model_result');
  expect(model.requests).toHaveLength(1);

  // Restart, and stop.
  await code.click('.debug-toolbar [aria-label^="Restart ("]');
  await code.stoppedAt(8);
  await code.press('Shift+F5');
  await code.ended();
  await code.command('Remove All Breakpoints');

  // Each test case has its lenses.
  await code.openFile('double.kedi');
  const lenses = page.locator('.codelens-decoration a').filter({ visible: true });
  await expect.poll(() => lenses.allTextContents(), { timeout: 30_000 }).toEqual(['Run', 'Debug', 'Run', 'Debug']);
  await lenses.nth(0).click();
  await code.see(CONSOLE, 'double::small');
  await code.ended();
  await lenses.nth(3).click();
  await code.stoppedAt(10);
  await code.screenshot('vscode-lenses');
  await code.press('Shift+F5');
  await code.ended();

  // A syntax error goes to Problems, and an edit takes it away.
  await code.openFile('broken.kedi');
  await code.press('F5');
  await code.see(DIALOG, 'broken.kedi:2');
  expect(await page.locator(BUTTON).allTextContents()).not.toContainEqual(expect.stringContaining('launch.json'));
  await code.see('.statusbar-item', 'Ln 2,');
  await code.click(BUTTON, 'Show Problems');
  await code.ended();
  await code.see('.markers-panel .monaco-list-row', /shw.*Ln 2/s);
  await code.screenshot('vscode-problems');
  await code.openFile('broken.kedi');
  await code.goToLine(2);
  await page.keyboard.type('# ');
  await code.see('.markers-panel', 'No problems');

  // The modified file is saved before it runs, and with no breakpoint it stops on entry.
  await code.press('F5');
  await code.stoppedAt(1);
  expect(readFileSync(project.path('broken.kedi'), 'utf8')).toContain('# > shw');
  await code.press('Shift+F5');
  await code.ended();

  // A program runs in the workspace folder, on the Python extension's choice until our own setting has one.
  await code.openFile('where.kedi', 'tools');
  await code.command('Focus on Debug Console View');
  await code.command('Start Without Debugging');
  await code.see(CONSOLE, `In ${project.dir} by theirs`);
  await code.ended();
  await code.command('Kedi Debugger: Select Python Interpreter');
  await code.pick('Enter a path');
  await code.see('.quick-input-message', 'absolute path');
  await page.keyboard.insertText(project.path('../ours'));
  await code.press('Enter');
  const settings = project.path('.vscode/settings.json');
  await expect.poll(() => existsSync(settings) && readFileSync(settings, 'utf8'), { timeout: 30_000 }).toMatch('ours');
  await code.command('Start Without Debugging');
  await code.see(CONSOLE, `In ${project.dir} by ours`);
  await code.ended();

  // A file that was never saved is not run.
  await code.command('New Untitled Text File');
  await code.see('.tab.active', 'Untitled-1');
  await code.command('Change Language Mode');
  await code.see('.quick-input-list', 'languages');
  await page.keyboard.insertText('Kedi');
  await code.pick(/^Kedi$/);
  await code.see('.statusbar-item', /^\s*Kedi\s*$/);
  await code.press('F5');
  await code.see(NOTICE, 'Save this program as a .kedi file');
  expect(code.debuggerProcesses()).toEqual([]);

  // An entry of launch.json runs with its own fields.
  const entry = { request: 'launch', name: 'Mine', program: '${file}', cwd: 'tools', stopOnEntry: false };
  await useEntry(entry);
  await code.openFile('where.kedi', 'tools');
  await code.press('F5');
  await code.see(CONSOLE, `In ${project.path('tools')} by ours`);
  await code.ended();

  // In the integrated terminal a program reads input, and its key stays masked.
  await useEntry({ ...entry, name: 'Asking', program: 'ask.kedi', cwd: '.', console: 'integratedTerminal' });
  await code.press('F5');
  await code.see('.xterm-rows', /Name\?/);
  await code.click('.xterm-screen');
  await page.keyboard.type('Ada\n');
  await code.see('.xterm-rows', /Hello\sAda\s\[REDACTED\]/);
  await code.ended();

  // Attaching shows the calls that a run has made already. Restart attaches again, and the run outlives the editor.
  const listening = new CommandLine(project, ['run', '--listen', '0', 'service.kedi']);
  const port = await listening.port();
  await listening.printed(/Oslo\?/);
  await useEntry({ request: 'attach', name: 'Joining', port, stopOnEntry: true });
  await code.command('Debug: Start Debugging');
  await code.command('Kedi: Show Model Calls');
  await code.webview.locator('section[aria-label="Answer"]', { hasText: 'Oslo' }).waitFor();
  listening.process.stdin.write('Yes\n');
  await code.stoppedAt(3);
  await code.see('.view-line', /capital\s=\s'Oslo'/);
  expect(await page.locator('.debug-toolbar [aria-label*="Reusing Answers"]').count()).toBe(0);
  const [firstAdapter] = code.debuggerProcesses();
  await code.click('.debug-toolbar [aria-label^="Restart ("]');
  await listening.printed(/Name\?/);
  await expect.poll(() => code.debuggerProcesses().some((pid) => pid !== firstAdapter), { timeout: 30_000 }).toBe(true);
  await code.click('.debug-toolbar [aria-label^="Disconnect"]');
  await code.ended();
  listening.process.stdin.end('Bo\n');
  expect(await listening.finished()).toMatchObject({ exitCode: 0, stdout: 'Oslo? Name? Hello Bo [REDACTED]\n' });
  expect(model.problems).toEqual([]);
  await useEntry(entry);
  await code.openFile('where.kedi', 'tools');

  // A file that has changed on disk too cannot be saved, and is not run.
  await code.goToLine(2);
  await page.keyboard.type('# mine');
  await code.see('.tab.active.dirty');
  project.write({ 'tools/where.kedi': lines('= theirs') });
  await code.press('F5');
  await code.see(NOTICE, 'could not be saved');
  expect(code.debuggerProcesses()).toEqual([]);
});

test('an untrusted workspace starts nothing, and ours yields the debug type to an extension that declares it', async () => {
  const rival = extension('kedi-lang', 'kedi', {
    activationEvents: [],
    contributes: { debuggers: [{ type: 'kedi' }] },
  });
  const project = new Project({ 'main.kedi': lines('`open("ran", "w").close()`'), ...rival });
  const settings = { 'security.workspace.trust.startupPrompt': 'never' };
  const code = await VsCode.open(project, { asksForTrust: true, settings });
  await code.see('.statusbar-item', 'Restricted Mode');
  await code.openFile('main.kedi');
  await code.press('Control+F5');
  await code.see(DIALOG, 'trust');
  await code.click(BUTTON, 'Cancel');
  await code.page.locator(DIALOG).waitFor({ state: 'hidden' });
  expect(code.debuggerProcesses()).toEqual([]);
  expect(existsSync(project.path('ran'))).toBe(false);

  // Trust enables the other extension.
  await code.click('.statusbar-item', 'Restricted Mode');
  await code.click('.workspace-trust-editor .monaco-button', /^Trust/);
  await code.see(NOTICE, 'kedi-lang.kedi already serves the debug type');
});
