/** Cases and rows in the Test Explorer of real VS Code. */
import { expect, test, vi } from 'vitest';
import { lines, ModelServer, Project } from '../support';
import { PATIENCE_MS } from './support/browser';
import { VsCode } from './support/vscode';

const PROGRAM = lines(
  '> model: openai:gpt-4o-mini',
  '@double(n: int) -> int:',
  '  = `n * 2`',
  '@route(ticket) -> str:',
  '  [team] << Which team for <ticket>?',
  '  = <team>',
  '@test: double:',
  '  > case: right:',
  '    `assert double(2) == 4`',
  '  > case: wrong:',
  '    `assert double(2) == 5`',
  '@eval: route:',
  '  > data: ticket:',
  '    = `[(word, {"team": "billing"}) for word in ("one", "two")]`',
  '  > metric: exact(ticket):',
  '    = `route(ticket) == expected["team"]`',
);

test('the Test Explorer finds suites, runs them, says what went wrong, and debugs one row', async () => {
  const model = await ModelServer.start(
    { expect: ['one'], text: 'billing' },
    { expect: ['two'], text: 'refunds' },
    { expect: ['two'], text: 'billing' },
  );
  const settings = { 'testing.automaticallyOpenPeekView': 'never', 'debug.openDebug': 'neverOpen' };
  const code = await VsCode.open(new Project(PROGRAM), { env: model.env, settings });
  const item = (label: string, state = '') =>
    code.see(`.test-explorer .monaco-list-row[aria-label*="(${state}"]`, label);
  // The tree redraws its rows as results arrive, and may unfold one by itself.
  const unfold = (label: string, child: string) =>
    vi.waitFor(async () => {
      const row = await item(label);
      if ((await row.getAttribute('aria-expanded')) === 'false') await row.locator('.monaco-tl-twistie').click();
      await code.page.locator('.test-explorer .monaco-list-row', { hasText: child }).waitFor({ timeout: 2000 });
    }, PATIENCE_MS);

  // No file is open yet.
  await code.click('.activitybar .codicon-test-view-icon');
  await unfold('main.kedi', 'double::wrong');
  await code.command('Test: Run All Tests');
  await item('double::right', 'Passed');
  await item('double::wrong', 'Failed');
  await item('route::exact', 'Failed');
  await code.ended();
  await unfold('route::exact', 'row 1');
  await item('row 1', 'Passed');
  const bad = await item('row 2', 'Failed');
  expect(await bad.textContent()).toMatch(/0\.0000\s+'two'/);

  // VS Code does not always open this by itself.
  await code.command('Focus on Test Results View');
  await code.see('.part.panel .monaco-list-row', /double::wrong.*assert 4 == 5/);
  await code.see('.part.panel .monaco-list-row', /row 2.*scored 0\.0000/);
  await code.screenshot('vscode-tests');

  await code.choose(bad, 'Debug Test');
  await code.stoppedAt(16);
  await code.press('F5');
  await item('row 2', 'Passed');
  await code.ended();
  expect([model.requests.length, model.problems]).toEqual([3, []]);
});
