/** What VS Code shows when the user edits during a session, or something fails. */
import { expect, test } from 'vitest';
import { FENCE, lines, ModelServer, Project } from '../support';
import { launchJson, VsCode } from './support/vscode';

const COUNT = lines(
  '[n: int] = `111`',
  '[zip] = 12345',
  '@double(n: int) -> int:',
  `  = ${FENCE}`,
  '  twice = n * 2',
  '  return twice + n',
  `  ${FENCE}`,
  '> show: `double(222)` `repr(zip)`',
  '= done',
);
const CALLS = lines(
  '> model: openai:small',
  '[first] << Name a fish.',
  '[second] << Name a rival of <first>.',
  '[slow] << Take your time over <second>.',
  '>> Refuse <second> with [reason].',
  '= <reason> <slow>',
);
const RESTART = '.debug-toolbar [aria-label^="Restart ("]';
const VARIABLE = '.debug-variables .monaco-list-row';
const CONSOLE = '.repl .monaco-list-row';
const NOTICE = '.notification-list-item';

test('failed restarts leave a way on, and values, prompts and lines are the true ones', async () => {
  const model = await ModelServer.start(
    { expect: ['a fish'], text: 'Cod' },
    { expect: ['a rival'], text: 'Hake' },
    { expect: ['your time'], text: 'Late', hold: true },
    { expect: ['Refuse'], status: 400 },
  );
  const project = new Project({ 'count.kedi': COUNT, 'calls.kedi': CALLS });
  project.write(launchJson({ request: 'launch', name: 'Run', stopOnEntry: false, program: '${file}', env: model.env }));
  const code = await VsCode.open(project);
  const { page, webview: view } = code;
  const typeAt = async (line: number, text: string) => {
    await code.goToLine(line);
    await page.keyboard.insertText(text);
    await code.see('.tab.active.dirty');
  };
  const set = async (row: RegExp, value: string) => {
    await (await code.see(VARIABLE, row)).locator('.value').dblclick();
    await (await code.see('.debug-variables input')).fill(value);
    await code.press('Enter');
    await code.see(VARIABLE, value);
  };
  const hovers = (line: RegExp, hasText: string) => code.hover(line, 'n', hasText);
  const restartsOnce = async (act: () => Promise<void>) => {
    const before = code.debuggerProcesses();
    await act();
    const fresh = () => code.debuggerProcesses().filter((pid) => !before.includes(pid));
    await expect.poll(fresh, { timeout: 30_000 }).toHaveLength(2);
    await code.stoppedAt(6);
  };

  // A restart with a syntax error shows it at its line. The session can be restarted, and stopped.
  await code.openFile('count.kedi');
  await code.toggleBreakpoint(6);
  await code.press('F5');
  await code.stoppedAt(6);
  for (const way of ['restart', 'stop']) {
    await typeAt(9, '> shw: x\n');
    await code.click(RESTART);
    await code.stoppedAt(9);
    await code.see('.exception-widget', /Restart failed.*count\.kedi:9/s);
    await code.screenshot('vscode-failed-restart');
    await code.goToLine(9);
    await code.press('Control+Shift+K');
    await code.see('.tab.active.dirty');
    if (way === 'restart') await code.click(RESTART);
    else {
      await code.press('Shift+F5');
      await code.ended();
      await code.press('F5');
    }
    await code.stoppedAt(6);
  }
  await restartsOnce(async () => (await code.see(RESTART)).dblclick());

  // Each `n` under the pointer is its own line's.
  await code.see(VARIABLE, /twice\s*=\s*444/);
  await hovers(/^\[n:/, '111');
  await hovers(/^@double/, '222');

  // A string is edited in its quotes, and running Python goes on with what was set.
  await code.click('.debug-call-stack .monaco-list-row', 'double');
  await page.locator(VARIABLE, { hasText: 'twice' }).waitFor({ state: 'hidden' });
  await set(/^\s*n\s*=\s*222/, '1000');
  await code.click('.debug-call-stack .monaco-list-row', '<program>');
  await set(/zip\s*=\s*'12345'/, "'54321'");
  await code.press('F5');
  await code.see(CONSOLE, "1444 '54321'");
  await code.ended();

  // A prompt that was typed and not applied is not shown as the call's, and the next stop selects its own call.
  const row = (id: number, facts = '') => view.getByRole('option', { name: new RegExp(`^Call ${id},.*${facts}`) });
  const shows = (title: string, text: string) =>
    view.locator(`section[aria-label="${title}"] pre`, { hasText: text }).waitFor();
  await code.toggleFilter('Before model dispatch');
  await code.openFile('calls.kedi');
  await code.press('F5');
  await code.see('.debug-call-stack .monaco-list-row.selected', '<model>');
  await code.command('Kedi: Show Model Calls');
  await view.getByRole('button', { name: 'Edit prompt' }).click();
  await view.getByRole('textbox').fill('Name a bird.');
  await code.click('.debug-toolbar [aria-label^="Continue"]');
  await shows('Prompt', 'Name a rival of Cod.');
  await row(1).click();
  await shows('Prompt', 'Name a fish.');
  await shows('Your prompt, not applied', 'Name a bird.');
  expect(await view.getByRole('textbox').count()).toBe(0);

  // At a call's error its capture has failed.
  await code.toggleFilter('Before model dispatch');
  await code.click('.debug-toolbar [aria-label^="Continue"]');
  await code.see(VARIABLE, /reason\s*=\s*<promise: failed>/);
  await row(3, 'running').locator('.bar.running').waitFor();

  // A call's line is found after an edit above it.
  await typeAt(1, '# One\n# Two\n# Three\n');
  await row(2).click();
  await code.see('.statusbar-item', 'Ln 6,');

  // The file has changed on disk too, so it cannot be saved, and nothing is run.
  project.write({ 'calls.kedi': `${CALLS}# Theirs\n` });
  await code.command('Kedi: Restart, Reusing Answers');
  await code.see(NOTICE, 'could not be saved');
  await code.command('Clear All Notifications');
  await row(3, 'running').waitFor();

  // After Stop nothing is in flight, and lines are still found.
  await code.click('.debug-toolbar [aria-label^="Stop"]');
  await code.ended();
  await row(3, 'unfinished').locator('.bar.unfinished').waitFor();
  expect(await view.locator('.bar.running').count()).toBe(0);
  await row(1).click();
  await code.see('.statusbar-item', 'Ln 5,');
  await code.screenshot('model-calls-stopped');
  expect([model.requests.length, model.problems]).toEqual([4, []]);
});
