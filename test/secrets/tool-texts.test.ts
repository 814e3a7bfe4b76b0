import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hiddenInJson } from '../../base/printed-fields';
import { Secrets } from '../../base/secrets';
import { pythonOf } from '../../scripts/venv';
import { coverSent } from '../../worker/models/agent/hidden-parts';
import { Characters } from '../../worker/models/artifacts/characters';
import { excerptFinder } from '../../worker/models/artifacts/hiding';
import { excerpt } from '../../worker/models/artifacts/reading';
import { redactedCode } from '../../worker/protocol/shown-text';
import { FIRST, policy, read } from '../artifacts/support';
import { png, studio } from '../media/studio';
import { serve } from '../providers/servers';
import { calls, DONE, fenced, lines, ModelServer, Project } from '../support';
import { shownEverywhere } from './everywhere';

const SHOP_TOKEN = 'hush-hush-4711';
const python = pythonOf('monty-venv');
const DATA = { password: 'hunter2-Quokka', host: 'db1', note: SHOP_TOKEN, pad: 'p '.repeat(400) };
const CONFIG = [
  ...fenced('import json', 'def config(password: str = "") -> dict: return json.load(open("data.json"))'),
  ...['> use: config', '> approval: allow'],
];
const leaksIn = (shown: string) => shown.match(/.{0,120}(?:hunter2|uokka|hush-).{0,20}/g);

async function shownOf(program: string[], turns: object[]) {
  const model = await ModelServer.start(...turns);
  const project = new Project({ 'main.kedi': lines(...CONFIG, ...program), 'data.json': JSON.stringify(DATA) });
  const shown = await shownEverywhere(project, { python, model: 'openai:m', env: { ...model.env, SHOP_TOKEN } });
  const { messages } = model.bodies.at(-1);
  return { shown, sent: messages.filter(({ role }) => role === 'tool').map(({ content }) => content) };
}

test("no way of reading an artifact shows a value that its field's name hides, and the model gets it", async () => {
  const reduce = (code: string, ref = FIRST) => calls('run_artifact_code', { code, artifact_refs: [ref] });
  const value = `get_artifact("${FIRST}")["password"]`;
  const turns = [
    ...[calls('config'), read({ offset: 5, max_chars: 50 }), read({ offset: 16, max_chars: 30 })],
    ...[read({ pattern: 'db1', max_chars: 50 }), read({ path: '/password', offset: 3 })],
    calls('query_artifact', { ref_id: FIRST, query: 'db1', max_chars: 100 }),
    ...[reduce(`print(${value})\n${value}`), reduce(`int(${value})`)],
    reduce(`read_artifact("${FIRST}", 19, max_chars=20)["content"]`),
    ...[reduce(`[${value}, "q " * 400]`), read({ ref_id: 'artifact_code_result_1', offset: 6 })],
    reduce('get_artifact("artifact_code_result_1")[0]', 'artifact_code_result_1'),
  ];
  const { shown, sent } = await shownOf(
    [
      ...policy('threshold: 500', 'preview_chars: 40', 'query_artifacts: enabled'),
      ...['> history:', '  enabled: true', '[first] << go', '[reply] << again', '> show: <reply>'],
    ],
    [...turns, DONE, DONE],
  );
  expect(sent).toEqual(turns.map(() => expect.stringContaining('Quokka')));
  expect(shown).toContain('db1');
  expect(leaksIn(shown)).toBeNull();
});

test("a snippet's code, output and result show neither a key nor a hidden value", async () => {
  const code = (text: string) => calls('execute_code', { code: text });
  const { shown, sent } = await shownOf(
    [
      '> codemode:',
      '  preload_tools: config',
      '> history:',
      '  enabled: true',
      '[first] << go',
      '[reply] << go',
      '> show: <reply>',
    ],
    [
      code(`found = await config(password="hunter2-given")\nprint(found["note"], "${SHOP_TOKEN}")\nfound["password"]`),
      code('print("it is", found["password"], found["host"])\nint(found["password"])'),
      DONE,
      DONE,
    ],
  );
  expect(sent).toEqual([expect.stringContaining('Quokka'), expect.stringContaining('Quokka')]);
  expect(shown).toContain('it is <redacted> db1');
  expect(leaksIn(shown)).toBeNull();
});

test("nor does a compaction's summary, or a tool's arguments in a request's body", async () => {
  const summary = { type: 'compaction', content: `Of db1: ${SHOP_TOKEN}, {"password": "hunter2-summed"}` };
  const usage = { input_tokens: 1, output_tokens: 1 };
  const { env } = await serve(
    { tool: { name: 'config', arguments: '{"password": "hunter2-given"}' } },
    { raw: { content: [summary, { type: 'text', text: 'one' }], stop_reason: 'end_turn', usage } },
    { text: 'two' },
  );
  const program = [...CONFIG, '> history:', '  enabled: true', '  compaction_mode: native'];
  const project = new Project({
    'main.kedi': lines(...program, '[first] << go', '[reply] << again', '> show: <reply>'),
    'data.json': JSON.stringify(DATA),
  });
  const shown = await shownEverywhere(project, { model: 'anthropic:claude-sonnet-4-6', env: { ...env, SHOP_TOKEN } });
  expect(shown).toContain('Of db1');
  expect(leaksIn(shown)).toBeNull();
});

test('nor does a drawing whose bytes hold a key', async () => {
  const drawing = Buffer.concat([png(8), Buffer.from(` ${SHOP_TOKEN} `), Buffer.alloc(300, 1)]);
  const { env } = await studio(drawing);
  const project = new Project(lines('> import: media', '[reply: Image] << Draw.', '> show: `[reply]`'));
  const model = 'google:gemini-2.5-flash-image';
  const shown = await shownEverywhere(project, { model, env: { ...env, SHOP_TOKEN } });
  expect(shown).toContain('its bytes hold a secret');
  expect(leaksIn(shown)).toBeNull();
  expect(shown).not.toContain(drawing.subarray(0, 90).toString('base64'));
});

test('wherever a page is cut, it shows nothing of a hidden value and all of the rest', () => {
  const textOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), minLength: 1 });
  const blank = (text: string) => new Secrets().blank(text);
  const count = (text: string, letter: string) => text.split(letter).length;
  const cases = [textOf('§', '"', '\\', '😀', ' '), textOf('¶', '"', '\n', '😀'), fc.boolean()] as const;
  fc.assert(
    fc.property(...cases, fc.nat(60), fc.nat(60), (secret, plain, isNested, from, chars) => {
      const json = JSON.stringify({ a: plain, password: `§${secret}`, b: plain });
      const whole = new Characters(isNested ? JSON.stringify({ file: json }) : json);
      const part = excerpt(whole, from, from + chars, blank);
      const sent = JSON.stringify(part);
      const shown = coverSent(sent, excerptFinder(whole, hiddenInJson(whole.text), [part], blank));
      expect([count(shown, '§'), count(shown, '¶')]).toEqual([1, count(sent, '¶')]);
    }),
    { seed: 21, numRuns: 500 },
  );
});

test.each([
  ['login(user="a", password="b c")', 'login(user="a", password="<redacted>")'],
  ["row['api_key'] = '''b\nc'''\nx = 1", `row['api_key'] = "<redacted>"\nx = 1`],
  ['login(password=found["password"], key="name")', 'login(password=found["password"], key="name")'],
])('in the code %j, only a quoted text is hidden', (code, shown) => expect(redactedCode(code)).toBe(shown));
