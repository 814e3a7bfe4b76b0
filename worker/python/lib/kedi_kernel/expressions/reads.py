"""What an expression has read. The rules of what is secret are the worker's, which judges these notes afterwards.

A text counts when something looks into it. One that is only passed along is masked, as any value is, when it is shown.
A value counts when it is taken from under a name that may hide it, since the result need not keep that name.
"""

from __future__ import annotations

import re
from itertools import count

from ..labels import label_of
from ..storage import class_attribute
from .budget import spend, spend_chars

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    #: The names that lead to a value, after a first word: `pair`, `class`, or the sensitivity of what holds them.
    Route = tuple[str, ...]

POSITION = "0"
#: The worker judges a name by less of its end than this, and a value by less of its start.
JUDGED_CHARS = 1024
#: How far from a slice of a long text a secret may start or end.
MARGIN_CHARS = 1 << 14
#: Work on a text up to this long is within the steps of its operation.
_SHORT_CHARS = 64


class Reads:
    #: Finds something in every name that may be sensitive.
    find_stem: Callable[[str], object]
    #: Whether some secret could be the text of a number.
    of_numbers = False


texts: set[str] = set()
#: The texts that were found at the end of each route. Any other value is a 0.
found: dict[Route, set[str | int]] = {}
#: By id, each object that was reached by a name that may be sensitive, and the routes to it.
marks: dict[int, tuple[object, set[Route]]] = {}
#: Names that were found to have no stem.
ordinary: set[str] = set()


def begin(stem: str, of_numbers: bool) -> None:
    Reads.find_stem, Reads.of_numbers = re.compile(stem).search, of_numbers


def forget() -> None:
    for notes in (texts, found, marks, ordinary):
        notes.clear()


def use_text(text: str) -> None:
    """For an exact `str`."""
    if len(text) > _SHORT_CHARS:
        spend(len(text) >> 3)
    texts.add(text)


def use_part(text: Any, base: Any, positions: range) -> None:
    """For some positions of a `str` or `bytes`, so that a slice of a long one costs only by its own size."""
    ends = (positions[0], positions[-1]) if positions else (0,)
    part = base.__getitem__(text, slice(max(0, min(ends) - MARGIN_CHARS), max(ends) + MARGIN_CHARS))
    use_text(str.__str__(part) if base is str else part.decode(errors="replace"))


def use_number(number: Any, base: Any) -> None:
    if Reads.of_numbers and (base is not int or int.bit_length(number) < JUDGED_CHARS):
        texts.add(base.__repr__(number))


def take(container: object, key: object, value: Any) -> Any:
    """Notes that `value` is taken from a container by a key, a field's name or a position, and gives it back."""
    name = key if type(key) is str else name_of_key(key)
    if marks and id(container) in marks:
        for route in list(marks[id(container)][1]):
            reach((*route, name), value)
    elif name not in ordinary and may_be_sensitive(name):
        reach(("none", name), value)
    return value


def take_instance(class_name: str, value: object) -> None:
    """For a value that is being used, whose class may be named for a secret."""
    if issubclass(type(value), (str, bytes, bytearray)):
        reach(("class", class_name, "value"), value)
    else:
        marks.setdefault(id(value), (value, set()))[1].add(("class", class_name))


def take_members(container: Any, members: Iterable[object], positions: Iterable[int] | None = None) -> None:
    """The same for members of a sequence or set. They stand at its first positions, unless others are given."""
    kind = type(container)
    fields = None if kind is list or kind is tuple else _fields_of(container)
    label = _label_of_pair(container)
    if fields or label or (marks and id(container) in marks):
        for at, member in zip(count() if positions is None else positions, members):  # noqa: B905
            take(container, fields[at] if fields else POSITION, member)
            if label and at == 1:
                reach(("pair", label), member)


def take_if_marked(mapping: Any) -> None:
    """For a dict whose entries move into another under their own keys, and so lose only the names above them."""
    if id(mapping) in marks:
        for key, value in list(dict.items(mapping)):
            take(mapping, key, value)


def stand_for(outer: object, inner: Any) -> Any:
    """Notes that `inner` holds the entries of `outer`, as its `__dict__` does, and gives it back."""
    for route in list(routes_to(outer)):
        reach(route, inner)
    return inner


def reach(route: Route, value: Any) -> None:
    spend(len(route))
    kind = type(value)
    if value is None or kind is bool:
        return
    sample: str | int = 0
    if issubclass(kind, str):
        sample = str.__getitem__(value, slice(JUDGED_CHARS))
    elif issubclass(kind, (bytes, bytearray)):
        start = (bytes if issubclass(kind, bytes) else bytearray).__getitem__(value, slice(JUDGED_CHARS))
        sample = start.decode() if start.isascii() else start.hex()
    elif kind is not int and kind is not float:
        marks.setdefault(id(value), (value, set()))[1].add(route)
    found.setdefault(route, set()).add(sample)


def routes_to(value: object) -> set[Route]:
    return marks[id(value)][1] if id(value) in marks else set()


def is_reached_only_by(key: object, value: object) -> bool:
    return type(key) is str and routes_to(value) == {("none", key)}


def may_be_sensitive(name: str) -> bool:
    end = name[-JUDGED_CHARS:]
    spend_chars(len(end))
    if Reads.find_stem(end.lower()):
        return True
    ordinary.add(name)
    return False


def name_of_key(key: Any) -> str:
    kind = type(key)
    if kind is int or kind is float or kind is bool or key is None:
        return POSITION
    if issubclass(kind, bytes):
        return bytes.decode(key, errors="replace")
    if kind is tuple:
        return ", ".join(name_of_key(part) for part in key if type(part) is not tuple)
    return label_of(key) or (str.__str__(key) if issubclass(kind, str) else "?")


def _fields_of(container: Any) -> tuple[object, ...] | None:
    if not issubclass(type(container), tuple):
        return None
    fields = class_attribute(type(container), "_fields")
    return fields if type(fields) is tuple and len(fields) == tuple.__len__(container) else None


def _label_of_pair(container: Any) -> str | None:
    """In a pair, such as one of `headers.items()`, the first may name the second."""
    kind = type(container)
    base: Any = tuple if issubclass(kind, tuple) else list if issubclass(kind, list) else None
    if base is None or base.__len__(container) != 2:
        return None
    first = base.__getitem__(container, 0)
    label = first if type(first) is str else name_of_key(first)
    return label[-JUDGED_CHARS:] if label not in ordinary and may_be_sensitive(label) else None
