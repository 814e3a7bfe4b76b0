import { createServer } from 'node:http';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  commandLine,
  debug,
  debugToStop,
  FENCE,
  lines,
  listen,
  ModelServer,
  run,
  type Session,
  type Stop,
  stringsIn,
} from '../support';

const TELLING_CHARS = 6;
const random = (alphabet: string) => fc.string({ unit: fc.constantFrom(...alphabet), minLength: 30, maxLength: 60 });
const WORD = random('BCDFGHJKQVWXZbcdfghjkqvwxz');
const plantings = fc.record({
  word: WORD,
  awkward: fc.tuple(WORD, WORD).map(([a, b]) => `${a.slice(0, 12)}"'\\é\t${b}`),
  multiline: fc.tuple(WORD, WORD).map(([a, b]) => `${a}\n    ${b}`),
  added: WORD,
  cut: fc.integer({ min: 7, max: 23 }),
});

function expectNoPartOf(secrets: string[], text: string) {
  const parts = secrets.flatMap((secret) => [...secret].map((_, at) => secret.slice(at, at + TELLING_CHARS)));
  const leaked = parts.filter((part) => part.trim().length === TELLING_CHARS && text.includes(part));
  expect(leaked.slice(0, 1).map((part) => text.slice(Math.max(0, text.indexOf(part) - 80)).slice(0, 160))).toEqual([]);
}

const everythingFrom = (session: Session) =>
  [session.output(), session.output('stderr'), session.adapterStderr, ...stringsIn(session.log)].join('\n');

/** Asks for all that a client can see at a stop. */
async function lookAround(session: Session, stop: Stop) {
  for (const { evaluateName } of await session.descendants(await stop.scopes())) {
    if (evaluateName) await session.send('evaluate', { expression: evaluateName, context: 'clipboard' });
  }
  await session.request('threads');
  await session.send('exceptionInfo', { threadId: stop.threadId });
  await session.send('source', { source: stop.frames[0].source, sourceReference: 0 });
}

async function failingProvider(message: string) {
  const server = createServer((_, response) => response.writeHead(401).end(JSON.stringify({ error: { message } })));
  return `${await listen(server)}/v1`;
}

test.for(fc.sample(plantings, { seed: 83, numRuns: 3 }))(
  'no part of a secret leaves a session (%#)',
  async (planted) => {
    const { word, awkward, multiline, added, cut } = planted;
    const model = await ModelServer.start({ fields: { reply: `${word} ${awkward}` } });
    const refusing = await failingProvider(`Bad key ${word}: ${JSON.stringify(awkward)}`);
    const program = lines(
      FENCE,
      'import json, os, sys, time, traceback, pydantic',
      `os.environ['LATE_KEY'] = '${[...added].reverse().join('')}'[::-1]`,
      "all_of = [os.environ[name] for name in ('A_KEY', 'B_KEY', 'C_KEY', 'LATE_KEY')]",
      `keyed = {each: [each.encode(), {(1, each): type('${word}', (), {})()}] for each in all_of}`,
      `long = [form for each in all_of for at in (1024 - ${cut}, 1024 + 70, 1024 + 90) for text in ['-' * at + each * 3] for form in (text, text.encode())]`,
      `literal = """${multiline}"""`,
      'def spill():',
      '    data = f\'{all_of} {json.dumps(all_of)} {all_of!a} {[json.dumps(all_of)]} {" ".join(all_of)}\'.encode()',
      `    for at in range(0, len(data), ${cut}):`,
      `        os.write(1, data[at:at + ${cut}]); os.write(2, data[at:at + ${cut}]); os.sched_yield() if os.name == 'posix' else 0`,
      '    for each in all_of:',
      "        try: pydantic.TypeAdapter(int).validate_python(each + '-' * 40 + each)",
      '        except ValueError: traceback.print_exc()',
      `    os.environ['OPENAI_BASE_URL'] = '${refusing}'`,
      FENCE,
      `@${word}():`,
      `  = \`${' '.repeat(190 - cut)}int('${word}')\``,
      '>> Repeat <`all_of`> as [reply].',
      '> show: <reply>',
      '[done: None] = `spill()`',
      cut % 2 ? `[failed] = \`${word}()\`` : '>> Again [more].',
    );
    const session = await debug(
      { 'main.kedi': program, '.env': `C_KEY="${multiline}"`, 'broken.kedi': `[${word}${word} = ${word}` },
      {
        inheritedEnv: { A_KEY: word },
        env: { ...model.env, B_KEY: awkward, KEDI_PARALLEL: '0' },
        model: 'openai:test',
        filters: ['exceptions', 'model_input', 'model_result'],
      },
    );
    const reasons = [];
    for (let stop; (stop = await session.stoppedOrEnded());) {
      reasons.push(stop.reason);
      await lookAround(session, stop);
      for (const expression of [word, `keyed[${JSON.stringify(awkward)}]`])
        await session.send('evaluate', { expression });
      await session.setBreakpoints([1], 'broken.kedi');
      await stop.resume();
    }
    await session.close();
    expect(reasons.at(-1)).toBe('exception');
    expect(model.requests[0].text).toContain(word);
    expect(session.output('stderr')).toContain("input_value='[REDACTED]...[REDACTED]'");
    expect(session.output('stderr')).toContain(cut % 2 ? 'ValueError: invalid literal' : 'Bad key [REDACTED]');
    expectNoPartOf([word, awkward, multiline, added], everythingFrom(session));
  },
);

test('names hide values at any depth, and each place has its marker', async () => {
  const program = lines(
    '[password] = plain',
    "[data: dict] = `{'usage': {'input_tokens': 3, 'secret': [1]}, b'api_key': 1, 73519: 'pin 73519'}`",
    '> show: 73519 4096',
  );
  const env = { PIN_SECRET: '73519', MAX_TOKENS: '4096' };
  const { session, stop } = await debugToStop(program, { breakpoints: [3], env });
  expect(await stop.watch('password')).toBe('<redacted>');
  expect(await stop.expand('data["usage"]')).toEqual({ input_tokens: '3', secret: '<redacted>' });
  expect(await stop.expand('data')).toMatchObject({ "b'api_key'": '<redacted>', '<redacted>': "'pin <redacted>'" });
  const { content } = await session.request('source', { source: stop.frames[0].source, sourceReference: 0 });
  expect(content).toBe(program.replaceAll('73519', '*****'));
  expect((await stop.finish()).stdout).toBe('[REDACTED] 4096\n');
});

test('settings and a long secret leave other output alone, and credentials of any origin do not show', async () => {
  const env = { SORT_KEY: 'name', TOKEN_TTL: '60', SSO_TOKEN: 'e7Kq'.repeat(2300), API_KEYS: 'Zu11aa7Kq2,Zu22bb8Jp3' };
  const program = lines(
    FENCE,
    'import os',
    'print("name,60", os.environ["SSO_TOKEN"], os.environ["API_KEYS"].split(",")[1], "ghp_" + "a1B" * 12)',
    'for line in ["-----BEGIN " + "PRIVATE KEY-----", "MIIE" * 16, "abc=", "-----END PRIVATE KEY-----"]: print(line, flush=True)',
    FENCE,
  );
  expect((await run(program, { env })).stdout).toBe(
    lines(
      'name,60 [REDACTED] [REDACTED] [REDACTED]',
      '-----BEGIN PRIVATE KEY-----',
      '[REDACTED]',
      '[REDACTED]',
      '-----END PRIVATE KEY-----',
    ),
  );
});

test('a weak name hides only what could be a credential, in variables, watches, conditions and logpoints', async () => {
  const program = lines(
    '[n_tokens: int] = `4096`',
    '[key] = city',
    '[token] = Zu41xq7Lm02Rr9',
    '[tokens: Any] = `["fox", token] + ["red"] * 300 + [token]`',
    '[headers: Any] = `{"Accept": "text/plain", "X-Trace": "4bf92f3577b34da6", "Authorization": "abc"}`',
    '> show: end',
  );
  const logMessage = '{key} {token} {tokens[0]} {tokens[1]} {len(tokens)} {headers} {tokens}';
  const breakpoints = [
    { line: 6, logMessage },
    { line: 6, condition: 'key == "city" and n_tokens > 9 and tokens[0] == "fox"' },
  ];
  const { session, stop } = await debugToStop(program, { breakpoints });
  expect(session.output('console')).toContain(
    "city <redacted> fox <redacted> 303 {'Accept': 'text/plain', 'X-Trace': '4bf92f3577b34da6', 'Authorization': <redacted>} ['fox', <redacted>, 'red'",
  );
  expect(session.output('console')).not.toContain('cannot be evaluated');
  expect(await stop.locals()).toMatchObject({ n_tokens: '4096', key: "'city'", token: '<redacted>' });
  expect([await stop.watch('tokens[301]'), await stop.watch('tokens[302]')]).toEqual(["'red'", '<redacted>']);
  expect(await stop.watch('"fox" in tokens')).toBe('<redacted>');
  expect(JSON.stringify(session.log)).not.toContain('Zu41');
});

test('one hidden capture hides only itself, in the answer and in the HTTP exchange', async () => {
  const model = await ModelServer.start({ fields: { city: 'Oslo', token_estimate: 12, password: 'open sesame' } });
  const program = lines('>> In [city], [token_estimate: int] and [password].', '> show: <city>');
  const session = await debug(program, { env: model.env, model: 'openai:test', filters: ['model_result'] });
  const stop = await session.stopped();
  expect(await stop.watch('$call1.answer')).toBe('\'{"city":"Oslo","token_estimate":12,"password":"<redacted>"}\'');
  expect(await stop.watch('attempts[0].answer')).toContain('Oslo');
  await lookAround(session, stop);
  expect(everythingFrom(session)).not.toContain('sesame');
});

test.for([
  ['run', '> show: SECRET\n> show: <SECRET>\n'],
  ['run', `[x = ${'-'.repeat(70)}SECRET SECRET SECRET\n`],
  ['debug', '[x] = SECRET\n> show: <x>\n'],
])('the command %s masks too', async ([command, program]) => {
  const [secret] = fc.sample(WORD, { seed: 85, numRuns: 1 });
  const files = { 'main.kedi': program.replaceAll('SECRET', secret), '.env': `A_KEY=${secret}` };
  const { stdout, stderr } = await commandLine(files, [command, 'main.kedi'], { input: 'next\nprint x\ncontinue\n' });
  expect(stdout + stderr).toMatch(/\*{6}/);
  expectNoPartOf([secret], stdout + stderr);
});

test('a secret that Python sets is masked before the next line can print it', async () => {
  const program = lines(
    FENCE,
    'import atexit, os, threading',
    'def leak(n):',
    '    os.environ["X_API_KEY"] = f"made-{n}-up"',
    '    print(os.environ["X_API_KEY"])',
    'for n in range(50): leak(n)',
    'thread = threading.Thread(target=leak, args=[50]); thread.start(); thread.join()',
    'atexit.register(leak, 51)',
    'print("https://example.com:8443?email=ann@example.com")',
    FENCE,
  );
  const masked = '[REDACTED]\n';
  expect(await run(program)).toMatchObject({
    exitCode: 0,
    stdout: `${masked.repeat(51)}https://example.com:8443?email=ann@example.com\n${masked}`,
  });
});

test('a random key is hidden beside its name in a pair, in JSON and in a printed dict', async () => {
  const program = lines(
    "[pair: Any] = `('x-api-key', 'Zu41xq' + '7Lm02Rr9')`",
    "[columns: Any] = `('password', 'email')`",
    '[body] = `__import__("json").dumps(dict([pair]))`',
    '`print(dict([pair]), ": ".join(pair), {"api_key": "see the wiki"})`',
  );
  const { stop } = await debugToStop(program, { breakpoints: [4] });
  expect(Object.values(await stop.expand('pair'))).toEqual(["'x-api-key'", '<redacted>']);
  expect(Object.values(await stop.expand('columns'))).toEqual(["'password'", "'email'"]);
  expect(await stop.watch('body')).toBe('\'{"x-api-key": "<redacted>"}\'');
  expect((await stop.finish()).stdout).toBe(
    "{'x-api-key': '[REDACTED]'} x-api-key: [REDACTED] {'api_key': 'see the wiki'}\n",
  );
});

test('a name that is a secret is masked in a data breakpoint and in the list of modules', async () => {
  const program = lines('@swordfish(n: int) -> int:', '    = `n`', '> show: <swordfish(`1`)>');
  const env = { SHOP_PASSWORD: 'swordfish', DB_PASSWORD: 'main' };
  const { session } = await debugToStop(program, { breakpoints: [2], env });
  const info = await session.request('dataBreakpointInfo', { name: 'n' });
  expect(info.description).toBe('n in <redacted>');
  expect((await session.request('modules', {})).modules).toMatchObject([{ name: '<redacted>' }]);
});
