import { expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import { commandLine, lines, messagesOf, ModelServer, Project, run } from '../support';

const PROGRAM = lines(
  '[odd] = `"$& {gaps} {text}"`',
  '>> With <odd>, [count: int] and [name].',
  '> if: The sky is blue',
  '  > show: <count>',
);

async function requestsWith(words?: string) {
  const answers = [{ fields: { name: 'a' } }, { fields: { count: 2, name: 'a' } }, { claim: true }];
  const model = await ModelServer.start(...answers);
  const outcome = await run(
    { 'main.kedi': PROGRAM, 'my wörds.json': words ?? '' },
    { model: 'openai:m', env: { ...model.env, KEDI_PARALLEL: '0' }, promptWords: words && 'my wörds.json' },
  );
  expect(outcome).toMatchObject({ exitCode: 0, stdout: '2\n' });
  const { bodies } = model;
  return {
    users: messagesOf('user', bodies).map((each) => each.at(-1)),
    systems: messagesOf('system', bodies).map(([text]) => text),
    description: bodies[0].response_format.json_schema.schema.description,
  };
}

test('the default words are those that released recordings hold', async () => {
  const { users, systems, description } = await requestsWith();
  expect(users).toEqual([
    'Gaps: count, name\n\nTemplate:\nWith $& {gaps} {text}, [count] and [name].',
    'That answer was rejected:\n- count: Field required\nAnswer again, with these fixed.',
    'Claim:\nThe sky is blue',
  ]);
  expect(systems[0]).toMatch(/^The template has gaps, written \[name\]\. .* agree with each other\.$/);
  expect(description).toBe('Each property holds the value of its gap only.');
});

test('a file, as editors save it, replaces the words that it gives and no others', async () => {
  const words = {
    template: '<t>{text}</t> Füll {gaps} as {"a": 1}',
    templateRules: '',
    schemaDescription: 'Values.',
    claim: '{text}?',
    repair: 'No:\n{problems}',
  };
  const { users, systems, description } = await requestsWith(`\ufeff// ours\r\n${JSON.stringify(words, null, '\t')}`);
  expect(users).toEqual([
    '<t>With $& {gaps} {text}, [count] and [name].</t> Füll count, name as {"a": 1}',
    'No:\n- count: Field required',
    'The sky is blue?',
  ]);
  expect(systems).toEqual([undefined, undefined, expect.stringMatching(/^Decide whether the claim is true/)]);
  expect(description).toBe('Values.');
});

test("an agent's launch takes the file, and a bad one is refused with its cause", async () => {
  const model = await ModelServer.start({ text: 'ok' });
  const program = lines('@look():', '  = 1', '> use: look', '[said] << Hello', '> show: <said>');
  const project = new Project({ 'main.kedi': program });
  const agent = await connectAgent(project, model.env);
  const launch = { program: 'main.kedi', model: 'openai:m', promptWords: 'words.json', stopOnEntry: false };
  expect(await agent.refusal('launch', launch)).toContain(`There is no file at ${project.path('words.json')}`);
  for (const [text, cause] of [
    ['{\n"claim": }', 'has a syntax error on line 2'],
    ['[]', 'it must be an object'],
    ['{"templat": ""}', 'has the unknown field "templat" (the fields are template, '],
    ['{"template": "Fill it"}', '"template" must hold {text} once'],
    ['{"claim": "{text} {text}"}', '"claim" must hold {text} once'],
    ['{"claimRules": "{gaps}"}', '"claimRules" cannot hold {gaps}'],
    ['{"toolRules": 1}', '"toolRules" must be a string'],
    ['{"repair": " "}', '"repair" must not be empty'],
    ['{\0}\0', 'is not saved as UTF-8'],
  ]) {
    project.write({ 'words.json': text });
    expect(await agent.refusal('launch', launch)).toContain(cause);
  }
  project.write({ 'words.json': '{"toolRules": "Use tools."}' });
  expect(await agent.debug('launch', launch)).toContain('exit code 0');
  expect(messagesOf('system', model.bodies)).toEqual([['Use tools.']]);
});

test('the command line takes the file too', async () => {
  const model = await ModelServer.start({ fields: { word: 'hi' } });
  const files = { 'main.kedi': '> model: openai:m\n>> Say [word].\n', 'words.json': '{"template": "{text} Now."}' };
  await commandLine(files, ['run', 'main.kedi', '--prompt-words', 'words.json'], { env: model.env });
  expect(messagesOf('user', model.bodies)).toEqual([['Say [word]. Now.']]);
});
