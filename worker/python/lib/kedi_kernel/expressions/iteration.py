"""Iteration, in a comprehension, a `*` or a function. Only iterators that the expression has made are ever advanced."""

from __future__ import annotations

from collections import OrderedDict
from itertools import chain, islice

from ..storage import MISSING, attributes, named_items, slot
from . import reads
from .budget import Budget, spend
from .checks import HASH, LOOKUP, mapping_behind, require, require_all
from .classes import KEYS, TEXTS, VALUES, VIEWS, profile_of
from .refusals import name_of, would

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    #: For each target of an unpacking, its own pattern, None for a name, or `...` for a starred name.
    Pattern = tuple[Any, ...]

#: A longer container is paid for as it is read, since the reader may stop early.
_BATCH = 128
#: The memory of a member that a range or a text does not hold already.
_NEW_MEMBER = 4

#: By id, the iterators that the expression has made.
made: dict[int, object] = {}


def own(iterator: Any) -> Any:
    spend(32)
    made[id(iterator)] = iterator
    return iterator


def each(value: Any, steps: int = 1, pattern: Pattern | None = None) -> Iterable[Any]:
    """The members of `value`, each paid for with `steps`, and safe to unpack by `pattern`."""
    kind = type(value)
    members: Iterable[Any]
    if (kind is list or kind is tuple) and len(value) <= _BATCH:
        spend(1 + steps * len(value))
        members = tuple(value)
        reads.take_members(value, members)
    elif id(value) in made:
        members = _paid_singly(value, steps)
    elif adapter := profile_of(value).adapter:
        members = _paid_singly(adapter.members(value), steps)
    else:
        members = _stored_members(value, steps, reverse=False)
    return members if pattern is None else (_unpacked(member, pattern) for member in members)


def all_of(value: Any) -> list[Any]:
    """Refuses before it reads anything, if the container is too large to read whole."""
    # What the expression's own iterators give was paid for where it came from.
    return list(value if id(value) in made else each_of_all(value))


def each_of_all(value: Any, steps: int = 1, pattern: Pattern | None = None) -> Iterable[Any]:
    """As `each`, for a reader that will not stop early."""
    members = each(value, steps, pattern)
    store = profile_of(value).store
    if store and (size := stored_size(value, store)) > _BATCH and steps * size > Budget.left:
        spend(steps * size)
    return members


def stored_size(value: Any, store: Any) -> int:
    if store is range:  # Its `len` overflows.
        return int((value[-1] - value[0]) // value.step + 1) if value else 0
    return int(store.__len__(value)) if hasattr(store, "__len__") else 0


def in_reverse(value: Any) -> Iterator[Any]:
    profile = profile_of(value)
    if profile.adapter:
        return iter(all_of(value)[::-1])
    profile.require(("__reversed__", "__len__", "__getitem__"))
    reversed(value)
    return _stored_members(value, 1, reverse=True)


def entries_of(mapping: Any) -> dict[Any, Any]:
    """For `**`, and whatever else copies a mapping."""
    profile = profile_of(mapping)
    if profile.adapter:
        return dict(map(_checked_entry, all_of(profile.adapter.method(mapping, "items")())))
    profile.require(("keys", "__getitem__", "__iter__", "__getattr__", "__getattribute__"))
    if profile.store is not dict:
        raise TypeError(f"'{name_of(mapping)}' object is not a mapping")
    require_all(list(dict.keys(mapping)), HASH)
    reads.take_if_marked(mapping)
    return dict(mapping)


def keywords_of(mapping: Any) -> dict[Any, Any]:
    """For `**` in a call, whose parameters are not judged by their names."""
    return {key: reads.take(None, key, value) for key, value in entries_of(mapping).items()}


def pairs_of(value: Any) -> Iterator[list[Any]]:
    """What `dict` makes its entries of."""
    return (_checked_entry(all_of(pair)) for pair in each_of_all(value))


def _checked_entry(pair: Any) -> Any:
    require_all(pair[:1], HASH)
    return pair


def _paid_singly(members: Iterable[Any], steps: int) -> Iterator[Any]:
    for member in members:
        spend(steps)
        yield member


def _stored_members(value: Any, steps: int, reverse: bool) -> Iterator[Any]:
    spend(32)
    profile = profile_of(value)
    store = profile.store
    if store is None and profile.find("__next__") is not MISSING:
        raise would(f"use up this {name_of(value)}")
    profile.require(("__iter__",) if store else ("__iter__", "__getitem__"))
    if "BaseModel" in profile.bases:
        profile.require(LOOKUP)
        fields = [(name, field) for name, field in attributes(value).items() if not name.startswith("_")]
        fields += named_items(slot(value, "__pydantic_extra__")).items()
        return _paid_singly(((name, reads.take(value, name, field)) for name, field in fields), steps)
    if not hasattr(store, "__iter__"):
        if callable(profile.find("__iter__")):
            raise would(f"run {profile.owner_of('__iter__')}.__iter__")
        raise TypeError(f"'{name_of(value)}' object is not iterable")
    if store in TEXTS or store is range:
        require(value if store is range else store.__getitem__(value, slice(None)), HASH)
        steps += _NEW_MEMBER
    elif store is dict or store in VIEWS:
        mapping = value if store is dict else mapping_behind(value)
        return chain.from_iterable(_entry_batches(mapping, KEYS if store is dict else store, steps, reverse))
    positions = range(stored_size(value, store))[:: -1 if reverse else 1]
    return chain.from_iterable(_batches(value, reversed(value) if reverse else iter(value), positions, steps))


def _batches(container: object, members: Iterator[Any], positions: range, steps: int) -> Iterator[list[Any]]:
    while batch := list(islice(members, _BATCH)):
        spend(steps * len(batch))
        reads.take_members(container, batch, positions)
        positions = positions[_BATCH:]
        yield batch


def _entry_batches(mapping: Any, view: type, steps: int, reverse: bool) -> Iterator[list[Any]]:
    items: Any = dict.items(mapping)
    if issubclass(type(mapping), OrderedDict):  # It follows its own order by looking up each key.
        profile_of(mapping).require(("__getitem__",))
        require_all(list(dict.keys(mapping)), HASH)
        items = OrderedDict.items(mapping)
    entries = reversed(items) if reverse else iter(items)
    while batch := list(islice(entries, _BATCH)):
        spend(steps * len(batch))
        if view is KEYS:
            yield [key for key, _ in batch]
            continue
        spend(2 * len(batch))
        values = [reads.take(mapping, key, value) for key, value in batch]
        yield values if view is VALUES else batch


def _unpacked(value: Any, pattern: Pattern) -> Any:
    kind = type(value)
    if (kind is tuple or kind is list) and len(value) == len(pattern):
        members = value
        reads.take_members(value, members)
    else:
        members = all_of(value) if ... in pattern else list(islice(each(value), len(pattern) + 1))
    if tuple not in map(type, pattern):
        return members
    if ... in pattern:
        at = pattern.index(...)
        pattern = (*pattern[:at], *[None] * (len(members) - len(pattern) + 1), *pattern[at + 1 :])
    patterns = chain(pattern, [None])
    return [member if inner is None else _unpacked(member, inner) for member, inner in zip(members, patterns)]  # noqa: B905
