"""Tells the worker what it needs to run simple fragments itself. None of the program's code runs here.

The worker relies on it until its next request that could change anything (`worker/python/readings.ts`).
"""

from __future__ import annotations

import builtins
from operator import is_

from . import lanes, signals
from .contracts import Contract, plain_copy
from .fragments import FIRST_BUILT_INS, file_at, run
from .storage import MISSING, are_all, attributes, class_attribute, lineage, namespace
from .wire import FIXED_TYPES, MAX_SAFE_INTEGER, SHORT_TEXT_CHARS, Wire, copies_of, export, held

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

    from .iteration import Iteration

#: Those that `worker/expressions/` knows.
BUILT_INS = ("abs", "bool", "float", "int", "len", "max", "min", "round", "str")
#: Of one object, with those of the objects within it.
MAX_PARTS = 100
MAX_DEPTH = 3
#: Of the texts in one reading, and of the copies in one batch.
MAX_CHARS = 1 << 20
UNKNOWN = ["unknown"]

# This module loads late, when the program may have replaced some.
_STANDARD = [FIRST_BUILT_INS[name] for name in BUILT_INS]
_PLAIN_LOOKUP = vars(object)["__getattribute__"]


def is_undisturbed() -> bool:
    """Whether the program's Python runs only when the worker asks."""
    return not (lanes.has_program_threads() or signals.State.handled)


def read(path: str, values: list[object]) -> list[object]:
    """Whether the file's built-ins are the standard ones, and the contents of each value."""
    names = file_at(path).globals
    are_standard = (
        names.get("__builtins__") is builtins
        and names.keys().isdisjoint(BUILT_INS)
        and all(map(is_, map(vars(builtins).get, BUILT_INS), _STANDARD))
    )
    reader = Reader()
    return [are_standard, [reader.contents_of(value) for value in values]]


def read_variables(path: str, values: list[object]) -> list[object]:
    """The same, and for the history a copy of each that could have changed."""
    return [read(path, values) if is_undisturbed() else None, copies_of(values)]


def read_items(path: str | None, query: list[Any]) -> list[object]:
    """`ItemsQuery` and `ItemsAnswer` in the worker."""
    iteration: Iteration = held(query[0])
    position, count, with_contents, previous = query[1:]
    sequence, was_undisturbed = iteration.sequence, is_undisturbed()
    items = iteration.pull() if sequence is None else list(sequence[position : position + count])
    exported = _exported(items)
    del items[len(exported) :]
    is_last = sequence is not None and position + len(items) >= len(sequence)
    keeps_previous = sequence is not None and any(each is held(previous) for each in sequence[position - 1 : position])
    reading = read(path, items if with_contents else []) if path and was_undisturbed and is_undisturbed() else None
    return [exported, sequence is not None, is_last, keeps_previous, reading]


def _exported(items: list[object]) -> list[object]:
    """As many as have room for their copies, and at least one."""
    exported: list[Any] = []
    chars = 0
    for item in items:
        exported.append(export(item))
        chars += len(str(exported[-1].get("copy", ""))) if type(exported[-1]) is Wire else 0
        if chars > MAX_CHARS:
            break
    return exported


def run_and_read(request: list[Any], *wanted: Any) -> list[object]:
    """An error that the fragment keeps leads to this frame, so it holds none of the program's objects."""
    reply = run(*request)
    return [reply, _read_ahead(reply[0], *wanted) if is_undisturbed() else None]


def _read_ahead(
    exported: Any, path: str, contract: Contract | None, handles: list[int] | None, query: list[Any] | None
) -> list[object]:
    handle: Any = exported["$h"] if type(exported) is Wire else None
    result = held(handle)
    valid = contract and plain_copy(contract.annotation, result)
    objects = list(map(held, handles or ()))
    reading = read(path, [] if handles is None else [*objects, result if valid is None else valid])
    return [export(valid), [reading, copies_of(objects)], query and read_items(path, query)]


class Reader:
    def __init__(self) -> None:
        self.room = 0
        self.chars = 0
        #: By the id of a class: the names that it could answer for in place of an instance. None if it could for any.
        self.taken: dict[int, set[str] | None] = {}

    def contents_of(self, value: object) -> list[Any]:
        self.room = MAX_PARTS
        return self.contents(value, MAX_DEPTH)

    def contents(self, value: Any, depth: int) -> list[Any]:
        """A container has all of its parts or none."""
        kind = type(value)
        if kind is dict:
            # Copied, since another lane may start meanwhile. The worker then discards the answer.
            if len(value) <= self.room and self.takes_keys(keys := list(value)):
                return ["dict", len(keys), self.parts(list(value.values()), depth), keys]
            return ["dict", len(value), [], []]
        if kind is list or kind is tuple:
            return ["sequence", len(value), self.parts(value, depth) if len(value) <= self.room else []]
        if id(kind) in FIXED_TYPES:
            return UNKNOWN
        if id(kind) not in self.taken:
            self.taken[id(kind)] = _names_taken_by(kind)
        if (taken := self.taken[id(kind)]) is None:
            return UNKNOWN
        own = {name: each for name, each in attributes(value).items() if name not in taken and name.isascii()}
        if not 0 < len(own) <= self.room:
            return UNKNOWN
        return ["instance", len(own), self.parts(own.values(), depth), list(own)]

    def parts(self, values: Collection[Any], depth: int) -> list[object]:
        self.room -= len(values)
        parts = []
        for each in values:
            kind = type(each)
            if kind is str:
                parts.append(each if self.takes_text(each) else UNKNOWN)
            elif kind is int:
                parts.append(each if -MAX_SAFE_INTEGER <= each <= MAX_SAFE_INTEGER else UNKNOWN)
            elif kind is float or kind is bool or each is None:
                parts.append(export(each))
            else:
                parts.append(self.contents(each, depth - 1) if depth > 1 else UNKNOWN)
        return parts

    def takes_text(self, text: str) -> bool:
        if len(text) > SHORT_TEXT_CHARS or self.chars > MAX_CHARS:
            return False
        self.chars += len(text)
        # Two halves of a surrogate pair would become one character in the worker.
        return text.isascii() or text.encode(errors="ignore").decode() == text

    def takes_keys(self, keys: list[Any]) -> bool:
        if are_all(str, keys):
            return self.takes_text("".join(keys))
        return are_all(int, keys) and max(map(abs, keys)) <= MAX_SAFE_INTEGER


def _names_taken_by(kind: type) -> set[str] | None:
    if class_attribute(kind, "__getattribute__") is not _PLAIN_LOOKUP or class_attribute(kind, "__dict__") is MISSING:
        return None
    return {
        name
        for base in lineage(kind)
        for name, each in list(namespace(base).items())
        if id(type(each)) not in FIXED_TYPES
    }
