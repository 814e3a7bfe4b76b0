import { expect, test } from 'vitest';
import { debugToStop, fenced, lines, stopWithValues, valuesOf } from '../support';

const python = (text: string) => text.trim().split('\n');

const CLASSES = python(`
import functools, os
class Order:
    def __init__(self, id):
        self.id, self.tags, self._cache = id, ["new"], None
    @property
    def total(self):
        print("total ran")
        return {"net": 40}
    @functools.cached_property
    def tax(self):
        print("tax ran")
        return 10
    @property
    def api_key(self):
        return "Zu41xq7Lm02"
    @property
    def broken(self):
        raise KeyError("rate")
class Slim:
    __slots__ = ("x", "unset", "__own")
    def __init__(self):
        self.x, self.__own = 1, 2
class Wider(Slim):
    pass
class Rows(list):
    pass
class Settings(dict):
    pass
class Word(str):
    pass
class Count(int):
    pass
class Secret:
    def __init__(self, value):
        self._value = value
class Password(str):
    pass
class Headers:
    def __init__(self):
        self._list = [(b"X-Sign", b"x-sign", b"Zu41xq7Lm02Vb93kd")]
def having(value, **attributes):
    vars(value).update(attributes)
    return value
`);

test('any object shows what it stores, a subclass its items and attributes, and names hide as anywhere', async () => {
  const { session, stop } = await stopWithValues(
    {
      order: 'Order(7)',
      wider: 'having(Wider(), y=3)',
      rows: 'having(Rows(range(150)), source="a.csv")',
      settings: 'having(Settings(a=1), token="Zu41xq7Lm02Vb93kd")',
      scalars: '[Word("a b"), Count(3), bytearray(b"a"), range(3), object()]',
      hidden: '[Secret("Zu41xq7Lm02"), Password("Zu41xq7Lm02")]',
      headers: 'Headers()',
      environment: 'os.environ',
      ring: '(r := Rows(), having(r, me=r))[1]',
    },
    CLASSES,
  );
  expect(await stop.locals()).toMatchObject({
    order: "Order (3 fields) {id=7, tags=['new'], _cache=None}",
    wider: 'Wider (3 fields) {x=1, _Slim__own=2, y=3}',
    rows: 'Rows (150 items) [0, 1, 2, 3, 4, 5, 6, 7, …]',
    settings: "Settings (1 item) {'a': 1}",
    scalars: "list (5 items) ['a b', 3, bytearray(b'a'), range(0, 3), <opaque object ...>]",
    hidden: 'list (2 items) [Secret(_value=<redacted>), <redacted>]',
  });
  expect(await stop.expand('settings')).toEqual({ a: '1', token: '<redacted>' });
  expect(await stop.expand('ring')).toEqual({ me: '<cycle>' });
  expect(await stop.watch('environment["HOME"]')).toMatch(/^'.+'$/);
  expect(await stop.watch('headers._list[0][2]')).toBe('<redacted>');

  const { variablesReference, indexedVariables, namedVariables } = await stop.evaluate('rows');
  const page = async (range: object) =>
    (await session.request('variables', { variablesReference, ...range })).variables;
  expect([indexedVariables, namedVariables]).toEqual([150, 1]);
  expect(await page({ filter: 'named' })).toMatchObject([{ value: "'a.csv'", evaluateName: 'rows.source' }]);
  expect(valuesOf(await page({ filter: 'indexed', start: 149, count: 9 }))).toEqual({ 149: '149' });
  expect(valuesOf(await page({ start: 149, count: 9 }))).toEqual({ 149: '149', source: "'a.csv'" });
  expect(await stop.watch('rows.source')).toBe("'a.csv'");
  for (const part of ['hidden[0]._value[2:]', 'hidden[1][2:]']) expect(await stop.watch(part)).toBe('<redacted>');

  const past = await stop.back();
  expect([await past.watch('order.tags[0]'), await past.watch('settings.token')]).toEqual(["'new'", '<redacted>']);
  expect(await past.watch('hidden[0]._value[2:]')).toBe('<redacted>');
  expect(JSON.stringify(session.log)).not.toContain('xq7Lm02');
  expect(session.output()).toBe('');
});

test('a property is listed unevaluated, runs once when it is opened, and is masked', async () => {
  const { session, stop } = await stopWithValues({ order: 'Order(7)' }, CLASSES);
  const lazy = (await session.children(await stop.evaluate('order'))).filter((row) => row.presentationHint?.lazy);
  expect(valuesOf(lazy)).toEqual(
    Object.fromEntries(['total', 'tax', 'api_key', 'broken'].map((name) => [name, '<property: not evaluated>'])),
  );
  const [total, , key, broken] = lazy;
  const [value] = await session.children(total);
  expect(value).toMatchObject({ name: 'total', value: "dict (1 item) {'net': 40}" });
  expect(valuesOf(await session.children(value))).toEqual({ net: '40' });
  expect(await session.children(total)).toEqual([value]);
  expect(valuesOf(await session.children(key))).toEqual({ api_key: '<redacted>' });
  expect(valuesOf(await session.children(broken))).toEqual({ broken: "<raised KeyError: 'rate'>" });
  expect(await stop.finish()).toMatchObject({ exitCode: 0, stdout: 'total ran\nend\n' });
});

test('with "execute": false no property runs', async () => {
  const program = [...fenced(...CLASSES), '[order: Any] = `Order(7)`', '> show: end'];
  const { session, stop } = await debugToStop(lines(...program), { breakpoints: [program.length], execute: false });
  const rows = await session.children(await stop.evaluate('order'));
  await expect(session.children(rows.find(({ name }) => name === 'total')!)).rejects.toThrow('"execute" is false');
  expect((await stop.finish()).stdout).toBe('end\n');
});

const ERRORS = python(`
import pydantic
armed = []
class Refused(ValueError):
    def __init__(self, status, **fields):
        super().__init__("refused")
        vars(self).update(fields, status=status)
    def __str__(self):
        if armed: print("user code ran")
        return "refused"
class Account(pydantic.BaseModel):
    age: int
    password: int
    city: str
    first: int = 0
    second: int = 0
    @pydantic.field_validator("first", "second")
    def refuse(cls, value):
        raise Refused(1)
def caught(work):
    try:
        work()
    except Exception as error:
        return error
def load():
    try:
        {}["rate"]
    except KeyError:
        raise Refused(404, api_key="Zu41xq7Lm02")
def load_all():
    group = ExceptionGroup("two failed", [caught(load), caught(lambda: Account(age=1, password=2))])
    group.add_note("in batch 3")
    raise group from caught(lambda: open("/no/such.csv"))
`);

test('an exception is a value with its fields, a Pydantic error lists each field, and no __str__ runs', async () => {
  const { session, stop } = await stopWithValues(
    {
      refused: 'caught(load)',
      invalid: 'caught(lambda: Account(age="x", password="Zu41xq7Lm02", first=1, second=2))',
      arming: 'armed.append(True)',
    },
    ERRORS,
  );
  expect(await stop.watch('refused')).toBe("Refused('refused', api_key=<redacted>, status=404)");
  expect(await stop.expand('refused')).toMatchObject({
    __context__: "KeyError('rate')",
    '<traceback>': expect.stringMatching(/^list \(2 items\)/),
  });
  const problems = await session.children(await stop.evaluate('invalid.errors'));
  expect(await Promise.all(problems.map(async (row) => valuesOf(await session.children(row))))).toMatchObject([
    { loc: "'age'", type: "'int_parsing'", input: "dict (1 item) {'age': 'x'}" },
    { loc: "'password'", input: "dict (1 item) {'password': <redacted>}" },
    { loc: "'city'", msg: "'Field required'" },
    { loc: "'first'", type: "'value_error'" },
    { loc: "'second'", type: "'value_error'" },
  ]);
  expect(await stop.finish()).toEqual({ exitCode: 0, stdout: 'end\n', stderr: '' });
  expect(JSON.stringify(session.log)).not.toContain('xq7Lm02');
});

test('exceptionInfo gives the notes, members, causes and their fields, and the error is in a scope', async () => {
  const { session, stop } = await debugToStop(lines(...fenced(...ERRORS), '`load_all()`'), {});
  const { details } = await session.request('exceptionInfo', { threadId: stop.threadId });
  expect(details).toMatchObject({
    evaluateName: 'exception',
    innerException: [
      { typeName: 'Refused', message: 'refused', innerException: [{ typeName: 'KeyError', message: 'rate' }] },
      { typeName: 'ValidationError', evaluateName: 'exception.exceptions[1]' },
      { typeName: 'FileNotFoundError', stackTrace: expect.stringMatching(/main\.kedi:\d+ in <lambda>$/) },
    ],
  });
  const told = details!.stackTrace!.slice(details!.stackTrace!.indexOf('Note:'));
  expect(told.split('\n').filter((line) => !/^ *at /.test(line))).toEqual([
    'Note: in batch 3',
    'Member 1 of 2: Refused: refused',
    '  api_key = <redacted>',
    '  status = 404',
    '  While handling KeyError: rate',
    'Member 2 of 2: ValidationError: Account',
    '  city: Field required',
    'Caused by FileNotFoundError: 2, No such file or directory',
    '  errno = 2',
    "  strerror = 'No such file or directory'",
    "  filename = '/no/such.csv'",
    '',
  ]);
  expect(Object.keys(await stop.scope('Exception'))).toEqual(['exception']);
  expect(await stop.watch('exception.exceptions[0].status + 1')).toBe('405');
});
