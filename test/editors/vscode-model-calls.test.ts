import { expect, test } from 'vitest';
import { lines, MODEL_KEY, ModelServer, Project } from '../support';
import { launchJson, VsCode } from './support/vscode';

const MARKUP = '<img src=x onerror="document.title=1"><b>Sorry</b>';
const PROGRAM = lines(
  '> model: openai:gpt-6-luna',
  '> approval: allow',
  '@find_order(number: int) -> str:',
  '  = Order <number> left the depot on Monday.',
  '',
  '[ticket] = Where is order 4417?!',
  '>> The mood of "<ticket>" is [mood].',
  '>> From 1 to 5, the urgency of "<ticket>" is [urgency: int].',
  '> use: find_order',
  '[status] << Look up the order in "<ticket>"',
  '[reply] << Answer a customer who is <mood>, at urgency <urgency>. <status>',
  '> show: <reply>',
  '= done',
);
const SETTINGS = {
  'debug.internalConsoleOptions': 'neverOpen',
  'workbench.colorCustomizations': { 'debugView.valueChangedHighlight': '#569cd633' },
};
const MANY = lines('> model: openai:small', '> loop [n]: `range(1000)`:', '  [word] << Say word <n>.');

test('the Model Calls view follows a run, changes a call, and restarts with its answers', async () => {
  const model = await ModelServer.start(
    { expect: ['The mood of'], fields: { mood: 'impatient' }, hold: true, delayMs: 700 },
    { expect: ['the urgency of'], fields: { urgency: 'high' }, hold: true, delayMs: 400 },
    { expect: ['the urgency of', 'high'], fields: { urgency: 4 }, delayMs: 500 },
    { expect: ['Look up'], tool: { name: 'find_order', arguments: { number: 4417 } }, delayMs: 550 },
    { expect: ['Look up', 'depot'], text: '<think>The tool knows.</think>It left the depot on Monday.', delayMs: 600 },
    { expect: ['Apologise.\nBe brief.'], text: `${MARKUP} ${MODEL_KEY}`, hold: true },
    { expect: ['Kindly'], text: 'It is on its way.' },
    { expect: ['Say word'], text: 'Word.', status: 200 },
  );
  const project = new Project({ 'support.kedi': PROGRAM, 'many.kedi': MANY });
  project.write(
    launchJson({ request: 'launch', name: 'Support', stopOnEntry: false, program: '${file}', env: model.env }),
  );
  const code = await VsCode.open(project, { settings: SETTINGS });
  const view = code.webview;
  const row = (id: number, facts = '') => view.getByRole('option', { name: new RegExp(`^Call ${id},.*${facts}`) });
  const part = (title: string) => view.locator(`section[aria-label="${title}"] pre`);
  const shows = (title: string, text: string) => part(title).filter({ hasText: text }).waitFor();
  const edit = async (field: string, text: string) => {
    await view.getByRole('button', { name: `Edit ${field}` }).press('Enter');
    await view.getByRole('textbox').fill(text);
    await code.press('Control+Enter');
  };

  await code.openFile('support.kedi');
  await code.toggleBreakpoint(11);
  await code.toggleBreakpoint(13);
  await code.press('F5');
  await model.request(2);
  for (const request of model.requests) request.release();
  await code.stoppedAt(11);
  await code.click('.pane-header', 'Watch');
  await code.command('Kedi: Show Model Calls');
  await code.growPanel(80);

  // Three calls overlap on their own lanes; one is repaired, and one uses a tool.
  await row(1, 'kedi-llm_0, done.*37 in \\+ 11 out').waitFor();
  await row(2, 'kedi-llm_1, done.*2 requests').locator('.bar.rejected').waitFor();
  await row(3, 'kedi-llm_2, done.*1 tool call').locator('.bar.tool').waitFor();
  const [first, second] = await Promise.all([1, 2].map((id) => row(id).locator('.bar').first().boundingBox()));
  expect(second!.x).toBeLessThan(first!.x + first!.width);

  await row(1).click();
  await code.see('.statusbar-item', 'Ln 7,');
  await shows('Schema', '"mood"');
  await code.press('End');
  await code.see('.statusbar-item', 'Ln 10,');
  await shows('Tool find_order', 'Order 4417 left the depot');
  await shows('Reasoning in request 2', 'The tool knows.');
  await view.getByRole('button', { name: 'Copy answer' }).click();
  await expect.poll(() => code.page.evaluate('navigator.clipboard.readText()')).toBe('It left the depot on Monday.');

  // A model stop selects its call, whose prompt can be changed.
  await code.toggleFilter('Before model dispatch');
  await code.toggleFilter('After model result');
  await code.press('F5');
  await shows('Prompt', 'Answer a customer');
  expect(await part('Prompt').locator('mark').allTextContents()).toEqual([
    'impatient',
    '4',
    'It left the depot on Monday.',
  ]);
  await code.click('.debug-call-stack .monaco-list-row', '<model>');
  await code.click('.debug-variables .monaco-list-row[aria-expanded="false"]', 'model_input');
  await code.see('.debug-variables .monaco-list-row', 'rendered_input');
  // The main lane's wait is in the status bar, where it covers nothing.
  const wait = await code.see('.statusbar-item', 'Waiting for [reply]');
  expect(await code.page.locator('.notification-toast').count()).toBe(0);
  await code.screenshot('model-calls-dark');
  await code.useTheme('light');
  await edit('prompt', ' ');
  await view.getByRole('alert').filter({ hasText: 'cannot be empty' }).waitFor();
  await code.screenshot('model-calls-light');
  // What is typed survives a look at another call.
  await row(1).click();
  await shows('Answer', 'impatient');
  await row(4).click();
  await view.getByRole('textbox').press('Escape');
  await edit('prompt', 'Apologise.\nBe brief.');
  await shows('Original prompt', 'Answer a customer');
  await code.see('.debug-variables .monaco-list-row', 'Apologise.');

  // A request shows while it is in flight. Markup in its answer stays text, and the key is masked.
  await code.press('F5');
  await row(4, 'running').locator('.bar.running').waitFor();
  (await model.request(5)).release();
  await row(4, 'stopped at the result').waitFor();
  await shows('Answer', `${MARKUP} <redacted>`);
  expect(await view.locator('img, b').count()).toBe(0);
  await edit('answer', 'We are sorry.');
  await row(4, 'answer set by you').waitFor();
  await code.toggleFilter('Before model dispatch');
  await code.toggleFilter('After model result');
  await code.press('F5');
  await code.stoppedAt(13);
  await wait.waitFor({ state: 'hidden' });

  // The command saves the edited prompt, and only that one is sent again.
  await code.goToLine(11);
  await code.press('End');
  await code.page.keyboard.type(' Kindly.');
  await code.command('Kedi: Restart, Reusing Answers');
  await row(3, 'replayed').waitFor();
  await code.stoppedAt(11);
  await code.press('F5');
  await code.stoppedAt(13);
  await code.press('F5');
  await code.ended();
  expect(model.requests).toHaveLength(7);

  // The calls can still be read after the session.
  await row(4).click();
  await shows('Answer', 'It is on its way.');
  await row(4, 'differs from the previous run').locator('.flag.differs').waitFor();
  await view.getByText('4 calls · 3 replayed · 1 differing · 37 in + 11 out tokens').waitFor();
  await code.screenshot('model-calls-replayed');

  // Of a thousand calls, only those in sight are drawn.
  await code.openFile('many.kedi');
  await code.press('F5');
  await view.getByText('1000 calls · 37000 in + 11000 out tokens').waitFor();
  await view.getByRole('listbox').press('End');
  const last = await view.locator('[aria-posinset="1000"][aria-selected="true"] .id').textContent();
  await shows('Prompt', `Say word ${Number(last) - 1}.`);
  expect(await view.getByRole('option').count()).toBeLessThan(50);
  await code.ended();
  await code.screenshot('model-calls-many');
});
