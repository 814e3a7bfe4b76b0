import fc from 'fast-check';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { splitModelId } from '../../base/providers';
import { type Script, serve } from '../providers/servers';
import { bareVenv } from '../python/support';
import { commandLine, lines, Project } from '../support';
import { behindTls } from '../support/network';

const KEY = 'gsk_4fT9qL2xW7mZ0bV5nR8c';

test('doctor says what would be used and why, names keys without their values, and says what to do', async () => {
  const project = new Project({ '.env': lines(`GROQ_API_KEY=${KEY}`, 'MODEL_NAME=google/gemini-x') });
  const python = bareVenv(project.path('.venv'));
  const before = readdirSync(project.dir, { recursive: true });
  const { exitCode, stdout } = await commandLine(project, ['doctor'], { env: { KEDI_PYTHON: undefined } });
  expect(exitCode).toBe(0);
  expect(stdout).toContain(`Python    ${python}\n          Chosen by the project's .venv.`);
  expect(stdout).toContain(`uv pip install --python ${python} pydantic`);
  expect(stdout).toContain(`.env      ${project.path('.env')}\n`);
  expect(stdout).toMatch(/Model +google\/gemini-x\n +Chosen by MODEL_NAME.*\n.*set GOOGLE_API_KEY or GEMINI_API_KEY/);
  expect(stdout).toContain('Keys      GROQ_API_KEY\n');
  expect(stdout).toMatch(/Missing, and needed only for their languages: debugpy, /);
  expect(stdout).not.toContain(KEY);
  expect(readdirSync(project.dir, { recursive: true })).toEqual(before);
});

test('doctor lists each refused line of a program and its imports, in the words of the run, and runs nothing', async () => {
  const project = new Project({
    'main.kedi': lines(
      ...['> import: lib/parts', '> import: helpers', '> import: wordle', '> import: nowhere', '> import: kit'],
      ...[
        '`open("ran", "w")`',
        '@cached() -> str:',
        '  > auto:',
        '    Greet.',
        '@fresh() -> str:',
        '  > auto:',
        '    Count.',
      ],
      ...['> profile: p:', '  > agent: `"claude"`', '> agent: acp:', '  command: fine'],
    ),
    'main.cache.kedi': lines('@cached() -> str:', '  > model: laya/vega', '  = hello'),
    'lib/parts.kedi': lines('> import: parts', '@ask():', '  > if: `True`:', '    > agent: codex', '    >> hi'),
    'home/registry/kit/package.kedi': lines('> package: kit:', '  source: src'),
    'home/registry/kit/src/main.kedi': lines('> adapter: langchain', '> settings:', '  seed: 1', '  callbacks: `[]`'),
    'codex.kedi': lines('> agent: codex', '>> hi'),
    'fine.kedi': lines('> import: helpers', '> model: openai:m', '>> hi'),
  });
  const env = { KEDI_HOME: project.path('home'), OPENAI_BASE_URL: 'http://127.0.0.1:1' };
  const run = (...args: string[]) => commandLine(project, args, { env });
  const { exitCode, stdout } = await run('doctor', 'main.kedi');
  expect(exitCode).toBe(1);
  const listed = [...stdout.matchAll(/(\w[\w.]*\.kedi:\d+): (.*?)(?: is not supported|;)/g)];
  expect(listed.map(([, place, what]) => `${place} ${what}`)).toEqual([
    "main.kedi:3 the built-in module 'wordle'",
    "main.kedi:4 there is no module 'nowhere'",
    "main.kedi:11 generating a '> auto:' body",
    "main.kedi:14 the outside agent 'claude'",
    "parts.kedi:4 the outside agent 'codex'",
    "main.kedi:4 the setting 'callbacks'",
    "main.cache.kedi:2 the decision model 'laya/vega'",
  ]);
  expect(readdirSync(project.dir)).not.toContain('ran');
  expect((await run('run', 'codex.kedi')).stderr).toContain("the outside agent 'codex' is not supported");
  expect(await run('run', 'fine.kedi', '--optimize')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('--optimize is not supported'),
  });
  expect(await run('doctor', 'fine.kedi')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('No line is'),
  });
});

test('doctor does not set up the managed environment', async () => {
  const project = new Project();
  const { exitCode, stdout } = await commandLine(project, ['doctor', '--python', 'managed']);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/editor-venv[^]*not set up yet[^]*openai\/gpt-6-luna[^]*set OPENAI_API_KEY[^]*Keys +none/);
  expect(readdirSync(project.home)).toEqual([]);
});

test('doctor reports everything that would fail a launch, and exits with 1', async () => {
  const files = { '.env': `GROQ_API_KEY="${KEY}\n` };
  const env = { KEDI_PYTHON: 'no-such-python', KEDI_ADAPTER_MODEL: 'constructor:x' };
  const { exitCode, stdout } = await commandLine(files, ['doctor'], { env });
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/no-such-python[^]*Problem: It is missing[^]*Problem: .*line 1[^]*Write it as provider:name/);
  expect(stdout).not.toContain(KEY);
});

test("doctor asks for no API version at Azure's /openai/v1", async () => {
  const env = { AZURE_OPENAI_ENDPOINT: `${(await serve()).origin}/openai/v1/` };
  const { stdout } = await commandLine({}, ['doctor', '--model', 'azure:m'], { env });
  expect(stdout).toContain('set AZURE_OPENAI_API_KEY');
  expect(stdout).not.toContain('OPENAI_API_VERSION');
});

test('a model id splits at its first colon or slash', () => {
  const parts = [fc.stringMatching(/^[a-z-]+$/), fc.constantFrom(':', '/'), fc.stringMatching(/^[a-z:/]+$/)] as const;
  fc.assert(
    fc.property(
      ...parts,
      (prefix, mark, name) => void expect(splitModelId(prefix + mark + name)).toEqual({ prefix, name }),
    ),
    { seed: 1 },
  );
  expect(['gpt', 'openai:', ':gpt'].map(splitModelId)).toEqual([undefined, undefined, undefined]);
});

async function trial(scripts: Script[], args: string[] = ['--model', 'ollama:m'], { isTrusted = true } = {}) {
  const { origin, requests } = await serve(...scripts);
  const secure = await behindTls(origin);
  const files = { 'main.kedi': '\uFEFF> model: ollama:written\r\n>> Never sent\r\n' };
  const env = { OLLAMA_BASE_URL: secure.origin, OLLAMA_API_KEY: KEY, SSL_CERT_FILE: isTrusted ? secure.file : '' };
  const { exitCode, stdout } = await commandLine(files, ['doctor', '--call', ...args], { env });
  expect(stdout).not.toContain(KEY);
  const steps = stdout.slice(stdout.indexOf('One model call'));
  const failed = steps.split(/\n(?=\S)/).flatMap((step) => (step.includes('Problem:') ? step.split(' ', 1) : []));
  return { exitCode, steps, failed, requests, origin: secure.origin };
}
const USE_TOOL = { tool: { name: 'lucky_number', arguments: '{}' } };
const ANSWER = { tool: { name: 'final_result', arguments: '{"response": 47}' } };
const refusal = (status: number, message: string) => [{ status, raw: { error: { message } } }];

test("doctor --call asks the program's model to use a tool and give a typed answer, and reports each step", async () => {
  const { exitCode, steps, requests, origin } = await trial([USE_TOOL, ANSWER], ['main.kedi']);
  expect(steps.split('\n').slice(1, -1)).toEqual([
    'Key        OLLAMA_API_KEY is set, and was accepted.',
    `URL        ${origin}/chat/completions`,
    'TLS        The connection is encrypted.',
    expect.stringMatching(/^Model +It answered: ollama:written, /),
    expect.stringMatching(/^Structure +The answer has the type asked for: {"response": ?47}/),
    'Tools      The model called lucky_number and was sent the result.',
  ]);
  expect([exitCode, ...requests.map(({ body }) => body.model)]).toEqual([0, 'written', 'written']);
});

test.each([
  ['Key', refusal(401, `Incorrect: ${KEY}`), 1],
  ['URL', refusal(404, 'Not Found'), 1],
  ['Model', refusal(404, 'The model m does not exist'), 1],
  ['Model', refusal(500, 'Overloaded'), 1],
  ['Tools', refusal(400, 'm does not support tools'), 1],
  ['Tools', [ANSWER], 1],
  ['Structure', [USE_TOOL, { tool: { name: 'final_result', arguments: '{"response": "many"}' } }], 3],
])('doctor --call blames the step %s for %j, and retries nothing', async (step, scripts, count) => {
  const { exitCode, failed, requests } = await trial(scripts);
  expect([exitCode, failed, requests.length]).toEqual([1, [step], count]);
});

test('doctor --call sends nothing past an unknown certificate, or without a key', async () => {
  const untrusted = await trial([], undefined, { isTrusted: false });
  expect(untrusted).toMatchObject({ exitCode: 1, failed: ['TLS'], requests: [] });
  expect(untrusted.steps).toMatch(/TLS .*SSL_CERT_FILE.*\nModel +Not checked/);
  const env = { GROQ_BASE_URL: untrusted.origin };
  const { stdout } = await commandLine({}, ['doctor', '--call', '--model', 'groq:m'], { env });
  expect(stdout).toMatch(/Key +Problem: .*needs GROQ_API_KEY.*\nURL +Not checked/);
});
