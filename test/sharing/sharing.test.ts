import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { commandLine, lines, listen, MODEL_KEY, ModelServer, Project } from '../support';
import { MARKUP, tracedRun } from './traced-run';

const RECEIVER_KEY = 'c81f0a7e55d2';
const FAILED = 2;

const attributesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

function spansIn(json: string) {
  const spans = JSON.parse(json).resourceSpans.flatMap(({ scopeSpans }) => scopeSpans[0].spans);
  return spans.map((span) => ({ ...span, attributes: attributesOf(span) }));
}

type Answer = [status: number, headers?: Record<string, string>, body?: string];

/** Gives these answers in order, and then accepts everything. */
async function receiver(...answers: Answer[]) {
  const requests: { url?: string; headers: IncomingHttpHeaders; body: Buffer }[] = [];
  const server = createServer(async (incoming, outgoing) => {
    requests.push({ url: incoming.url, headers: incoming.headers, body: await buffer(incoming) });
    const [status, headers, body] = answers.shift() ?? [200];
    outgoing.writeHead(status, headers).end(body);
  });
  return { origin: await listen(server), requests };
}

test('an export is a tree of GenAI spans: the run, its calls, and their requests and tools', async () => {
  const project = await tracedRun();
  const { exitCode, stdout, stderr } = await commandLine(project, ['export', 'run.keditrace']);
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
  expect(stdout).not.toContain(MODEL_KEY);

  const spans = spansIn(stdout);
  const parentOf = (span) => spans.find(({ spanId }) => spanId === span.parentSpanId);
  expect(spans.map((span) => [span.name, parentOf(span)?.name, span.attributes['error.type']])).toEqual([
    ['invoke_agent urgency', 'invoke_workflow support.kedi', undefined],
    ['chat gpt-6-luna', 'invoke_agent urgency', 'rejected'],
    ['chat gpt-6-luna', 'invoke_agent urgency', undefined],
    ['invoke_agent status', 'invoke_workflow support.kedi', undefined],
    ['chat gpt-6-luna', 'invoke_agent status', undefined],
    ['chat gpt-6-luna', 'invoke_agent status', undefined],
    ['execute_tool find_order', 'invoke_agent status', undefined],
    ['invoke_agent reply', 'invoke_workflow support.kedi', '_OTHER'],
    ['chat gpt-6-luna', 'invoke_agent reply', '403'],
    ['invoke_workflow support.kedi', undefined, 'ModelError'],
  ]);
  expect(new Set(spans.map(({ spanId }) => spanId)).size).toBe(spans.length);
  for (const span of spans) {
    expect(`${span.traceId} ${span.spanId}`).toMatch(new RegExp(`^${spans[0].traceId} [\\da-f]{16}$`));
    expect(span.status.code === FAILED).toBe('error.type' in span.attributes);
    const parent = parentOf(span) ?? span;
    const times = [parent.startTimeUnixNano, span.startTimeUnixNano, span.endTimeUnixNano, parent.endTimeUnixNano];
    expect(times).toEqual(times.toSorted());
  }

  const [asking, answering, tool] = spans.slice(4).map(({ attributes }) => attributes);
  const id = tool['gen_ai.tool.call.id'];
  const ask = {
    role: 'assistant',
    parts: [{ type: 'tool_call', id, name: 'find_order', arguments: { note: MARKUP } }],
  };
  expect(asking).toMatchObject({
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': 'openai',
    'gen_ai.request.model': 'gpt-6-luna',
    'gen_ai.usage.input_tokens': expect.any(Number),
    'server.address': '127.0.0.1',
  });
  expect(JSON.parse(asking['gen_ai.output.messages'])).toEqual([{ ...ask, finish_reason: 'tool_call' }]);
  expect(JSON.parse(answering['gen_ai.input.messages'])).toEqual([
    { role: 'user', parts: [{ type: 'text', content: expect.stringContaining(MARKUP) }] },
    ask,
    { role: 'tool', parts: [{ type: 'tool_call_response', id, response: `Left the depot. ${MARKUP}` }] },
  ]);
  expect(JSON.parse(answering['gen_ai.output.messages'])[0].parts).toEqual([
    { type: 'reasoning', content: 'The tool knows.' },
    { type: 'text', content: expect.stringContaining(`Sent. ${MARKUP}`) },
  ]);
  expect(attributesOf(spans.at(-1).events[0])['exception.stacktrace']).toContain('support.kedi');

  const bare = await commandLine(project, ['export', 'run.keditrace', '--no-content']);
  expect(spansIn(bare.stdout).map(({ spanId }) => spanId)).toEqual(spans.map(({ spanId }) => spanId));
  expect(bare.stdout).not.toMatch(/window|depot|high|knows|customer|scripted/);
});

test('report and export write a private file, and never over the trace or after a failure', async () => {
  const project = await tracedRun();
  project.write({ 'junk.keditrace': 'junk', 'old.html': 'old' });
  const before = readdirSync(project.dir);
  const refusals = {
    'report run.keditrace --out run.keditrace': 'ends in .html or .htm',
    'export run.keditrace --out run.keditrace': 'ends in .json or .jsonl',
    'report run.keditrace --out none/run.html': 'its folder does not exist',
    'report junk.keditrace --out old.html': 'junk.keditrace',
    'export none.keditrace': 'there is no file none.keditrace',
  };
  for (const [words, reason] of Object.entries(refusals)) {
    const outcome = await commandLine(project, words.split(' '));
    expect(outcome).toEqual({ exitCode: 1, stdout: '', stderr: expect.stringContaining(reason) });
  }
  expect(readdirSync(project.dir)).toEqual(before);
  expect(readFileSync(project.path('old.html'), 'utf8')).toBe('old');

  for (const [command, out] of Object.entries({ report: 'old.html', export: 'run.json' })) {
    const { stderr } = await commandLine(project, [command, 'run.keditrace', '--out', out]);
    expect(stderr).toBe(`Wrote ${out}, with 3 model calls.\n`);
    const text = readFileSync(project.path(out), 'utf8');
    expect(text).toContain('Left the depot.');
    for (const absent of [MODEL_KEY, '<img', '<!--']) expect(text).not.toContain(absent);
    if (process.platform !== 'win32') expect(statSync(project.path(out)).mode & 0o777).toBe(0o600);
  }
});

test('a post waits out a busy receiver, suits its encoding, and tells of every refusal', async () => {
  const project = await tracedRun();
  const env = { OTEL_EXPORTER_OTLP_HEADERS: `authorization=Bearer%20${RECEIVER_KEY}` };
  const post = (url: string, more = {}) =>
    commandLine(project, ['export', 'run.keditrace', '--endpoint', url], { env: { ...env, ...more } });

  const picky = await receiver([503, { 'retry-after': '0.01' }], [415]);
  expect((await post(picky.origin)).stderr).toContain(`Sent 10 spans to ${picky.origin}/v1/traces`);
  expect(picky.requests.map(({ url, headers }) => [url, headers['content-type'], headers.authorization])).toEqual(
    ['json', 'json', 'x-protobuf'].map((type) => ['/v1/traces', `application/${type}`, `Bearer ${RECEIVER_KEY}`]),
  );
  const [{ traceId }] = spansIn(picky.requests[1].body.toString());
  expect(picky.requests[2].body.includes(Buffer.from(traceId, 'hex'))).toBe(true);

  const other = await receiver();
  const settings = { OTEL_EXPORTER_OTLP_ENDPOINT: picky.origin, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/protobuf' };
  expect((await post(`${other.origin}/otel`, settings)).stderr).toContain('HEADERS is not sent');
  expect(other.requests).toMatchObject([{ url: '/otel', headers: { 'content-type': 'application/x-protobuf' } }]);
  expect(other.requests[0].headers.authorization).toBeUndefined();

  const partly = JSON.stringify({ partialSuccess: { rejectedSpans: '2', errorMessage: 'too old' } });
  const refusals: [Answer, string][] = [
    [[401, {}, `bad key ${RECEIVER_KEY}\x1b[2J`], 'HTTP 401 (bad key '],
    [[307, { location: other.origin }], 'HTTP 307'],
    [[200, { 'content-type': 'text/html' }, '<p>Sign in'], 'no OTLP endpoint'],
    [[200, { 'content-type': 'application/json' }, partly], 'rejected 2 spans (too old). It has taken 8 spans.'],
  ];
  for (const [answer, reason] of refusals) {
    const { exitCode, stderr } = await post((await receiver(answer)).origin);
    expect({ exitCode, stderr }).toEqual({ exitCode: 1, stderr: expect.stringContaining(reason) });
    for (const absent of [RECEIVER_KEY, '\x1b']) expect(stderr).not.toContain(absent);
  }
  expect([picky.requests.length, other.requests.length]).toEqual([3, 1]);
});

test('a long run is exported in batches, a replay has no tokens, and a report keeps the last output', async () => {
  const model = await ModelServer.start({ text: 'Word.', status: 200 });
  const project = new Project({
    'many.kedi': lines(
      '> model: openai:small',
      '> loop [n]: `range(5)`:',
      '  [word] << Say <n>: <`"la " * 45_000 + chr(0xd800)`>',
      '> show: first <`"-" * 2_100_000`> last',
    ),
  });
  await commandLine(project, ['run', '--record', 'calls.jsonl', 'many.kedi'], { env: model.env });
  const replay = ['run', '--replay', 'calls.jsonl', '--trace', 'run.keditrace', 'many.kedi'];
  await commandLine(project, replay, { env: model.env });

  const { origin, requests } = await receiver();
  await commandLine(project, ['export', 'run.keditrace', '--endpoint', origin]);
  const spans = spansIn((await commandLine(project, ['export', 'run.keditrace'])).stdout);
  expect(requests.length).toBeGreaterThan(1);
  expect(requests.flatMap(({ body }) => spansIn(body.toString()))).toEqual(spans);
  const chats = spans.filter(({ name }) => name === 'chat small').map(({ attributes }) => attributes);
  expect(chats.map((chat) => [chat['kedi.replayed'], chat['gen_ai.usage.input_tokens']])).toEqual(
    Array(5).fill([true, undefined]),
  );
  expect(JSON.parse(chats[0]['gen_ai.input.messages'])[0].parts[0].content.slice(-4)).toBe('la \ufffd');

  await commandLine(project, ['report', 'run.keditrace', '--out', 'run.html']);
  const run = JSON.parse(/class="run">(.*)<\/script>/.exec(readFileSync(project.path('run.html'), 'utf8'))![1]);
  const output = run.output.map(({ text }) => text).join('');
  expect(output.length).toBe(2_000_000);
  expect(output.slice(-1000)).toContain('- last\n');
  expect(run.notes).toEqual([expect.stringMatching(/^The first \d+ characters of the output are only in the trace/)]);
});
