"""The children of the containers and records that the debugger knows, read without running any of the program's code.

A subclass is read through its known base, so what shows is the data that it stores. Each read of a container is one
call into C, during which no other thread can change it.
"""

from __future__ import annotations

from collections import OrderedDict, deque
from gc import get_referents
from itertools import islice
from os import fsdecode
from types import MappingProxyType

from .storage import MISSING, are_all, are_plain, attributes, class_attribute, lineage, loaded, named_items, slot
from .wire import type_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

#: Beyond this, a container whose every key must be checked before any is read is left out of copies.
MAX_CHECKED_KEYS = 1000
MAX_WRAPPERS = 8


class Shape:
    """A view of one value's children."""

    size: int
    #: Reading even the first child takes a pass over all of them.
    is_costly = False
    #: How many children a copy takes, where that is fewer than of other containers.
    copied: int | None = None
    #: Only the inspector's thread may read the children, so they are left out of copies.
    is_for_inspector = False

    def entries(self, start: int, count: int) -> list[tuple[Any, Any]]:
        """Each child with its position, key or field name."""
        raise NotImplementedError

    def child(self, key: str | int) -> Any:
        """The child, or `MISSING`."""
        return MISSING


class Members(Shape):
    """Of a set, whose positions serve only for paging."""

    def __init__(self, value: Any, base: Any) -> None:
        self.value, self.base, self.size = value, base, base.__len__(value)

    def entries(self, start: int, count: int) -> list[tuple[Any, Any]]:
        return list(enumerate(islice(self.base.__iter__(self.value), start, start + count), start))


class Items(Members):
    def entries(self, start: int, count: int) -> list[tuple[Any, Any]]:
        if self.base is deque:
            return super().entries(start, count)
        return list(enumerate(self.base.__getitem__(self.value, slice(start, start + count)), start))

    def child(self, key: str | int) -> Any:
        try:
            return self.base.__getitem__(self.value, key) if type(key) is int else MISSING
        except IndexError:
            return MISSING


class Keyed(Shape):
    def __init__(self, value: Any) -> None:
        self.value, self.size = value, dict.__len__(value)

    def entries(self, start: int, count: int) -> list[tuple[Any, Any]]:
        return list(islice(dict.items(self.value), start, start + count))

    def child(self, key: str | int) -> Any:
        if are_plain(dict.keys(self.value)):
            return dict.get(self.value, key, MISSING)
        # A lookup would call `__eq__` of any key with the same hash.
        items = list(dict.items(self.value))
        return next((item for each, item in items if type(each) is type(key) and each == key), MISSING)


class Ordered(Keyed):
    """Following an OrderedDict's own order hashes its keys, so other keys than plain ones come as they were added."""

    def __init__(self, value: Any) -> None:
        super().__init__(value)
        self.is_costly = self.size > MAX_CHECKED_KEYS

    def entries(self, start: int, count: int) -> list[tuple[Any, Any]]:
        if not are_plain(dict.keys(self.value)):
            return super().entries(start, count)
        keys = list(islice(OrderedDict.__iter__(self.value), start, start + count))
        return [(key, dict.get(self.value, key)) for key in keys]


class Fields(Keyed):
    """Of a record, which has no length."""


class TupleFields(Fields):
    def child(self, key: str | int) -> Any:
        return Items(list(self.value.values()), list).child(key) if type(key) is int else super().child(key)


def shape_of(value: Any, wrappers: int = 0) -> Shape | None:
    """None for a scalar, and for an object that is no container and no record of a known kind."""
    kind = type(value)
    if kind is list or kind is tuple:
        return Items(value, kind)
    if kind is dict:
        return Keyed(value)
    if wrappers > MAX_WRAPPERS:
        return None
    if kind is MappingProxyType:
        return _wrapped(get_referents(value)[0], Keyed, wrappers)
    if (read := known_base(kind, _READERS)) is not None:
        shape: Shape | None = read(value, wrappers)
        return shape
    return _dataclass(value)


def known_base(kind: type, table: dict[str, tuple[str, Any]]) -> Any:
    """The entry for the nearest base in a table that maps a class's name to its module and an entry."""
    for base in lineage(kind):
        name = str.__str__(type_name(base))
        if name in table and loaded(table[name][0], name) is base:
            return table[name][1]
    return None


def is_container(kind: type) -> bool:
    """Whether it keeps children elsewhere than in attributes."""
    return kind is MappingProxyType or known_base(kind, _READERS) not in (None, _model)


def size_of(value: Any) -> int | None:
    """What `len` gives for a text or a known container, and None for anything else."""
    if type(value) is str or type(value) is bytes:
        return len(value)
    shape = shape_of(value)
    return None if shape is None or type(shape) is Fields else shape.size


def _wrapped(inner: object, expected: type[Shape], wrappers: int) -> Shape | None:
    shape = shape_of(inner, wrappers + 1)
    return shape if isinstance(shape, expected) else None


def _dataclass(value: object) -> Shape | None:
    declared = class_attribute(type(value), "__dataclass_fields__")
    if type(declared) is not dict:
        return None
    stored = attributes(value)
    fields = {name: stored[name] if name in stored else slot(value, name) for name in named_items(declared)}
    return Fields({name: item for name, item in fields.items() if item is not MISSING})


def _tuple(value: Any, _: int) -> Shape:
    names = class_attribute(type(value), "_fields")
    if type(names) is not tuple or len(names) != tuple.__len__(value) or not are_all(str, names):
        return Items(value, tuple)
    return TupleFields(dict(zip(names, tuple.__iter__(value), strict=True)))


def _chain(value: object, _: int) -> Shape:
    """Merged as Python would, where that is cheap and safe."""
    maps = attributes(value).get("maps")
    if type(maps) is list and are_all(dict, maps) and sum(map(len, maps)) <= MAX_CHECKED_KEYS:
        items = [item for each in reversed(maps) for item in list(each.items())]
        if are_plain([key for key, _ in items]):
            return Keyed(dict(items))
    return Fields({"maps": maps})


def _environment(value: object, _: int) -> Shape | None:
    stored = attributes(value).get("_data")
    items = list(stored.items()) if type(stored) is dict else []
    if all(type(part) is str or type(part) is bytes for item in items for part in item):
        return Keyed({fsdecode(name): fsdecode(text) for name, text in items})
    return None


def _member(value: object, _: int) -> Shape:
    stored = attributes(value)
    return Fields({"name": stored.get("_name_"), "value": stored.get("_value_")})


def _model(value: object, _: int) -> Shape:
    return Fields(attributes(value) | named_items(slot(value, "__pydantic_extra__")))


_READERS: dict[str, tuple[str, Callable[[Any, int], Shape | None]]] = {
    "set": ("builtins", lambda value, _: Members(value, set)),
    "frozenset": ("builtins", lambda value, _: Members(value, frozenset)),
    "tuple": ("builtins", _tuple),
    "list": ("builtins", lambda value, _: Items(value, list)),
    "dict": ("builtins", lambda value, _: Keyed(value)),
    "_Environ": ("os", _environment),
    "deque": ("collections", lambda value, _: Items(value, deque)),
    "OrderedDict": ("collections", lambda value, _: Ordered(value)),
    "ChainMap": ("collections", _chain),
    "UserDict": ("collections", lambda value, depth: _wrapped(attributes(value).get("data"), Keyed, depth)),
    "UserList": ("collections", lambda value, depth: _wrapped(attributes(value).get("data"), Items, depth)),
    "SimpleNamespace": ("types", lambda value, _: Fields(attributes(value))),
    "Enum": ("enum", _member),
    "BaseModel": ("pydantic.main", _model),
}

#: The attributes by which these containers keep or make what they show.
STORES: dict[str, tuple[str, tuple[str, ...]]] = {
    "ChainMap": ("collections", ("maps",)),
    "defaultdict": ("collections", ("default_factory",)),
    "UserDict": ("collections", ("data",)),
    "UserList": ("collections", ("data",)),
    "UserString": ("collections", ("data",)),
    "_Environ": ("os", ("_data", "encodekey", "decodekey", "encodevalue", "decodevalue")),
}
