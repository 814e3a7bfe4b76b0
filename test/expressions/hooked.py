"""Puts objects whose every hook records being called into each expression, and reports the calls.

Each hook is also tried alone, since the guard that refuses one would hide a gap behind it. Those get a tenth of
the expressions, unless EVERY_HOOK is set.
"""

import collections
import dataclasses
import datetime
import decimal
import enum
import gc
import os
import pathlib
import random
import types
import uuid

import pydantic
from harness import expressions, guarded, report

HOOKS = [
    f"__{name}__"
    for name in [
        "getattribute",
        "getattr",
        "class",
        "repr",
        "str",
        "format",
        "bytes",
        "bool",
        "len",
        "iter",
        "next",
        "reversed",
        "contains",
        "getitem",
        "missing",
        "hash",
        "eq",
        "ne",
        "lt",
        "gt",
        "le",
        "ge",
        "add",
        "radd",
        "sub",
        "rsub",
        "mul",
        "rmul",
        "mod",
        "rmod",
        "truediv",
        "rtruediv",
        "pow",
        "rpow",
        "or",
        "ror",
        "and",
        "rand",
        "neg",
        "abs",
        "round",
        "floor",
        "index",
        "int",
        "float",
        "call",
        "fspath",
        "dir",
        "new",
        "init",
        "repr_args",
        "instancecheck",
        "subclasscheck",
    ]
] + [
    "keys",
    "items",
    "values",
    "get",
    "copy",
    "replace",
    "utcoffset",
    "timetuple",
    "isoformat",
    "as_integer_ratio",
    "_missing_",
    "size",
]

calls = []
armed = False


def hook(name, base):
    inherited = next((vars(each)[name] for each in base.__mro__ if name in vars(each)), None)

    def run(*given, **named):
        if armed:
            calls.append(name)
        if name == "__class__":
            return type(given[0])
        if name == "size":
            return 3
        if inherited is None:
            raise AttributeError(name) if name == "__getattr__" else TypeError(name)
        return getattr(base, name)(*given, **named) if name != "_missing_" else None

    if name == "size":
        return property(run, lambda *_: None)
    return property(run) if name == "__class__" else classmethod(run) if name == "_missing_" else run


def derive(base, names, body=(), metaclass=None):
    own = {name: hook(name, base) for name in names} | dict(body)
    if "__eq__" in own and "__hash__" not in own and base.__hash__:
        own["__hash__"] = base.__hash__
    options = {"metaclass": metaclass} if metaclass else {}
    return types.new_class("Trap", (base,), options, lambda space: [space.__setitem__(*item) for item in own.items()])


@dataclasses.dataclass(order=True, unsafe_hash=True)
class Box:
    size: object


class Model(pydantic.BaseModel):
    name: object


Point = collections.namedtuple("Point", "size y")
BASES = [
    (object, ()),
    (int, (1,)),
    (float, (1.5,)),
    (str, ("a",)),
    (bytes, (b"a",)),
    (list, ([1, 2],)),
    (tuple, ((1, 2),)),
    (dict, ({"a": 1},)),
    (set, ({1},)),
    (Point, (1, 2)),
    (Box, (1,)),
    (collections.deque, ([1],)),
    (collections.OrderedDict, ({"a": 1},)),
    (collections.defaultdict, (list,)),
    (collections.Counter, ("a",)),
    (collections.UserDict, ({"a": 1},)),
    (datetime.datetime, (2024, 1, 1)),
    (datetime.timedelta, (1,)),
    (decimal.Decimal, (1,)),
    (pathlib.PurePosixPath, ("a",)),
    (uuid.UUID, ("0" * 32,)),
    (ValueError, ("a",)),
]


def traps(names):
    """Instances that have these hooks, or whose class, zone or part has them."""
    makers = [lambda base=base, given=given: derive(base, names)(*given) for base, given in BASES]
    makers += [
        lambda: derive(Model, names)(name=1),
        lambda: derive(enum.Enum, names, {"A": 1}).A,
        lambda: derive(enum.Flag, names, {"A": 1}).A,
        lambda: derive(enum.Enum, names, {"A": 1}),
        lambda: derive(object, (), metaclass=derive(type, names)),
        lambda: derive(Box, (), metaclass=derive(type, names))(1),
        lambda: datetime.datetime(2024, 1, 1, tzinfo=derive(datetime.tzinfo, names)()),
    ]
    for make in makers:
        try:
            yield make()
        except (TypeError, AttributeError, RuntimeError):  # Python itself allows no such class.
            continue


def holders(trap):
    yield from ([trap], {"a": trap}, Box(trap), Model(name=trap), ValueError(trap), types.SimpleNamespace(a=trap))
    yield from (collections.UserList([trap]), collections.Counter({"a": trap}), {"a": trap}.items())
    yield from ({trap: 1}, {trap}, collections.OrderedDict({trap: 1}), enum.Enum("Held", {"A": trap}).A)


class Twin:
    """Collides with the keys that the expressions look up."""

    def __init__(self, key):
        self.hash = hash(key)

    def __hash__(self):
        return self.hash

    def __eq__(self, other):
        return calls.append("__eq__") if armed else False


class Garbage:
    def __init__(self):
        self.cycle = self

    def __del__(self):
        if armed:
            calls.append("__del__")


def stream():
    while True:
        calls.append("__next__")
        yield 1


singles = [each for name in HOOKS for each in traps([name])]
subjects = [*traps([name for name in HOOKS if name not in ("__class__", "__new__", "__getattr__")])]
for name in ("__eq__", "__hash__", "__repr__", "__str__", "__lt__", "__add__", "__getattribute__"):
    subjects += holders(derive(object, [name])())
twins = {Twin("a"): 1, Twin(1): 1, Twin(0): 1}
subjects += [twins, set(twins), twins | dict.fromkeys(range(2, 9000)), stream(), lambda *_: calls.append("function")]
changeable = [[2, 1], {"b": 1}, {2}, collections.defaultdict(list), collections.deque([1]), bytearray(b"a"), iter([1])]
subjects += changeable

before, faults, outcomes = repr(changeable), [], collections.Counter()
gc.collect()
choose = random.Random(17).sample
share = len(expressions) // (1 if os.environ.get("EVERY_HOOK") else 10)
trials = [(each, choose(expressions, share)) for each in singles] + [(each, expressions) for each in subjects]
for subject, sources in trials:
    for source in sources:
        armed = True
        kind, _ = guarded(source, {"x": subject})
        armed = False
        outcomes[kind] += 1
        if calls:
            faults.append(f"{source} ran {calls[0]} of {type.__repr__(type(subject).__mro__[1])}")
            calls.clear()

Garbage()
armed = True
kept = guarded("len([[n] for n in range(100_000)])", {})
armed = False
is_changed = repr(changeable) != before or list(changeable[-1]) != [1]
report({"faults": faults[:60] + calls, "outcomes": outcomes, "changed": is_changed, "allocating": kept})
