"""Subscripts, `in` and `len`. None of them costs by the size of the container, unless Python's own does."""

from __future__ import annotations

from collections import deque
from operator import contains as holds

from ..storage import MISSING, are_all
from . import reads
from .attributes import attribute, stored_field
from .budget import SMALL_INT, spend
from .checks import EQUAL, HASH, NUMBER, REPR, mapping_behind, require
from .classes import ITEMS, KEYS, SEQUENCES, SETS, TEXTS, profile_of
from .iteration import each, stored_size
from .refusals import Refused, name_of, would
from .shield import shielded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_FEW_KEYS = 32
#: A shielded lookup takes about as long as checking this many keys.
_KEYS_PER_LOOKUP = 128

#: By id, each larger dict or set that was searched: itself, its lookups, and whether its keys are known to be plain.
searched: dict[int, list[Any]] = {}


def item(container: Any, key: Any) -> Any:
    kind = type(container)
    if kind is dict:
        if (value := entry(container, key)) is MISSING:
            raise KeyError(key)
        return value
    if (kind is list or kind is tuple) and type(key) is int and len(container) != 2 and not reads.marks:
        return container[key]
    return _any_item(container, key)


def field(value: Any, name: str) -> Any:
    """An attribute, or the key of a dict, which a watch may write as `.name` too."""
    kind = type(value)
    is_keyed = kind is dict or (
        issubclass(kind, dict) and profile_of(value).find(name) is MISSING and stored_field(value, name) is MISSING
    )
    if is_keyed and (found := entry(value, name)) is not MISSING:
        return found
    return attribute(value, name)


def _any_item(container: Any, key: Any) -> Any:
    profile = profile_of(container)
    if profile.adapter:
        return profile.adapter.item(container, key)
    profile.require(("__getitem__",))
    store = profile.store
    if store is dict:
        value = entry(container, key)
        return _missing(container, key) if value is MISSING else value
    # A watch may write a record's field as a key too.
    if type(key) is str and store in (None, tuple) and (value := stored_field(container, key)) is not MISSING:
        return value
    if issubclass(type(container), type):
        raise would(f"run {name_of(container)}.__class_getitem__")
    if "Match" in profile.bases:
        return reads.take(container, require(key, HASH), require(container, HASH)[require(key, NUMBER)])
    if store in TEXTS or store in SEQUENCES or store is range:
        return _by_position(container, store, require(key, NUMBER))
    raise TypeError(f"'{name_of(container)}' object is not subscriptable")


def _by_position(sequence: Any, store: Any, key: Any) -> Any:
    if store is range:
        return require(sequence, HASH)[key]
    try:
        found = range(store.__len__(sequence))[key]
    except (IndexError, TypeError):
        return sequence[key]  # For the error in Python's words.
    positions = found if type(found) is range else range(found, found + 1)
    if store in TEXTS:
        reads.use_part(sequence, store, positions)
        return sequence[key]
    spend(store.__len__(sequence) >> 6 if store is deque else len(positions))
    value = sequence[key]
    reads.take_members(sequence, value if type(found) is range else (value,), positions)
    return value


def entry(mapping: Any, key: Any, default: Any = MISSING) -> Any:
    """As `dict.get`."""
    if type(key) is str and type(mapping) is dict and len(mapping) <= _FEW_KEYS:
        for stored in mapping:
            if type(stored) is not str:
                break
        else:
            reads.texts.add(key)
            if key in reads.ordinary and not reads.marks:
                return mapping.get(key, default)
    value = _search(dict.get, mapping, dict, require(key, HASH), MISSING)
    return default if value is MISSING else reads.take(mapping, key, value)


def _search(function: Callable[..., Any], table: Any, store: Any, *arguments: object) -> Any:
    """A lookup calls the `__eq__` of any stored key that has the same hash."""
    spend(8)
    size = store.__len__(table)
    notes: list[Any] = [table, 0, None]
    if size > _FEW_KEYS:
        notes = searched.setdefault(id(table), notes)
    notes[1] += 1
    if notes[2] is None and size <= notes[1] * _KEYS_PER_LOOKUP:
        notes[2] = are_all(str, keys := list(store.__iter__(table))) or are_all(int, keys)
    if notes[2]:
        return function(table, *arguments)
    spend(32)
    return shielded(function, table, *arguments)


def _missing(mapping: Any, key: Any) -> Any:
    profile = profile_of(mapping)
    profile.require(("__missing__",))
    if "defaultdict" in profile.bases and profile.find("default_factory").__get__(mapping) is not None:
        raise would(f"add a key to this {name_of(mapping)}; .get() does not")
    if "Counter" in profile.bases:
        return 0
    raise KeyError(key)


def contains(container: Any, member: Any) -> bool:
    if type(container) is str and type(member) is str:
        reads.use_text(container)
        reads.use_text(member)
        return member in container
    profile = profile_of(container)
    if profile.adapter:
        return profile.adapter.contains(container, member)
    profile.require(("__contains__",))
    store = profile.store
    if profile.is_enum and profile.find("__contains__") is not MISSING and store not in TEXTS:
        return bool(shielded(holds, require(container, EQUAL), require(member, EQUAL)))
    if store is KEYS:
        container, store = mapping_behind(container), dict
    if store is dict or store in SETS:
        return bool(_search(store.__contains__, container, store, require(member, HASH)))
    if store is range and type(member) is int and -SMALL_INT < member < SMALL_INT:
        return member in require(container, HASH)
    if store in TEXTS:
        return require(require(member, NUMBER), ("__buffer__",)) in require(container, ("__contains__",))
    if store in SEQUENCES or store is ITEMS:
        return require(member, HASH if store is ITEMS else EQUAL) in require(container, EQUAL)
    spend(stored_size(container, store))
    require(member, EQUAL)
    return member in (require(other, EQUAL) for other in each(container))


def length(value: Any) -> int:
    kind = type(value)
    if kind is list or kind is dict or kind is tuple:
        return len(value)
    if kind is str:
        if len(value) <= reads.MARGIN_CHARS:
            reads.texts.add(value)
        return len(value)
    profile = profile_of(value)
    if profile.adapter:
        return profile.adapter.length(value)
    profile.require(("__len__", "__getattribute__") if profile.is_enum else ("__len__",))
    if profile.store in TEXTS and len(value) <= reads.MARGIN_CHARS:
        reads.use_part(value, profile.store, range(0))
    return len(value)


def error_text(error: BaseException) -> str:
    """Python's own words, unless they would take the `repr` of one of the program's objects."""
    try:
        for argument in error.args:
            require(argument, REPR)
    except Refused:
        return name_of(error)
    return f"{name_of(error)}: {error}"
