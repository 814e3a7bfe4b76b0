import { expect, test } from 'vitest';
import { lines, ModelServer, Project, type Turn } from '../support';
import { launchJson, VsCode } from './support/vscode';

const TICKETS = ['I was charged twice', 'Where is order 4417?', 'The app will not start', 'Please refund my lamp'];
const PROGRAM = lines(
  '> model: openai:gpt-4o',
  `[tickets: list[str]] = \`${JSON.stringify(TICKETS).replaceAll(',', ', ')}\``,
  '@route(ticket: str) -> str:',
  '  >> The team for "<ticket>" is [team].',
  '  = <team>',
  '',
  '> loop [ticket]: `tickets`:',
  '  > show: <route(<ticket>)>',
);
const TOOLS = lines(
  '> model: openai:unheard-of',
  '> approval: allow',
  '@find_order(number: int) -> str:',
  '  = `{4417: "Left the depot."}[number]`',
  '',
  '>> A fruit is [fruit], of which I have [count: int].',
  '>> A tree is [tree].',
  '> show: <fruit> <tree>',
  '> use: find_order',
  '[status] << Look up the order.',
  '> show: <status>',
  '[reply] << Answer the customer.',
  '> show: <reply>',
);
const usage = { prompt_tokens: 400, completion_tokens: 20 };
const team = (ticket: string, name: unknown, delayMs = 0): Turn => ({
  expect: [ticket],
  fields: { team: name },
  usage,
  delayMs,
});

test('the Model Calls view finds a call, tries it again, prices it, and follows the debugger', async () => {
  const model = await ModelServer.start(
    team('charged', 'billing', 420),
    team('4417', 'shipping', 350),
    team('start', ['support'], 300),
    team('start', 'support', 380),
    team('lamp', 'billing', 460),
    ...['refunds', 'billing', 'refunds', 'billing', 'refunds'].map((name) => team('lamp', name, 400)),
    team('Think twice', 7),
    { expect: ['A tree'], fields: { tree: 'oak' } },
    { expect: ['Look up'], tool: { name: 'find_order', arguments: { number: 1 } } },
    { expect: ['Look up', 'KeyError'], text: '<think>No such order.</think>It is unknown.' },
    { expect: ['Answer the customer'], status: 403 },
  );
  const project = new Project({ 'tickets.kedi': PROGRAM, 'tools.kedi': TOOLS });
  project.write(
    launchJson({ request: 'launch', name: 'Tickets', stopOnEntry: false, program: '${file}', env: model.env }),
  );
  const code = await VsCode.open(project, { settings: { 'debug.internalConsoleOptions': 'neverOpen' } });
  const view = code.webview;
  const row = (id: number, facts = '') => view.getByRole('option', { name: new RegExp(`^Call ${id},.*${facts}`) });
  const press = (name: string) => view.getByRole('button', { name, exact: true }).click();
  const selected = (name: string) => view.getByRole('heading', { name }).waitFor();
  const totals = (hasText: string | RegExp) => view.locator('.totals', { hasText }).waitFor();
  const search = view.getByRole('searchbox');

  await code.openFile('tickets.kedi');
  await code.toggleBreakpoint(7);
  await code.press('F5');
  await code.stoppedAt(7);
  await code.toggleBreakpoint(7);
  await code.click('.pane-header', 'Watch');
  await code.toggleFilter('After model result');
  await code.command('Kedi: Show Model Calls');
  await code.growPanel(170);
  for (const id of [1, 2, 3, 4]) {
    await code.command('Debug: Continue');
    await row(id, 'stopped at the result').waitFor();
    await code.stoppedAt(4);
  }

  // Each row has its own values and its price.
  expect.soft(await row(2).locator('.label').textContent()).toContain('Where is order 4417?');
  expect.soft(await row(2).locator('.tokens').textContent()).toBe('$0.0012');
  await totals('$0.006');

  // Showing the view takes the keyboard to the list, and from there to the search.
  await code.command('Kedi: Show Model Calls');
  await view.locator('[role="listbox"]:focus').waitFor();
  await code.press('/');
  await code.page.keyboard.type('rejected line:4');
  await totals('1 of 4 calls');
  await code.press('Enter');
  await selected('Call 3: team');
  await search.fill('/(/');
  await view.getByRole('status').filter({ hasText: 'Invalid regular expression' }).waitFor();
  await search.fill('/bill/');
  await totals('2 of 4 calls');
  await search.press('Escape');
  await totals(/^4 calls/);

  // Nothing is sent until the button that counts the requests is pressed.
  await row(4).click();
  await selected('Call 4: team');
  await press('Try again');
  await view
    .locator('.samples')
    .getByText(/about \$/)
    .waitFor();
  expect.soft(model.requests).toHaveLength(5);
  await press('Send 5 requests');
  await view.getByRole('article', { name: 'billing, 2 of 5' }).getByText('as in the run').waitFor();
  await totals(/5 samples · \$0\.012/);
  await code.screenshot('readme');
  await press('Use refunds');
  await view.locator('section[aria-label="Answer"] pre', { hasText: 'refunds' }).waitFor();
  await row(4, 'answer set by you').locator('.flag.changed').waitFor();

  await view.getByText('Other words').click();
  await view.getByLabel('Prompt to try').fill('Think twice.');
  await view.getByLabel('Count').fill('1');
  await press('Send 1 request');
  await view.getByRole('group', { name: 'Try 2' }).locator('.card.invalid').waitFor();
  expect.soft(await view.getByRole('button', { name: /^Use / }).count()).toBe(0);
  expect.soft(model.requests).toHaveLength(11);

  // The costs outlast the session, and lead to their calls.
  await code.command('Debug: Continue');
  await code.ended();
  await press('Costs by line and by model');
  const cells = (table: string) => view.getByRole('table', { name: table }).locator('td').allTextContents();
  expect.soft((await cells('By line')).join('|')).toMatch(/^tickets.kedi:4\|5\|\$0\.006\|\|\|Try again\|6\|\$0\.0072/);
  await code.screenshot('model-calls-costs');
  await press('Find model:openai:gpt-4o');
  await totals('4 of 4 calls');
  await search.press('Escape');

  // Selecting a stopped call selects its lane.
  await code.toggleFilter('After model result');
  await code.toggleFilter('Before model dispatch');
  await code.openFile('tools.kedi');
  await code.press('F5');
  await row(1, 'stopped before dispatch').waitFor();
  await row(2, 'stopped before dispatch').waitFor();
  for (const id of [1, 2, 1]) {
    await row(id).click();
    // Values are shown beside the code as far as the selected frame's line.
    await code.see('.view-line', /fruit\s=/);
    await code.page.locator('.view-line', { hasText: /tree\s=/ }).waitFor({ state: id === 2 ? 'visible' : 'hidden' });
  }

  // An empty answer starts from the schema's shape.
  await selected('Call 1: fruit, count');
  await press('Edit answer');
  expect.soft(JSON.parse(await view.getByRole('textbox').inputValue())).toEqual({ fruit: '', count: 0 });
  await code.press('Control+Enter');
  await row(1, 'answer set by you').waitFor();
  await code.toggleFilter('Before model dispatch');
  await code.command('Debug: Continue');

  // The selection follows the debugger to a failed call.
  await selected('Call 4: reply');
  await view.locator('section[aria-label="Error"]', { hasText: '403' }).waitFor();
  await search.fill('tool:find');
  await totals('1 of 4 calls');
  await row(3).click();
  await view.getByText('its exception went to the model').waitFor();
  const titles = await view.locator('.details section').evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel));
  expect.soft(titles.join()).toContain('Prompt,Request 1,Tool find_order,Request 2,Reasoning in request 2,Answer');
  expect.soft(await view.locator('.totals').textContent()).not.toContain('$');
  await code.screenshot('model-calls-conversation');
  await code.command('Debug: Stop');
  await code.ended();
});
