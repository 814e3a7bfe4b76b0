/** Asking why in real VS Code: in a live run, and then in its saved trace, with the program gone. */
import { renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { lines, ModelServer, Project } from '../support';
import { launchJson, VsCode } from './support/vscode';

const MARKUP = '$(bug) [x](command:y) <b>no</b>';
const PROGRAM = lines(
  '> model: openai:small',
  '@price(count: int) -> int:',
  '  = `count * 5`',
  '[unused] = nothing',
  `[order] = \`"3 teas ${MARKUP}"\``,
  '>> "<order>" asks for [count: int] items.',
  '[total: int] = `price(count)`',
  '> loop [n]: `range(40)`:',
  '  [total] := `total + 1`',
  '  > show: total is <total>',
  '[share] = `total // 0`',
);
const FAILS_AT = 11;
/** VS Code would ask for this input, were the name put into a launch as it is. */
const STRANGE_NAME = 'night ${input:x} ü.keditrace';

const VARIABLE = '.debug-variables .monaco-list-row';
const TREE = '.part.panel .customview-tree';
const LINK = `${TREE} .monaco-list-row`;
const SETTINGS = { 'debug.openDebug': 'openOnDebugBreak', 'debug.internalConsoleOptions': 'openOnSessionStart' };

const variable = (code: VsCode, name: string, value = '') =>
  code.see(VARIABLE, new RegExp(`^\\s*${name}\\s*=\\s*${value}`));

/** Only the rows in sight exist. */
async function lastRows(code: VsCode): Promise<void> {
  await code.see(LINK);
  await code.page.locator(`${TREE} .monaco-list`).press('End');
}

test('a value leads to its origin and output to its statement, live and in a saved trace', async () => {
  const model = await ModelServer.start({ fields: { count: 3 } });
  const project = new Project({ 'shop.kedi': PROGRAM });
  project.write(
    launchJson({ request: 'launch', name: 'Shop', stopOnEntry: false, program: '${file}', env: model.env }),
  );
  const code = await VsCode.open(project, { settings: SETTINGS });
  // The Model Calls view comes first, and is kept while it is hidden.
  const webview = (at: number) =>
    code.page.locator('iframe.webview').nth(at).contentFrame().frameLocator('#active-frame');
  const call = webview(0).getByRole('option', { name: /^Call 1,/ });

  await code.openFile('shop.kedi');
  await code.press('F5');
  await code.stoppedAt(FAILS_AT);
  for (const pane of ['Watch', 'Breakpoints']) await code.click('.pane-header', pane);

  // The console links a line to its statement, and the command goes to that pass of the loop.
  await (await code.see('.repl .monaco-list-row', 'total is 55')).getByText('shop.kedi:10').click();
  await code.see('.statusbar-item', 'Ln 10,');
  await code.command('Kedi: Go to Output Line…');
  await code.pick('total is 53');
  await code.stoppedAt(10);
  await variable(code, 'n', '37');
  await code.command('Kedi: Go to Latest Moment');
  await code.stoppedAt(FAILS_AT);

  // A row of the history goes to its moment, from which the origin is a short chain.
  await code.choose(await variable(code, 'total', '55'), 'Show Value History');
  await code.see(LINK, 'total = 55');
  await lastRows(code);
  await code.click(LINK, 'total = 15');
  await code.stoppedAt(7);
  await code.choose(await variable(code, 'total', '15'), 'Where Did This Come From?');
  await code.see(LINK, /price\(\) returned 15.*shop\.kedi:3/);
  await code.see(LINK, /answer of call 1/);
  await code.screenshot('origin');
  await code.see(LINK, `order = '3 teas ${MARKUP}'`);
  expect(await code.page.locator(LINK, { hasText: 'unused' }).count()).toBe(0);
  await code.click(LINK, /^\s*order =/);
  await code.stoppedAt(5);

  // In a live run, selecting a call moves nothing. The view's button does.
  await code.command('Kedi: Show Model Calls');
  await call.click();
  await code.see('.statusbar-item', 'Ln 6,');
  await code.stoppedAt(5);
  await code.click('.part.panel [aria-label="Go to Selected Model Call"]');
  await code.stoppedAt(6);

  await code.click('.debug-toolbar [aria-label="Save Trace"]');
  await expect.poll(() => code.page.locator('.quick-input-box input').inputValue()).toMatch(/shop\.keditrace$/);
  await code.press('Enter');
  await code.see('.notification-toast', 'Saved shop.keditrace');
  await code.command('Notifications: Clear All Notifications');
  await code.press('Shift+F5');
  await code.ended();
  await code.command('View: Close All Editors');
  await code.click('.part.panel .action-label', 'Debug Console');
  renameSync(project.path('shop.keditrace'), project.path(STRANGE_NAME));
  rmSync(project.path('shop.kedi'));

  // F5 on the trace's tab debugs it, whatever launch.json has selected.
  await code.command('View: Show Explorer');
  await code.click('.explorer-folders-view .monaco-list-row', STRANGE_NAME);
  await code.see('.tab.active', STRANGE_NAME);
  await webview(1).getByRole('link', { name: 'Debug This Trace' }).waitFor();
  await code.screenshot('trace-tab');
  await code.press('F5');
  await code.stoppedAt(FAILS_AT);
  await code.see('.view-line', 'total // 0');
  expect(await code.page.locator('.debug-toolbar [aria-label="Save Trace"]').count()).toBe(0);
  await (await code.see('.repl .monaco-list-row', 'total is 55')).getByText('shop.kedi:10').click();
  await code.see('.statusbar-item', 'Ln 10,');
  await code.command('Kedi: Go to Output Line…');
  await code.pick('total is 54');
  await variable(code, 'n', '38');

  // A long chain comes in parts.
  await code.choose(await variable(code, 'n', '38'), 'Show Value History');
  await code.see(LINK, 'n = 39');
  await code.command('Kedi: Where Did This Come From?');
  await code.see('.quick-input-title', 'Where Did This Come From?');
  await code.page.locator('.quick-input-box input').fill('total');
  await code.press('Enter');
  await code.see(LINK, 'total = 54');
  await lastRows(code);
  await code.click(LINK, 'Show More');
  await code.page.locator(LINK, { hasText: 'Show More' }).waitFor({ state: 'hidden' });
  await lastRows(code);
  await code.click(LINK, /^\s*order =/);
  await code.stoppedAt(5);
  await code.screenshot('trace-origin');
  await code.command('Kedi: Show Model Calls');
  await call.click();
  await code.stoppedAt(6);
  await code.screenshot('trace-call');
  expect(await code.page.locator('.tab', { hasText: 'shop.kedi' }).count()).toBe(1);
  await code.command('Debug: Stop');
  await code.ended();
  expect(model.requests).toHaveLength(1);
});
