/** The file and the matching, in more cases than sessions could afford. */
import fc from 'fast-check';
import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { limits } from '../../base/limits';
import { spellingsOf } from '../../base/secret-spellings';
import { Secrets } from '../../base/secrets';
import { secretsIn } from '../../base/environment-secrets';
import type { Asker } from '../../worker/models/recording/matching';
import { openRecording } from '../../worker/models/recording/recording';
import type { ModelRequest, Reply } from '../../worker/models/request';
import { Project } from '../support';

/** Frozen: every release must open this file as it is. */
const VERSION_1 = join(import.meta.dirname, 'version-1.jsonl');
const HEADER = '{"format":"kedi-recording","version":1}\n';
const RUNS = { seed: 5, numRuns: 60 };

afterEach(() => void vi.unstubAllEnvs());

let calls = 0;
/** Each request comes from a call that no recording knows, so it matches by its content and its occurrence. */
const stranger = (): Asker => ({
  address: `call${++calls}`,
  captures: [],
  liesAhead: () => false,
  waitFor: async () => undefined,
  arrive: async () => undefined,
});

async function open(mode: 'record' | 'replay', path: string, env: Record<string, string> = {}) {
  vi.unstubAllEnvs();
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const recording = await openRecording({ mode, path }, false, new Secrets(secretsIn(env).map(({ value }) => value)));
  return {
    answer: (request: ModelRequest, live: () => Promise<Reply>, asker?: Partial<Asker>) =>
      recording.answer(request, live, { ...stranger(), ...asker }).then((answered) => answered.reply),
  };
}

const asking = (content: string, rest: Partial<ModelRequest> = {}): ModelRequest => ({
  model: 'openai:small',
  messages: [{ role: 'user', content }],
  tools: [],
  settings: {},
  ...rest,
});
const reply = (text: string): Reply => ({
  model: 'openai:small',
  text,
  toolRequests: [],
  messages: [{ role: 'assistant', content: [{ type: 'text', text }] }],
});
const saying = (text: string) => async () => reply(text);
const offline = () => Promise.reject(new Error('A request was sent'));
const oldEntry = (content: string, text: string) =>
  `${JSON.stringify({ request: { model: 'openai:small', messages: [{ role: 'user', content }] }, occurrence: 1, reply: { model: 'openai:small', text } })}\n`;
const oldRecording = (content: string, text: string) => HEADER + oldEntry(content, text);
const newPath = () => new Project().path('new folder/calls.jsonl');

test.each([
  ['as it was written', (text: string) => text],
  [
    'with a BOM, CRLF, blank lines and no last newline',
    (text: string) => `\ufeff${text.trim().replaceAll('\n', '\r\n\r\n')}`,
  ],
])('a recording of version 1 opens %s', async (_, saved) => {
  const project = new Project({ 'calls.jsonl': saved(readFileSync(VERSION_1, 'utf8')) });
  const env = { DOOR_KEY: 'a"b-1234', DB_URL: 'pg://me:p%40ss@db', PIN_SECRET: '90210', WORD_SECRET: 'café ' };
  const recording = await open('record', project.path('calls.jsonl'), env);

  const usage = { input_tokens: 9, output_tokens: 1 };
  expect(await recording.answer(asking('Roll a die.'), offline)).toEqual({ ...reply('two'), usage });
  expect(await recording.answer(asking('Roll a die.'), offline)).toEqual(reply('six'));
  expect(await recording.answer(asking('Spell it.'), offline)).toEqual(reply('café caf\\u00e9  caf%C3%A9%20 p@ss'));
  const whole = asking('Open a"b-1234 as p%40ss, not {{env:DOOR_KEY}}.', {
    system: 'Be brief.',
    schema: { type: 'object', properties: { done: { type: 'boolean' } } },
    tools: [{ name: 'open', description: 'Opens a door.', parameters: { type: 'object' } }],
    effort: 'low',
    settings: { seed: 7, temperature: 0 },
  });
  const input = { key: 'a"b-1234', pin: 90210 };
  expect(await recording.answer(whole, offline)).toEqual({
    model: 'groq:spare',
    text: '',
    toolRequests: [{ id: 'call_1', name: 'open', arguments: '{"key":"a\\"b-1234"}' }],
    messages: [{ role: 'assistant', content: [{ type: 'tool-call', toolCallId: 'call_1', toolName: 'open', input }] }],
  });

  await recording.answer(asking('New.'), saying('added'));
  expect(await (await open('replay', project.path('calls.jsonl'))).answer(asking('New.'), offline)).toEqual(
    reply('added'),
  );
});

describe('matching', () => {
  test('goes by all that decides the answer, and by nothing else', async () => {
    const path = newPath();
    const settings = { seed: 1, top_p: 0.5 };
    const credentials = { api_key: 'typed-in-the-program', extra_headers: { 'x-key': 'so-is-this' }, timeout: 5 };
    await (
      await open('record', path)
    ).answer(asking('Hi', { settings: { ...settings, ...credentials } }), saying('Ho'));
    expect(readFileSync(path, 'utf8')).not.toMatch(/typed-in|so-is-this/);

    const recording = await open('replay', path);
    const changes: Partial<ModelRequest>[] = [
      { model: 'openai:large' },
      { system: 'Be brief.' },
      { messages: [{ role: 'user', content: 'Hi ' }] },
      { schema: { type: 'object' } },
      { tools: [{ name: 'look', description: '', parameters: {} }] },
      { effort: 'low' },
      { settings: { ...settings, seed: 2 } },
    ];
    for (const change of changes) {
      const missed = (await open('replay', path)).answer(asking('Hi', { settings, ...change }), offline);
      await expect(missed).rejects.toThrow(new RegExp(`^\\+${Object.keys(change)[0]}`, 'm'));
    }
    const respelled = asking('Hi', { model: 'openai/small', settings: { top_p: 0.5, seed: 1 } });
    expect(await recording.answer(respelled, offline)).toEqual(reply('Ho'));
    await expect(recording.answer(respelled, offline)).rejects.toThrow(
      'holds 1 answer to this request, but for another call than this one',
    );
  });

  test('gives identical requests their own answers, however they are asked or finish, and whichever failed', async () => {
    const path = newPath();
    const calls = fc.array(fc.record({ prompt: fc.constantFrom('a', 'b'), fails: fc.boolean() }), { maxLength: 8 });
    const property = fc.asyncProperty(calls, fc.scheduler(), async (asked, scheduler) => {
      rmSync(path, { force: true });
      const runAll = async (mode: 'record' | 'replay') => {
        const recording = await open(mode, path);
        const starts = asked.map(() => scheduler.schedule(Promise.resolve()));
        const waitFor = async () => void (await Promise.all(starts));
        const answers = asked.map(async ({ prompt, fails }, index) => {
          await starts[index];
          const live = () => scheduler.schedule(Promise.resolve()).then(fails ? offline : saying(`${index}`));
          return recording
            .answer(asking(prompt), mode === 'record' ? live : offline, { address: `[face]@${index}`, waitFor })
            .catch(() => 'failed');
        });
        return scheduler.waitFor(Promise.all(answers));
      };
      const recorded = await runAll('record');
      expect(recorded).toEqual(asked.map(({ fails }, index) => (fails ? 'failed' : reply(`${index}`))));
      const replayed = await runAll('replay');
      expect(replayed).toEqual(recorded);
    });
    await fc.assert(property, RUNS);
  });

  test('a miss in a very long line shows the place that differs', async () => {
    const path = newPath();
    const padding = 'word '.repeat(5000);
    await (await open('record', path)).answer(asking(`${padding}ebb ${padding}`), saying('Ho'));
    const missed = (await open('replay', path)).answer(asking(`${padding}flood ${padding}`), offline);
    await expect(missed).rejects.toThrow(/^-.{0,300} ebb .{0,300}\n\+.{0,300} flood .{0,300}$/m);
  });
});

describe('secrets', () => {
  test('any text around secrets comes back as it was, also after they are rotated', async () => {
    const path = newPath();
    const pieces = fc.constantFrom(
      '{{env:',
      '}}',
      '{',
      '{{env:}}',
      '{{env:A_KEY}}',
      '{{env:|number}}',
      '$&',
      '\n',
      0,
      1,
    );
    const property = fc.asyncProperty(fc.array(fc.oneof(pieces, fc.string({ unit: 'binary' }))), async (parts) => {
      rmSync(path, { force: true });
      const textWith = (...keys: string[]) =>
        parts.map((part) => (typeof part === 'number' ? keys[part] : part)).join('');
      const before = textWith('old-"first', 'old-second');
      const recording = await open('record', path, { A_KEY: 'old-"first', B_TOKEN: 'old-second' });
      await recording.answer(asking(before), saying(before));
      expect(readFileSync(path, 'utf8')).not.toContain('old-');

      const after = textWith('new-first', 'new-$&second');
      const replay = await open('replay', path, { A_KEY: 'new-first', B_TOKEN: 'new-$&second' });
      expect(await replay.answer(asking(after), offline)).toEqual(reply(after));
    });
    await fc.assert(property, RUNS);
  });

  test('no spelling is stored, and a request that holds one still matches', async () => {
    const path = newPath();
    const env = { SIGNING_KEY: 'hush-é\'"<one>\nhush-second-line', PIN_SECRET: '90210' };
    const text = [...spellingsOf(env.SIGNING_KEY), 'hush-second...'].join(' ');
    const request = asking(text, { settings: { seed: 90210, extra_body: { [env.SIGNING_KEY]: true } } });
    await (await open('record', path, env)).answer(request, saying('Ho'));
    expect(readFileSync(path, 'utf8')).not.toMatch(/hush|90210/);
    expect(await (await open('replay', path, env)).answer(request, offline)).toEqual(reply('Ho'));
  });

  test('a text that has since become a secret still matches', async () => {
    const path = newPath();
    await (await open('record', path)).answer(asking('On tides'), saying('Ho'));
    const recording = await open('replay', path, { A_PASSWORD: 'tides' });
    expect(await recording.answer(asking('On tides'), offline)).toEqual(reply('Ho'));
  });

  test('placeholders for what is no longer a secret are filled, beside one that cannot be', async () => {
    const project = new Project({
      'calls.jsonl': oldRecording('By {{env:SORT_BY}}, {{env:|other}}', '{{env:SORT_BY}}'),
    });
    vi.stubEnv('SORT_BY', 'name');
    const secrets = new Secrets(['held-by-no-variable']);
    const recording = await openRecording({ mode: 'record', path: project.path('calls.jsonl') }, false, secrets);
    expect(await recording.answer(asking('By name, held-by-no-variable'), offline, stranger())).toEqual({
      reply: reply('name'),
    });
  });

  test.each(['OPENAI_API_KEY', 'GEMINI_API_KEY', 'MY_LLM_SECRET'])(
    "a provider's real key is not put in the place of the dummy that %s held",
    async (name) => {
      const real = 'sk-real-Hq72LmZp40Xc91Tb';
      const path = new Project({
        'calls.jsonl': oldRecording('Say it.', `A {{env:${name}}}.`) + oldEntry(`A {{env:${name}}}?`, 'Yes.'),
      }).path('calls.jsonl');
      const keyed = await open('replay', path, { OPENAI_API_KEY: real, [name]: real });
      await expect(keyed.answer(asking('Say it.'), offline)).rejects.toThrow(/line 2 .* now a provider's key/);
      await expect(keyed.answer(asking('A test?'), offline)).rejects.toThrow(/line 3\. .* now a provider's key/);

      const dummy = await open('replay', path, { [name]: 'test' });
      expect(await dummy.answer(asking('Say it.'), offline)).toEqual(reply('A test.'));
      expect(await dummy.answer(asking('A test?'), offline)).toEqual(reply('Yes.'));
    },
  );

  test("a credential's shape in an answer comes back: from the request if it was there, and else from the file", async () => {
    const path = newPath();
    const [first, later, invented] = ['a1B2c3', 'Z9y8X7', 'q4W5e6'].map(
      (part) => `ghp_${part}Hq72LmZp40Xc91TbR5nVd83KsJ6uYw`,
    );
    const recording = await open('record', path);
    await recording.answer(asking(`Use ${first}`), saying(`Used ${first}`));
    await recording.answer(asking('Invent one'), saying(invented));
    expect(readFileSync(path, 'utf8')).not.toContain(first);

    const replay = await open('replay', path);
    expect(await replay.answer(asking(`Use ${later}`), offline)).toEqual(reply(`Used ${later}`));
    expect(await replay.answer(asking('Invent one'), offline)).toEqual(reply(invented));
  });

  test('too many to track are refused, before anything is sent', async () => {
    const secrets = new Secrets();
    const options = { mode: 'record', path: newPath() } as const;
    const recording = await openRecording(options, false, secrets);
    secrets.add(Array.from({ length: 10_001 }, (_, index) => `secret-${index}`));
    await expect(recording.answer(asking('Hi'), offline, stranger())).rejects.toThrow('too many secrets');
    await expect(openRecording(options, false, secrets)).rejects.toThrow('too many secrets');
  });
});

describe('a file', () => {
  test('cut at any byte of its last line loses only that call', async () => {
    const path = newPath();
    const first = await open('record', path);
    await first.answer(asking('one'), saying('1'));
    const kept = readFileSync(path).length;
    await first.answer(asking('två'), saying('二'), { address: 'second' });
    const whole = readFileSync(path);

    for (let size = kept; size < whole.length; size++) {
      writeFileSync(path, whole.subarray(0, size));
      const recording = await open('record', path);
      expect(await recording.answer(asking('one'), offline)).toEqual(reply('1'));
      await recording.answer(asking('två'), saying('二'), { address: 'second' });
      expect(readFileSync(path, 'utf8')).toBe(whole.toString());
    }
  });

  test.each([
    ['my notes', 'is not a recording'],
    ['{"version":1}\n', 'is not a recording'],
    [Buffer.from(`\ufeff${HEADER}`, 'utf16le'), 'in UTF-8'],
    ['{"format":"kedi-recording","version":2}\n{"request":', 'version 2, and this release reads up to version 1'],
    [`${HEADER}{"request":{\n`, 'line 2 is not JSON'],
    [`${HEADER}my notes`, 'line 2 is not JSON'],
    [`${HEADER}\nnull\n`, 'line 3 has no valid "request"'],
    [
      `${HEADER}{"request":{"model":"a:b","messages":[]},"occurrence":1,"reply":{"model":"a:b"}}`,
      'no valid "reply.text"',
    ],
  ])('that is damaged or newer is refused and left as it is (%#)', async (content, reason) => {
    const path = new Project({ 'calls.jsonl': content }).path('calls.jsonl');
    await expect(open('record', path)).rejects.toThrow(reason);
    expect(readFileSync(path)).toEqual(Buffer.from(content));
  });

  test('that is too large, or a folder, is refused', async () => {
    const project = new Project({ 'calls.jsonl': HEADER });
    truncateSync(project.path('calls.jsonl'), limits.recordingBytes + 1);
    await expect(open('record', project.path('calls.jsonl'))).rejects.toThrow('larger than 256 MiB');
    await expect(open('record', project.dir)).rejects.toThrow('not a regular file');
  });
});
