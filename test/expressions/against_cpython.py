"""Evaluates each expression behind the guards and without them, and reports where the two differ."""

import collections
import dataclasses
import datetime
import enum
import json
import math
import re
import statistics
import types
import typing
import uuid
import warnings
from decimal import Decimal
from pathlib import PurePosixPath

import pydantic
from harness import expressions, guarded, report


class Person(pydantic.BaseModel, extra="allow"):
    name: str
    age: int = 3


@dataclasses.dataclass(order=True, frozen=True)
class Box:
    size: int


class Color(enum.Enum):
    RED = 1
    BLUE = 2


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Tag(enum.StrEnum):
    A = "a"
    title = "t"


class Right(enum.Flag):
    READ = 1
    WRITE = 2


class Plain:
    shared = 4

    def __init__(self):
        self.own = 1


class Rows(list):
    def never_called(self):
        raise AssertionError


NAMES = {
    **{each.__name__: each for each in (collections, datetime, json, math, re, statistics, typing, uuid)},
    **{each.__name__: each for each in (Person, Box, Color, Level, Tag, Right, Plain, Decimal, PurePosixPath)},
    "rows": [{"id": at, "city": f"Oslo {at}", "amount": at * 1.5} for at in range(5)],
    "numbers": [3, 1, 2, 2],
    "many": list(range(300)),
    "index": {at: str(at) for at in range(5000)},
    "text": "Please Refund me, 12 items",
    "person": Person(name="Ada", pet="cat"),
    "box": Box(3),
    "plain": Plain(),
    "point": collections.namedtuple("Point", "x y")(1, 2),
    "day": datetime.date(2024, 2, 29),
    "moment": datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC),
    "path": PurePosixPath("/a/b.txt"),
    "price": Decimal("1.10"),
    "ordered": collections.OrderedDict(a=1, b=2),
    "groups": collections.defaultdict(list, a=[1]),
    "counts": collections.Counter("aab"),
    "queue": collections.deque([1, 2, 3]),
    "serial": uuid.UUID(int=1),
    "error": ValueError("bad", 2),
    "wrapped": collections.UserDict(a=1),
    "chain": collections.ChainMap({"a": 1}, {"b": 2}),
    "proxy": types.MappingProxyType({"a": 1}),
    "space": types.SimpleNamespace(a=1),
    "derived": Rows([3, 1]),
}


def unguarded(source):
    try:
        value = eval(source, dict(NAMES))
        is_lazy = hasattr(value, "__next__") or isinstance(value, collections.abc.MappingView)
        return "value", list(value) if is_lazy else value
    except Exception as error:
        return "error", type(error).__name__


def written(value):
    """The order within a set is no part of its value."""
    if type(value) in (set, frozenset):
        return f"{type(value).__name__}{sorted(map(written, value))}"
    if type(value) in (list, tuple):
        return f"{type(value).__name__}{list(map(written, value))}"
    return repr(value)


before = repr(NAMES)
counts, differences = collections.Counter(), []
for source in expressions:
    kind, ours = guarded(source, NAMES)
    counts[kind] += 1
    if kind == "budget":
        continue
    with warnings.catch_warnings(action="ignore"):
        expected = unguarded(source)
    if (kind, written(ours.partition(":")[0] if kind == "error" else ours)) != (expected[0], written(expected[1])):
        differences.append({"source": source, "ours": f"{kind} {ours!r}", "python": repr(expected[1])})
report({"counts": counts, "differences": differences, "changed": repr(NAMES) != before})
