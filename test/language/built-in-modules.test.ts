import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  ask,
  calls,
  debug,
  debugToStop,
  DONE,
  FENCE,
  lines,
  ModelServer,
  procedure,
  Project,
  run,
  toolResults,
} from '../support';

const PNG = Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), Buffer.from('the pixels of a cat')]);
const BASE64 = PNG.toString('base64');

/** Prints the value of each Python expression, or the class and message of its error. */
const trying = (...expressions: string[]) => [
  '> show: trying',
  FENCE,
  `for attempt in [${expressions.map((each) => `lambda: ${each}`).join(', ')}]:`,
  '    try: print(repr(attempt()))',
  '    except Exception as error: print(f"{type(error).__name__}: {error}")',
  FENCE,
];

test('built-in modules keep to the workspace, links included, and name what they refuse', async () => {
  const cases = {
    'read_text_file("a.txt", offset=1, max_chars=4)': "'né\\nt'",
    'apply_patch("update", "a.txt", old_text="é\\nt", new_text="e\\nT")': 'Updated',
    'apply_patch("add", "a.txt")': 'exists already',
    'read_text_file("big.txt")': 'over 1,000,000 bytes',
    'read_text_file("../outside.txt")': 'outside the workspace',
    'read_text_file("out")': 'outside the workspace',
    'read_text_file("loop/../out")': /loop of symbolic links|outside the workspace/,
    'write_text_file("dangling", "x")': 'outside the workspace',
    'read_text_file("alias")': 'secret file',
    'read_text_file("alias", secret_files=True)': 'A=1',
    'document("alias")': 'secret file',
    'remove_file("alias")': 'alias',
    'remove_directory("d/..")': 'never removed',
    '[write_text_file("d/e/f", "x"), list_directory("d"), get_file_info("d/e/f")["size"]][1:]': "[['e'], 1]",
    '[remove_directory("d"), path_exists("d")][1]': 'False',
    'require(["json"])': 'True',
    'require(["no.such", "nor_this"], required_by="X")':
      "modules 'no.such', 'nor_this' are not installed (required by X)",
    'issubclass(ModuleNotInstalledError, ModuleNotFoundError)': 'True',
    'image("a.txt")': 'not a PNG',
    [`image("data:image/png;base64,${BASE64}")`]: '<image image/png · 27 B>',
    'read_text_file(save(document("a.txt"), "copies/a.txt"))': "'one\\nTwo\\n'",
    'save(document("a.txt"), "dangling")': 'outside the workspace',
    '__import__("os").environ.update(KEDI_WORKSPACE_POLICY="loose") or path_exists(".")': 'must be strict or none',
    '__import__("os").environ.update(KEDI_WORKSPACE_POLICY="none") or read_text_file("out")': "'private'",
    'remove_directory("../home")': 'never removed',
    'audio("a.txt")': 'not WAV, MP3',
    'video("a.mp4")': 'video input is not supported',
    'video("a.mp4", fps=2)': 'video input is not supported',
  };
  const imports = ['filesystem', 'media', 'require', 'errors'].map((name) => `> import: ${name}`);
  const project = new Project({
    'main.kedi': lines(...imports, ...trying(...Object.keys(cases))),
    'a.txt': 'oné\r\ntwo\r\n',
    'big.txt': 'x'.repeat(1_000_001),
    '.env.local': 'A=1',
    '../outside.txt': 'private',
  });
  const links = { out: '../outside.txt', loop: 'loop', dangling: '../new.txt', alias: '.env.local' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, project.path(name));
  const { stdout, stderr } = await run(project);
  expect(stderr).toBe('');
  const printed = stdout.split('\n').slice(1);
  Object.values(cases).forEach((expected, at) => expect.soft(printed[at]).toMatch(expected));
  expect(readFileSync(project.path('a.txt'), 'utf8')).toBe('one\r\nTwo\r\n');
  expect([existsSync(project.path('.env.local')), existsSync(project.path('../new.txt'))]).toEqual([true, false]);
});

test('steps never enter a built-in module, and its error belongs to the calling line', async () => {
  const program = lines('> import: filesystem', '> show: <read_text_file(a.txt)>', '> show: <read_text_file(b.txt)>');
  const session = await debug({ 'main.kedi': program, 'a.txt': 'hello' }, { stopOnEntry: true });
  const stops = await session.walk('stepIn');
  // The last stop is for the error.
  expect(stops.map(({ frames }) => frames.map(({ line }) => line))).toEqual([[1], [2], [3], [3]]);
  expect(session.outcome.stdout).toBe('hello\n');
  expect(session.outcome.stderr).toMatch(/main.kedi:3:1 in <program>\n.*\nFileNotFoundError: there is no file b.txt/);
});

test('file tools: a .env read is sensitive, a conflict is a result, and llm_approval asks the model', async () => {
  const verdict = (decision: string) => ({
    text: JSON.stringify({ risk: 'low', confidence: 'high', decision, rationale: 'so' }),
  });
  const outcome = await ask(
    [
      '> import: filesystem',
      '> import: helpers',
      '> settings:',
      '  tool_reason: enabled',
      '> approval: `llm_approval`',
      '> use: filesystem',
      '>> go',
    ],
    [
      calls('read_text_file', { file_path: 'a.txt' }),
      calls('read_text_file', { file_path: '.env.local', secret_files: true }),
      verdict('deny'),
      calls('apply_patch', { operation: 'add', file_path: 'a.txt', reason: 'asked to' }),
      verdict('allow'),
      DONE,
    ],
    {},
    { 'a.txt': 'hello', '.env.local': 'A=1' },
  );
  expect(outcome.stderr).toBe('');
  expect(toolResults(outcome)).toEqual([
    'hello',
    expect.stringContaining('read_text_file: deny (risk low'),
    'Patch rejected; no changes made: a.txt exists already',
  ]);
  expect(outcome.users[4][0]).toContain('"reason":"asked to"');
  expect(outcome.bodies[4].tools).toBeUndefined();
});

test('media goes as native parts, once each, and is shown and recorded without its bytes', async () => {
  const project = new Project({
    'main.kedi': lines(
      '> import: media',
      '[cat: Image] = `image("cat.png")`',
      '[report: dict] = `{"photo": cat, "notes": document("notes.md")}`',
      '> hooks:',
      '  user_prompt_submit: `lambda event: print([(m.name, m.media_type, m.size) for m in event.media])`',
      '[reply] << Compare <<cat>>, <<report>> and <<document(paper.pdf)>>.',
      '> show: <reply>',
    ),
    'cat.png': PNG,
    'notes.md': '# Notes',
    'paper.pdf': '%PDF-1.7 text',
  });
  const model = await ModelServer.start(DONE);
  const launch = { model: 'openai:default', env: { ...model.env, KEDI_PARALLEL: '0' } };
  const file = project.path('calls.jsonl');
  const live = await run(project, { ...launch, record: file });
  expect(live.stderr).toBe('');
  expect(live.stdout).toBe("[('cat', 'image/png', 27), ('document_result_1', 'application/pdf', 13)]\ndone\n");
  const sent = JSON.stringify(model.requests[0].body);
  expect(sent.split(`data:image/png;base64,${BASE64}`)).toHaveLength(2);
  expect(sent).toContain('data:application/pdf;base64,');
  expect(sent).toMatch(/# Notes.*<image cat>.*<document report_notes>.*Compare cat, report and document_result_1/);
  expect(sent).not.toMatch(/cat\.png|paper\.pdf/);
  expect(readFileSync(file, 'utf8')).not.toContain(BASE64);

  const { stop } = await debugToStop(project, { ...launch, replay: file, breakpoints: [7] });
  expect(await stop.watch('cat')).toBe('<image cat.png · image/png · 27 B>');
  expect((await stop.finish()).stdout).toBe(live.stdout);
  const changed = Buffer.concat([PNG, PNG]);
  project.write({ 'cat.png': changed });
  const { stderr } = await run(project, { ...launch, replay: file });
  expect(stderr).toContain('54 bytes, sha256');
  expect(stderr).not.toContain(changed.toString('base64'));
});

test('a stop at a model result shows the request without Base64, and a tool cannot return media', async () => {
  const model = await ModelServer.start(DONE, calls('snap'));
  const program = lines(
    '> import: media',
    '> history: enabled',
    '>> See <<image(cat.png)>>',
    ...procedure('snap() -> Image', 'risk: read_only'),
    '  = `image("cat.png")`',
    '> use: snap',
    '>> Take one.',
  );
  const { session, stop } = await debugToStop(
    { 'main.kedi': program, 'cat.png': PNG },
    { model: 'openai:default', env: { ...model.env, KEDI_PARALLEL: '0' }, filters: ['model_result'] },
  );
  const shown = (await session.descendants(await stop.scopes())).map(({ value }) => value);
  expect(shown.join()).toContain('27 bytes, sha256');
  expect(shown.join()).not.toContain(BASE64);
  expect((await stop.finish()).stderr).toContain("media as a tool's result is not supported");
});

test.each([
  [['> import: media', '[picture: Image] << Draw.'], 'cannot draw'],
  [['> import: media', '> settings:', '  media_limit: 20', '>> See <<image(cat.png)>>'], 'over the media_limit of 20'],
  [['> import: wordle'], "'wordle' is not supported"],
  [['> import: laya'], "import 'decisions' instead"],
])('%j is refused at its line, with nothing sent', async (program, message) => {
  const { stderr, bodies } = await ask(program, [], {}, { 'cat.png': PNG });
  expect(stderr).toContain(message);
  expect(stderr).toContain(`main.kedi:${program.length}:`);
  expect(bodies).toEqual([]);
});

test('decision criteria reach an ordinary model as descriptions and bounds', async () => {
  const { stdout, stderr, bodies } = await ask(
    [
      '> import: decisions',
      '[Urgent: Any] = `Annotated[bool, "Urgency.", BooleanCriteria(true="now", false="later")]`',
      '[Score: Any] = `Annotated[int, Rubric(["bad", "good"])]`',
      '>> [urgent: Urgent] [score: Score] [chance: Probability]',
      '> show: <urgent> <score> <chance>',
    ],
    [{ text: '{"urgent":true,"score":1,"chance":0.5}' }],
  );
  expect(stderr + stdout).toBe('true 1 0.5\n');
  const sent = JSON.stringify(bodies[0]);
  for (const text of ['Urgency.\\ntrue: now\\nfalse: later', '0: bad\\n1: good']) expect(sent).toContain(text);
});

test('an installed package and its modules are found last, and a miss lists the places tried', async () => {
  const root = '../home/.kedi/registry/tides';
  const project = new Project({
    'main.kedi': lines('> import: tides', '> import: tides/ports', '> import: errors', '> show: <high> <port> <mine>'),
    'errors.kedi': lines('[mine] = local', '> export: *'),
    [`${root}/package.kedi`]: lines('> package: tides:', '  source: src/tides'),
    [`${root}/src/tides/main.kedi`]: lines('[high] = noon', '> export: *'),
    [`${root}/src/tides/ports.kedi`]: lines('[port] = Dover', '> export: *'),
  });
  expect(await run(project)).toMatchObject({ stdout: 'noon Dover local\n', stderr: '' });
  project.write('> import: tides/moon\n');
  expect((await run(project)).stderr).toMatch(
    /tried .*moon.kedi, then the built-in modules, then .*package.kedi, then .*moon.kedi/,
  );
  project.write({ [`${root}/package.kedi`]: lines('> package: tides:', '  source: ../other') });
  expect((await run(project)).stderr).toContain('must give a source folder inside the package');
});
