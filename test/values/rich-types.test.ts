import { expect, test } from 'vitest';
import { stopWithValues } from '../support';

/** `trap` gives a subclass whose every hook, and whose metaclass's, reports itself once the program is armed. */
const PRELUDE = `
import collections as c, dataclasses, datetime as dt, decimal, enum, pathlib, pydantic, types, uuid
armed = []
HOOKS = """__getattribute__ __repr__ __str__ __format__ __iter__ __len__ __getitem__ __contains__ __eq__ __hash__ __bool__
    __fspath__ items keys values get isoformat utcoffset model_dump _asdict""".split()
def hooks(base, names):
    def hook(name):
        def run(*given, **named):
            if armed: print("user code ran:", name)
            return getattr(base, name)(*given, **named)
        return run
    return {name: hook(name) for name in names if any(vars(each).get(name) for each in base.__mro__)}
def trap(base):
    meta = type("Meta", (type(base),), hooks(type(base), ["__getattribute__", "__eq__", "__hash__"]))
    return meta(base.__name__, (base,), {"__module__": "traps", **hooks(base, HOOKS)})
class Person(pydantic.BaseModel, extra="allow"):
    name: str
@dataclasses.dataclass
class Box:
    size: int
@dataclasses.dataclass(slots=True)
class Slim:
    size: int
class Guarded(Slim):
    size = property(lambda self: print("user code ran"), lambda self, size: Slim.size.__set__(self, size))
class Color(enum.Enum):
    RED = 1
    def __getattribute__(self, name):
        if armed: print("user code ran")
        return object.__getattribute__(self, name)
class Twin:
    __hash__ = lambda self: armed and print("user code ran") or hash("far")
    __eq__ = lambda self, other: armed and print("user code ran") or False
Point = c.namedtuple("Point", "x y")
moved = trap(c.OrderedDict)(a=1, b=2)
moved.move_to_end("a")
`;

const TEXTS = {
  'trap(dt.date)(2024, 2, 29)': '2024-02-29',
  'trap(dt.datetime)(2024, 2, 29, 8, 30, tzinfo=dt.UTC)': '2024-02-29 08:30:00+00:00',
  'dt.datetime(2024, 2, 29, tzinfo=trap(dt.tzinfo)())': '2024-02-29 00:00:00 <opaque tzinfo ...>',
  'trap(dt.time)(8, 30)': '08:30:00',
  'trap(dt.timedelta)(hours=25)': '1 day, 1:00:00',
  'trap(decimal.Decimal)("1.10")': '1.10',
  'trap(pathlib.PurePosixPath)("/a", "b c.txt")': '/a/b c.txt',
  'pathlib.PureWindowsPath("C:/a/b")': 'C:\\a\\b',
  'trap(uuid.UUID)(int=1)': '00000000-0000-0000-0000-000000000001',
  'trap(c.UserString)("word")': "'word'",
  'Color.RED': 'Color.RED',
  'trap(dict)': "<class 'traps.dict'>",
  'pydantic.SecretStr("s")': '<opaque SecretStr ...>',
};

const CHILDREN = {
  'trap(Person)(name="Ada", password="p")': { name: "'Ada'", password: '<redacted>' },
  'trap(Box)(3)': { size: '3' },
  'trap(Slim)(3)': { size: '3' },
  'Guarded(3)': { size: '3' },
  'trap(Point)(1, 2)': { x: '1', y: '2' },
  'Color(1)': { name: "'RED'", value: '1' },
  'trap(set)([5])': { 0: '5' },
  'trap(frozenset)([5])': { 0: '5' },
  'trap(c.deque)("ab")': { 0: "'a'", 1: "'b'" },
  'trap(c.defaultdict)(list, a=1)': { a: '1' },
  'trap(c.Counter)("aab")': { a: '2', b: '1' },
  'trap(c.ChainMap)({"a": 1}, {"a": 2, "b": 3})': { a: '1', b: '3' },
  'trap(c.UserDict)(a=1)': { a: '1' },
  'trap(c.UserList)([7])': { 0: '7' },
  'trap(types.SimpleNamespace)(a=1)': { a: '1' },
  'types.MappingProxyType(moved)': { b: '2', a: '1' },
  'c.OrderedDict({Twin(): 1})': { '<opaque Twin ...>': '1' },
};

test('standard types show their data, and no hook of a subclass, key, zone or metaclass runs', async () => {
  const cases = [...Object.keys(TEXTS), ...Object.keys(CHILDREN)];
  const { session, stop } = await stopWithValues(
    {
      found: `[${cases.join(', ')}]`,
      point: 'Point(1, 2)',
      crowd: '{Twin(): 0} | dict.fromkeys(range(200)) | {"far": "reached"}',
      arming: 'armed.append(True)',
    },
    PRELUDE.trim().split('\n'),
  );
  const path = (python: string) => `found[${cases.indexOf(python)}]`;
  for (const [python, text] of Object.entries(TEXTS)) expect(await stop.watch(path(python)), python).toBe(text);
  for (const [python, children] of Object.entries(CHILDREN))
    expect(Object.entries(await stop.expand(path(python))), python).toEqual(Object.entries(children));
  expect([await stop.watch('point.y'), await stop.watch('point[1]')]).toEqual(['2', '2']);
  expect(await stop.watch('crowd["far"]')).toBe("'reached'");
  await stop.finish();
  expect(session.output()).toBe('end\n');
});
