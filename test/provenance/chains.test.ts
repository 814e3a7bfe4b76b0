import { expect, test } from 'vitest';
import { calls, debug, debugToStop, debugWithModel, fenced, lines, MODEL_KEY, procedure, texts } from '../support';
import { history, why } from './support';

const at = (...rows: number[]) => ({ breakpoints: { 'main.kedi': rows } });

test('a chain leads through returns and branches to the inputs, and leaves out the rest', async () => {
  const main = lines(
    ...fenced('RATE = 3'),
    '> import: rates',
    '@price(size: int, unused) -> int:',
    '  > if: `size > 100`:',
    '    = `0`',
    '  = `size * RATE + fee`',
    '[label] = ignored',
    '[size: int] = `int(args.size)`',
    '[text] = none',
    '> if: `size > 9`:',
    '  [text] := large',
    '> else:',
    '  [text] := costs <price(`size`, <label>)>',
    '> show: <text>',
  );
  const files = { 'main.kedi': main, 'rates.kedi': lines('[fee: int] = `1`', '> export: *') };
  const { session } = await debugToStop(files, { ...at(16), args: ['--size', '4'] });
  expect(await why(session, 'text')).toEqual([
    "15: text = 'costs 13'",
    '8: price() returned 13',
    '2: RATE, of the prelude',
    '6: condition = False',
    '15: size of price() = 4',
    '12: condition = False',
    '10: size = 4',
    "10: args.size = '4'",
    '4: fee = 1',
    '1: fee = 1',
  ]);
  const { links } = await session.request('kediWhy', { expression: 'text', count: 2 });
  expect(links[1]).toMatchObject({ kind: 'return', source: { name: 'main.kedi' }, code: '= `size * RATE + fee`' });
  expect(links.map(({ hasMore }) => hasMore)).toEqual([true, true]);
  expect(await why(session, { link: links[1].id, count: 2 })).toEqual([
    '8: price() returned 13',
    '15: size of price() = 4',
  ]);
});

test.each(['0', '8'])('a chain leads through answers, tools and prompts, with KEDI_PARALLEL=%s', async (width) => {
  const { session } = await debugWithModel(
    [
      '[unit] = C',
      ...procedure('weather(city)', 'risk: read_only'),
      '  = 21 <unit> in <city>',
      '[land] = Norway',
      '>> The capital of <land> is [city]',
      '> instructions: Be brief about <land>.',
      '> use: weather',
      '[report] << Weather in <city>?',
      '> if: <report> is mild',
      '  [advice] = walk',
      '  > show: <advice>',
    ],
    [
      { fields: { city: 'Oslo' } },
      { ...calls('weather', { city: 'Oslo' }), expect: ['Weather in'] },
      { text: 'Warm', expect: ['21 C'] },
      { claim: true },
    ],
    { ...at(13), inheritedEnv: { KEDI_PARALLEL: width } },
  );
  await session.stopped();
  const links = await why(session, 'advice');
  expect(links.map((link) => link.replace(/(?<=prompt of call \d: ').*\\n/, ''))).toEqual([
    "12: advice = 'walk'",
    '11: condition = True',
    `11: answer of call 3: '{"response":true}'`,
    "11: prompt of call 3: 'Warm is mild'",
    "10: report = 'Warm'",
    "10: answer of call 2: 'Warm'",
    "10: result of the tool weather: '21 C in Oslo'",
    "5: weather() returned '21 C in Oslo'",
    "10: city of weather() = 'Oslo'",
    "10: prompt of call 2: 'Weather in Oslo?'",
    "8: instructions: 'Be brief about Norway.'",
    "7: city = 'Oslo'",
    `7: answer of call 1: '{"city":"Oslo"}'`,
    "7: prompt of call 1: 'The capital of Norway is [city]'",
    "6: land = 'Norway'",
    "1: unit = 'C'",
  ]);
});

test("a chain leads through a subagent's task and a conversation", async () => {
  const { session } = await debugWithModel(
    [
      '> profile: scout:',
      '  > instructions: Look around.',
      '> profile: lead:',
      '  > subagent: scout',
      '> use: lead',
      '[place] = Oslo',
      '> task [job]: scout:',
      '  >> Survey <place>',
      '> await [found]: job',
      '> history: enabled',
      '[first] << Remember <`found.task_summary`>',
      '[second] << And then?',
      '[both] = <second>',
      '> show: end',
    ],
    texts('fjords', 'noted', 'boats'),
    at(14),
  );
  await session.stopped();
  expect(await why(session, 'both')).toEqual([
    "13: both = 'boats'",
    "12: second = 'boats'",
    "12: answer of call 3: 'boats'",
    "12: prompt of call 3: 'And then?'",
    "11: answer of call 2: 'noted' ?",
    "11: prompt of call 2: 'Remember fjords'",
    expect.stringMatching(/^9: found = TaskResult\(.*'fjords'/),
    expect.stringMatching(/^7: job = Task\(/),
    "7: answer of call 1: 'fjords'",
    "7: prompt of call 1: 'Survey Oslo'",
    "6: place = 'Oslo'",
  ]);
});

test('guesses are marked, and a change in place is found through another name', async () => {
  const { session, stop } = await debugToStop(
    lines(
      '@add(into: Any, item: int):',
      '  `into.append(item)`',
      '[a: int] = `1`',
      '[b: int] = `2`',
      '[items: Any] = `[]`',
      '[size: int] = `len(items) + b`',
      '`add(items, a)`',
      '[either: int] = `a if items else b`',
      '[long: list] = `[0] * 500`',
      '`long[400] = b`',
      '> show: end',
    ),
    at(11),
  );
  expect(await why(session, 'either')).toEqual([
    '8: either = 1',
    '7: items = [1] ?',
    '2: into = [1] ?',
    '7: item of add() = 1',
    '7: into of add() = []',
    '5: items = []',
    '4: b = 2 ?',
    '3: a = 1',
  ]);
  const { variablesReference } = await stop.evaluate('long');
  const { links, note } = await session.request('kediWhy', { variablesReference, name: '400' });
  expect([links.map(({ line }) => line), note]).toEqual([[10, 9, 4], 'This is about long as a whole.']);
  expect(await history(session, 'items')).toEqual(['7: items = [1] ?', '5: items = []']);
});

test('the bodies of a map read what they waited for, and the earliest return counts', async () => {
  const { session } = await debugToStop(
    lines(
      '[total: int] = `0`',
      '@first() -> int:',
      '  > loop [n]: `[1, 2, 3]`:',
      '    `pass`',
      '  > map:',
      '    `total += abs(-2)`',
      '    = `n`',
      '[found: int] = `first()`',
      '> show: end',
    ),
    at(9),
  );
  expect((await why(session, 'total')).filter((link) => link.includes('total'))).toEqual([
    '6: total = 6',
    '6: total = 4',
    '6: total = 2',
    '1: total = 0',
  ]);
  expect(await why(session, 'found')).toEqual(['8: found = 1', '7: first() returned 1', '3: n = 1']);
});

test('history lists every value by page, also from the past and after a change', async () => {
  const { session, stop } = await debugToStop(
    lines(
      '[base: int] = `7`',
      '[total: int] = `0`',
      '> loop [n]: `range(1, 5001)`:',
      '  [double: int] = `n * 2`',
      '  `total += double`',
      '[sum: int] = `total + base`',
      '> show: end',
    ),
    at(7),
  );
  for (const [expression, count] of Object.entries({ total: 5001, double: 5000 })) {
    const values: unknown[] = [];
    for (let before: number | undefined; values.length === 0 || before !== undefined;) {
      const page = await session.request('kediValueHistory', { expression, before, count: 1000 });
      values.push(...page.links.map(({ value }) => value));
      ({ before } = page);
    }
    expect([values.length, new Set(values).size]).toEqual([count, count]);
  }
  expect(await why(session, 'sum')).toContain('1: base = 7');

  await session.request('setExpression', { expression: 'base', value: '8' });
  expect(await why(session, 'base')).toEqual(['7: base, set in the debugger = 8']);
  await (await stop.back()).back();
  expect((await why(session, 'total')).slice(0, 2)).toEqual(['5: total = 24995000', '4: double = 9998']);
  expect((await history(session, 'total'))[0]).toBe('5: total = 25005000');
  await expect(why(session, 'sum')).rejects.toThrow('No variable named sum has had a value so far.');
  await expect(why(session, 'total + 1')).rejects.toThrow('Give a variable');
});

test('no link shows a secret', async () => {
  const { session } = await debugWithModel(
    [
      '[password] = `args.password`',
      '[key] = `__import__("os").environ["OPENAI_API_KEY"]`',
      '>> Given <key>, a new one is [api_token]',
      '[size: int] = `len(password + api_token)`',
      '> show: end',
    ],
    [{ fields: { api_token: 'tr0ub4dor-and-3' } }],
    { ...at(5), args: ['--password', 'correct-horse-9'] },
  );
  await session.stopped();
  const body = await session.request('kediWhy', { expression: 'size' });
  expect(body.links).toHaveLength(7);
  for (const secret of [MODEL_KEY, 'tr0ub4dor', 'correct-horse']) expect(JSON.stringify(body)).not.toContain(secret);
});

test('a Python variable leads to the query that returned its value', async () => {
  const app = lines(
    'import kedi',
    '@kedi.query',
    'def greet(name: str) -> str:',
    '    """kedi',
    '    = Hello <name>',
    '    """',
    'text = greet("Ada")',
    'print(text)',
  );
  const { session } = await debugToStop({ 'app.py': app }, { program: 'app.py', breakpoints: { 'app.py': [8] } });
  expect(await why(session, 'text')).toEqual([
    "8: text = 'Hello Ada' ?",
    "5: greet() returned 'Hello Ada' ?",
    "7: name of greet() = 'Ada'",
  ]);
});

test("an eval's row is an input of its metric, and a global one of the launch", async () => {
  const suite = [
    '@eval: sizes:',
    '  > data: word:',
    '    = `["ab"]`',
    '  > metric: long(word):',
    '    = `len(word) > 1`',
  ];
  const row = await debugToStop(lines(...suite), { ...at(5), eval: true });
  expect(await why(row.session, 'word')).toEqual(["5: word, given to sizes::long = 'ab'"]);
  const given = await debugToStop(lines('> show: <city>'), { ...at(1), globals: { city: 'Lima' } });
  expect(await why(given.session, 'city')).toEqual(["1: city, given at the launch = 'Lima'"]);
});

test('it answers after the run, and hides what names hide in answers and in the results of tools', async () => {
  const tool = fenced('def find() -> dict:', '    return {"user": "ann", "password": "plum" + "-orchard"}');
  const main = lines(...tool, '> use: find', '> approval: allow', '>> It is [login: dict]', '[n: int] = `len(login)`');
  const answer = { text: '{"login": {"user": "ann", "password": "plum-orchard"}}' };
  const { session } = await debugWithModel(main, [calls('find'), answer]);
  await session.event('terminated');
  const chain = (await why(session, 'n')).join('\n');
  expect(chain).toMatch(/n = 2[^]*answer of call 1.*<redacted>[^]*result of the tool find.*<redacted>/);
  expect(await history(session, 'n')).toHaveLength(1);
  expect(chain + JSON.stringify(await session.request('kediModelCalls', { id: 1 }))).not.toContain('plum-orchard');
});

test('it is refused without a history', async () => {
  const session = await debug(lines('[a] = 1', '> show: end'), { ...at(2), history: false });
  const stop = await session.stopped();
  await expect(why(session, 'a')).rejects.toThrow('"history" is false');
  await stop.finish();
  await expect(why(session, 'a')).rejects.toThrow('"history" is false');
});
