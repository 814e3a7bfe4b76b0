import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { pythonOf } from '../../scripts/venv';
import { commandLine, debugToStop, lines, ModelServer, Project, PYTHON, ROOT, type Turn } from '../support';

const EXAMPLES = join(ROOT, 'examples');

const EXPECTED: Record<string, { args?: string[]; turns?: Turn[]; stdout: string }> = {
  'element.kedi': {
    args: ['--element', 'tin'],
    turns: [{ expect: ['symbol for tin'], fields: { symbol: 'Sn' } }],
    stdout: lines('The symbol for tin is Sn.'),
  },
  'extract_orders.kedi': { stdout: lines('Maria: 12 x candles', 'Tom: 3 x ladders', '15 items to pack.') },
  'map_capitals.kedi': { stdout: lines('Sweden: Stockholm', 'Japan: Tokyo', 'France: Paris') },
  'review_draft.kedi': {
    stdout: lines(
      'City: Lisbon',
      'Tone: friendly',
      'Headline: "Bakery Opens in Lisbon, Offering Unique Flavors and Traditional Portuguese Recipes"',
    ),
  },
  'pack_notes.kedi': {
    stdout: lines(
      'Tides: Spring tides follow the new and the full moon.',
      '(no room for Currents: 15 words, 10 left)',
      'Fog: Warm air over cold water brings fog.',
      '2 words to spare.',
    ),
  },
  'reserve_seats.kedi': {
    stdout: lines(
      'The model asks for 6 seats.',
      'Reserving 4 seats.',
      'The outcome is that the tool successfully reserved 4 seats on the ferry.',
    ),
  },
  'refund.kedi': { stdout: lines('Refund for the teapot: 0 euros.') },
  'receipt.kedi': { stdout: lines('1 x rye loaf at 4.20', '6 x egg at 0.35', 'Total: 6.30') },
};

test.each(readdirSync(EXAMPLES).filter((name) => name.endsWith('.kedi')))('the example %s runs', async (name) => {
  const { args = [], turns = [], stdout } = EXPECTED[name];
  const model = await ModelServer.start(...turns);
  // One that has a recording replays it, with no key. After a ReplayMissError, use `npm run record:examples`.
  const recording = join(EXAMPLES, name.replace(/kedi$/, 'jsonl'));
  const options = existsSync(recording) ? ['--replay', recording] : [];
  const env = { ...(options.length === 0 && model.env), OLLAMA_BASE_URL: model.env.OPENAI_BASE_URL };
  const outcome = await commandLine({}, ['run', ...options, join(EXAMPLES, name), ...args], { env });
  expect(outcome).toEqual({ exitCode: 0, stdout, stderr: '' });
  expect(model.problems).toEqual([]);
});

test('the Python application replays with no key: as a program, under pytest, and with a stop in its tool', async () => {
  const model = await ModelServer.start();
  const project = new Project();
  cpSync(join(EXAMPLES, 'help_desk'), project.dir, {
    recursive: true,
    filter: (path) => !path.includes('__pycache__'),
  });
  const env = { OLLAMA_BASE_URL: model.env.OPENAI_BASE_URL, KEDI_PYTHON: pythonOf('pytest-venv') };
  const replay = (...args: string[]) => commandLine(project, ['run', '--replay', 'calls.jsonl', ...args], { env });

  expect(await replay('app.py')).toEqual({ exitCode: 0, stdout: 'The order 42 is still being packed.\n', stderr: '' });
  expect(await replay('-m', 'pytest')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('2 passed') });

  const { stop } = await debugToStop(project, {
    program: undefined,
    module: 'pytest',
    python: env.KEDI_PYTHON,
    replay: 'calls.jsonl',
    env,
    breakpoints: { 'app.py': [18] },
  });
  expect(await stop.locals()).toMatchObject({ order: '42', status: "'still being packed'" });
  expect(stop.stack.slice(0, 5)).toEqual([
    'order_status:18',
    '<model>:9',
    'answer:9',
    'reply_to:38',
    'test_a_known_order_gets_its_status:7',
  ]);
  expect(model.problems).toEqual([]);
});

test('npm start traces a wrong value to a model’s answer, with no key, terminal or Pydantic', async () => {
  const model = await ModelServer.start();
  const project = new Project();
  const bare = project.path('bare');
  execFileSync(PYTHON, ['-m', 'venv', '--without-pip', bare]);
  const KEDI_PYTHON = join(bare, relative(dirname(dirname(PYTHON)), PYTHON));

  const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', 'tsx', 'scripts/demo.ts'], {
    cwd: ROOT,
    env: project.environment({ KEDI_PYTHON, OLLAMA_BASE_URL: model.env.OPENAI_BASE_URL }),
    encoding: 'utf8',
  });
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/why amount\n#1 {2}amount = 0 [^]*#3 {2}condition = False .*\n.*state == "damaged"/);
  expect(stdout).toMatch(/#6 {2}answer of call 2: .*"crack"[^]*#7 {2}prompt of call 2: [^]*teapot: 0 euros/);
  expect(stdout).toMatch(/exited with code 0[^]*node kedi-debugger debug path\/to\/program.kedi\n$/);
});
