import { expect, test } from 'vitest';
import { debugToStop, fenced, lines } from '../support';

const KEY = 'zq81-Wv7x-Lm39-pT52-hh08';

async function stopWith(prelude: string, values: Record<string, string>, env = {}) {
  const statements = [
    ...fenced(...prelude.trim().split('\n')),
    '@summarize(text):',
    '  > show: called',
    '  = <text>',
    ...Object.entries(values).map(([name, python]) => `[${name}: Any] = \`${python}\``),
    '> show: end',
  ];
  return debugToStop(lines(...statements), { breakpoints: [statements.length], env });
}

test('a refusal says what would have run, and nothing has', async () => {
  const prelude = `
import collections, decimal
decimal.getcontext().prec = 4
class Order:
    def __init__(self): self.price = decimal.Decimal(10)
    @property
    def total(self): print("ran")
    def __eq__(self, other): print("ran")
    def __repr__(self): print("ran")
def helper(*_): print("ran")`;
  const { session, stop } = await stopWith(prelude, {
    order: 'Order()',
    rows: '[3, 1, 2]',
    groups: 'collections.defaultdict(list)',
    stream: '(print("ran") for _ in "ab")',
    max: 'helper',
  });
  const refusals = {
    'order.total + 1': 'run the property Order.total',
    'order in rows': 'run Order.__eq__',
    '"{0.total}".format(order)': 'run the property Order.total',
    'f"{[order]}"': 'run Order.__repr__',
    'sorted(rows, key=helper)': 'run helper',
    'max(rows)': 'run helper',
    'summarize("a")': 'call the procedure summarize',
    'print(1)': 'run print',
    'rows.pop()': 'change this list by pop()',
    '(rows := 1)': 'assign to rows',
    '[0 for rows[0] in rows]': 'assign to rows[0]',
    'groups["a" + "b"]': 'add a key to this defaultdict',
    'list(stream)': 'use up this generator',
    '9 ** 9 ** 9': 'take more than 20,000,000 steps',
  };
  for (const [source, effect] of Object.entries(refusals))
    await expect(stop.watch(source), source).rejects.toThrow(`would ${effect}`);
  await expect(stop.watch('rows[1 + 2]')).rejects.toThrow('IndexError: list index out of range');
  await expect(stop.watch('1 + nobody')).rejects.toThrow('nobody');

  expect(await stop.watch('float(order.price / 3)')).toBe('3.333');
  expect(await stop.watch('len(groups) + (n := rows[-1]) * n')).toBe('4');
  expect(await stop.expand('(n * 2 for n in rows)')).toEqual({ 0: '6', 1: '2', 2: '4' });
  await stop.finish();
  expect(session.output()).toBe('end\n');
});

test('whatever looks into a secret or takes a hidden value is redacted, and what lies beside it is not', async () => {
  const prelude = `
import collections, os, pathlib, types
KEY, RANDOM = os.environ["SHOP_API_KEY"], "k3J9xQ2mV8zL5wR7"
Login = collections.namedtuple("Login", "user password")`;
  const { stop } = await stopWith(
    prelude,
    {
      line: '"Bearer " + KEY',
      shaped: '"see postgres://app:" + RANDOM + "@db"',
      raw: 'KEY.encode()',
      place: 'pathlib.PurePosixPath("/keys", KEY)',
      failure: 'ValueError(KEY)',
      book: '"word " * 20_000 + KEY',
      password: '"swordfish"',
      user: '{"name": "Ada", "password": "swordfish"}',
      users: '[user, {"name": "Bo", "password": "trout"}]',
      account: 'types.SimpleNamespace(name="Ada", api_key="swordfish")',
      login: 'Login("Ada", "swordfish")',
      credentials: '{"door": "swordfish"}',
      tokens: '["the", RANDOM, "end"]',
      headers: '{"Accept": "text/plain", "Authorization": "swordfish"}',
      pair: '("x-api-key", RANDOM)',
      pin: 'int(os.environ["DOOR_PASSWORD"])',
    },
    { SHOP_API_KEY: KEY, DOOR_PASSWORD: '83920174' },
  );
  const redacted = String.raw`
    line[7:19]; line[::-1]; line.upper(); [*line]; line < "C"; f"{line:.12}"; int(line); shaped[18:25]; raw[2:9]; raw.hex();
    place.name[1:]; str(place)[7:]; str(failure)[1:]; book[-9:]; re.search(".{9}$", line); pin + 1; str(pin)[:4];
    len(password); [password]; user["pass" + "word"]; user.get("password"); [*user.values()]; str(user)[20:];
    json.dumps(users); "{password}".format(**user); "%(password)s" % user; (lambda name, password: password)(**user);
    [each.password for each in users]; user == {"name": "Ada", "password": "guess"}; getattr(account, "api_key");
    [*vars(account).values()]; login[-1]; [*login]; len(credentials); tokens[-2]; tokens[1:]; sorted(tokens); [tokens];
    {"count": tokens}; tokens + []; [*headers.items()]; pair[-1]; [b for a, b in [pair]]; pair[::-1]`;
  for (const source of redacted.trim().split(/;\s+/)) expect(await stop.watch(source), source).toBe('<redacted>');

  const shown = {
    'user["name"].upper()': "'ADA'",
    'len(users) + len(user) + len(tokens)': '7',
    '"password" in user': 'True',
    '"{name}".format(**user)': "'Ada'",
    'headers["Accept"][:4] + tokens[-1] + login[-2]': "'textendAda'",
    'book[:4]': "'word'",
    'len(book) > 0': 'True',
  };
  for (const [source, result] of Object.entries(shown)) expect(await stop.watch(source), source).toBe(result);
  expect(await stop.expand('max(users, key=lambda each: each["name"])')).toEqual({
    name: "'Bo'",
    password: '<redacted>',
  });
  expect(await stop.expand('tokens or 0')).toEqual({ 0: "'the'", 1: '<redacted>', 2: "'end'" });
  expect(await stop.expand('[line]')).toEqual({ 0: "'Bearer <redacted>'" });
});
