/** Fixing a program without leaving VS Code: returning to a place, reusing answers, comparing and recovering. */
import { expect, test } from 'vitest';
import { lines, ModelServer, Project } from '../support';
import { launchJson, VsCode } from './support/vscode';

const TRIAGE = lines(
  '> model: openai:small',
  '@route(ticket: str) -> str:',
  '  [team] << Which team handles <ticket>?',
  '  [note] = <ticket> goes to <team>',
  '  = <note>',
  '> loop [ticket]: `["refund", "login", "invoice"]`:',
  '  > show: `route(ticket)`',
  '[mood] << Sum up the day.',
  '> show: mood <mood>',
);
const FRAGILE = lines(
  '> model: openai:small',
  '[people: int] = `0`',
  '[share: int] = `12 // people`',
  '[lost] = `{}["key"]`',
  '>> The tip is [tip: int].',
  '[thanks] << Say thanks.',
  '> show: `share` `lost` `tip` <thanks>',
  '= done',
);
const VARIABLE = '.debug-variables .monaco-list-row';
const CONSOLE = '.repl .monaco-list-row';
const NOTICE = '.notification-list-item';
const INPUT = '.quick-input-box input';
const button = (label: string) => `.debug-toolbar [aria-label^="${label}"]`;

async function open(model: ModelServer, files: Record<string, string>): Promise<VsCode> {
  const project = new Project(files);
  project.write(launchJson({ request: 'launch', name: 'Run', stopOnEntry: false, program: '${file}', env: model.env }));
  const code = await VsCode.open(project);
  await code.openFile(Object.keys(files)[0]);
  return code;
}

test('an edit returns to its place, and answers outlive the session', async () => {
  const model = await ModelServer.start(
    { expect: ['refund'], text: 'billing' },
    { expect: ['login'], text: 'accounts' },
    { expect: ['invoice'], text: 'sales' },
    { expect: ['the day'], text: 'calm' },
    { expect: ['the day. Briefly.'], text: 'fine' },
    { expect: ['invoice'], text: 'finance' },
  );
  const code = await open(model, { 'triage.kedi': TRIAGE });
  const { page, webview: view } = code;
  const append = async (line: number, text: string) => {
    await code.goToLine(line);
    await code.press('End');
    await page.keyboard.insertText(text);
    await code.see('.tab.active.dirty');
  };
  const finishesWith = async (output: string, requests: number) => {
    await code.see(CONSOLE, output);
    await code.ended();
    expect(model.requests).toHaveLength(requests);
  };

  // Continue is refused after an edit. The offer leads past the breakpoint's first pass, to the line's new place.
  await code.toggleBreakpoint(5);
  await code.press('F5');
  await code.see(VARIABLE, 'refund goes to billing');
  await code.press('F5');
  await code.see(VARIABLE, 'login goes to accounts');
  await append(4, '!\n  # A new line');
  await code.press('Control+S');
  await page.locator('.tab.active.dirty').waitFor({ state: 'hidden' });
  await code.press('F5');
  const offer = await code.see(NOTICE, 'The program has changed');
  await code.screenshot('vscode-return-offer');
  await offer.getByRole('button', { name: 'Reload and Return Here' }).click();
  await code.see(VARIABLE, 'login goes to accounts!');
  await code.stoppedAt(6);

  // The toolbar's button saves first.
  await append(4, '?');
  await code.click(button('Reload and Return Here'));
  await code.see(VARIABLE, 'login goes to accounts!?');

  // Restart Frame goes to the start of this same call.
  await code.choose(await code.see('.debug-call-stack .monaco-list-row', 'route'), 'Restart Frame');
  await code.stoppedAt(3);
  await code.see(VARIABLE, /ticket\s*=\s*'login'/);
  expect(model.requests).toHaveLength(2);
  await code.command('Remove All Breakpoints');
  await code.press('F5');
  await finishesWith('mood calm', 4);

  // A new session has the answers, also after one that could not start, and pays only for the changed prompt.
  await append(9, ' Briefly.\n> shw: x');
  await code.command('Kedi: Restart, Reusing Answers');
  await code.click('.monaco-dialog-box .monaco-button', 'Cancel');
  await code.goToLine(10);
  await code.press('Control+Shift+K');
  await code.command('Kedi: Restart, Reusing Answers');
  await finishesWith('mood fine', 5);

  // That call differs from the previous session's, and opens in the diff editor.
  await code.command('Kedi: Compare Call with Previous Run');
  await code.pick('Call 4');
  await code.see('.monaco-diff-editor .original .view-line', 'calm');
  await code.see('.monaco-diff-editor .modified .view-line', 'Briefly.');
  await code.screenshot('vscode-call-diff');
  await code.command('View: Close Editor');

  // An answer is kept although its prompt has changed.
  await append(9, ' Now.');
  await append(10, ' still');
  await code.command("Kedi: Restart, Keeping a Call's Answer");
  await code.pick('Call 4');
  await code.click('.quick-input-widget .monaco-button', 'OK');
  await finishesWith('mood fine still', 5);

  // A row's menu asks that call anew, and no other.
  await code.command('Kedi: Show Model Calls');
  await code.choose(view.getByRole('option', { name: /^Call 3,/ }), 'Restart, Asking a Call Anew');
  await model.request(5);
  await code.command('Focus on Debug Console View');
  await finishesWith('invoice goes to finance', 6);
  expect(model.problems).toEqual([]);
});

test('a failed statement or call is retried or skipped from the toolbar', async () => {
  const model = await ModelServer.start({ expect: ['The tip'], status: 400 }, { expect: ['thanks'], text: 'Thanks.' });
  const code = await open(model, { 'fragile.kedi': FRAGILE });
  const skipWith = async (value: string) => {
    await code.page.locator(INPUT).fill(value);
    await code.press('Enter');
  };

  await code.press('F5');
  await code.stoppedAt(3);
  await (await code.see(VARIABLE, /people\s*=\s*0/)).locator('.value').dblclick();
  await (await code.see('.debug-variables input')).fill('4');
  await code.press('Enter');
  await code.see(VARIABLE, /people\s*=\s*4/);
  await code.screenshot('vscode-retry');
  await code.click(button('Retry What Failed'));

  await code.stoppedAt(4);
  await code.click(button('Skip What Failed'));
  await code.see('.quick-input-message', 'lost');
  await skipWith('"found"');

  // A value that is refused can be mended.
  await code.stoppedAt(5);
  await code.toggleBreakpoint(8);
  await code.click(button('Skip What Failed'));
  await code.see('.quick-input-title', 'Skip the failed call');
  await skipWith('{"tip": "much"}');
  await code.see('.quick-input-box .monaco-inputbox.error');
  await code.screenshot('vscode-skip-refused');
  await skipWith('{"tip": 2}');

  // A stop that is no error offers neither.
  await code.stoppedAt(8);
  await code.page.locator(button('Retry What Failed')).waitFor({ state: 'hidden' });
  await code.press('F5');
  await code.see(CONSOLE, '3 found 2 Thanks.');
  await code.ended();
  expect([model.requests.length, model.problems]).toEqual([2, []]);
});
