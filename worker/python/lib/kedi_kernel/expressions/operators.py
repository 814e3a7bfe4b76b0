"""Operators and comparisons. Each starts with the case of plain numbers, which needs no check."""

from __future__ import annotations

import operator
from collections import deque
from functools import cache

from . import reads
from .budget import SMALL_INT, spend, spend_bits, spend_chars
from .checks import ANY, EQUAL, HASH, LOOKUP, NUMBER, ORDER, is_cleared, require, require_all, tested
from .classes import ITEMS, KEYS, SEQUENCES, SETS, TEXTS, profile_of
from .containers import contains
from .formatting import interpolate
from .iteration import all_of
from .reads import Reads
from .shield import shielded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Binary = Callable[[Any, Any], Any]

_GROWING = (operator.pow, operator.lshift)
#: What copying or combining a built-in container may call, if it is of a subclass.
_COPYING = ("__iter__", "__len__", "__contains__", "__getitem__", "keys", *LOOKUP)
_SCALARS = {id(kind) for kind in (str, int, float, bool, type(None))}
_CONTAINERS = {id(kind) for kind in (list, tuple, dict, set, frozenset)}


def _guarded(function: Binary, general: Callable[[Binary, Any, Any], Any]) -> Binary:
    lowest = -SMALL_INT  # Negating it makes a new int, which is too dear for each operation.

    def guard(left: Any, right: Any) -> Any:
        one, other = type(left), type(right)
        if (
            (one is float or (one is int and lowest < left < SMALL_INT))
            and (other is float or (other is int and lowest < right < SMALL_INT))
            and not Reads.of_numbers
        ):
            return function(left, right)
        return general(function, left, right)

    return guard


def _compare(function: Binary, left: Any, right: Any) -> Any:
    one, other = type(left), type(right)
    if one is str and other is str:
        reads.use_text(left)
        reads.use_text(right)
        return function(left, right)
    use = EQUAL if function is operator.eq or function is operator.ne else ORDER
    if one is other and is_cleared(left, use):
        return function(left, right)
    for operand in (left, right):
        if adapter := profile_of(operand).adapter:
            return adapter.operate(operand, function, left, right)
    if not (use is EQUAL and _differ_at_a_glance(left, right)):
        require_all((left, right), use)
    return function(left, right)


def _differ_at_a_glance(left: Any, right: Any) -> bool:
    """So that `rows == []` reads no row."""
    one, other = id(type(left)), id(type(right))
    if one in _CONTAINERS and other in _CONTAINERS:
        return len(left) != len(right)
    return (one in _CONTAINERS and other in _SCALARS) or (one in _SCALARS and other in _CONTAINERS)


@cache
def _hooks_of(function: Binary) -> tuple[str, ...]:
    name = function.__name__.strip("_")
    return (f"__{name}__", f"__r{name}__", "__fspath__", *NUMBER)


def calculate(function: Binary, left: Any, right: Any) -> Any:
    spend(16)
    hooks = _hooks_of(function)
    first, second = profile_of(left), profile_of(right)
    if function is operator.mod and first.store in TEXTS:
        second.require(("__rmod__",) if second.store in TEXTS else ())
        return interpolate(left, right)
    for operand, profile in ((left, first), (right, second)):
        if profile.adapter:
            return profile.adapter.operate(operand, function, left, right)
    if first.store in (KEYS, ITEMS) or second.store in (KEYS, ITEMS):
        return _combine_views(function, left, right)
    for operand in (left, right):
        _check_operand(operand, hooks)
    _pay_for_result(function, left, right)
    # Combining flags calls their class.
    return shielded(function, left, right) if first.is_enum or second.is_enum else function(left, right)


def _check_operand(value: Any, hooks: tuple[str, ...]) -> None:
    profile = profile_of(value)
    store = profile.store
    profile.require(hooks)
    if profile.calls_back:
        profile.require_no_overrides()
    if store in SEQUENCES or store in SETS or store is dict:
        profile.require(_COPYING)
        spend(store.__len__(value))
    if store in SEQUENCES:
        reads.take_members(value, store.__iter__(value))
    elif store in SETS or "Counter" in profile.bases:
        require(value, HASH)
    elif store is dict:
        require_all(list(dict.keys(value)), HASH)
        reads.take_if_marked(value)
    else:
        require(value, HASH if issubclass(type(value), type) else ("__buffer__",))
        if store in TEXTS and type(value) is not store:  # A path may call its methods.
            profile.require_no_overrides()


def _combine_views(function: Binary, left: Any, right: Any) -> Any:
    """A view of a dict is combined with any iterable as a set is."""
    if function not in (operator.and_, operator.or_, operator.sub, operator.xor):
        return function(require(left, ANY), require(right, ANY))
    sets = []
    for operand in (left, right):
        profile_of(operand).require(_hooks_of(function)[:2])
        require_all(members := all_of(operand), HASH)
        sets.append(set(members))
    return function(*sets)


def _pay_for_result(function: Binary, left: Any, right: Any) -> None:
    if issubclass(type(left), int) and issubclass(type(right), int):
        base, count = int.__index__(left), int.__index__(right)
        if function is operator.pow and abs(base) > 1:
            spend_bits(base.bit_length() * count)
        elif function is operator.lshift and base:
            spend_bits(base.bit_length() + count)
    elif function is operator.mul:
        for sequence, times in ((left, right), (right, left)):
            store = profile_of(sequence).store
            if issubclass(type(times), int) and (store in TEXTS or store in (list, tuple, deque)):
                size = store.__len__(sequence) * max(0, int.__index__(times))
                (spend_chars if store in TEXTS else spend)(size)


def binary(function: Binary) -> Binary:
    if function in _GROWING:
        return lambda left, right: calculate(function, left, right)
    return _guarded(function, calculate)


def comparison(function: Binary) -> Binary:
    return _guarded(function, _compare)


def unary(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    hooks = (f"__{function.__name__}__",)

    def guard(value: Any) -> Any:
        kind = type(value)
        if (kind is float or (kind is int and -SMALL_INT < value < SMALL_INT)) and not Reads.of_numbers:
            return function(value)
        profile = profile_of(value)
        if profile.adapter:
            return profile.adapter.operate(value, function, value)
        _check_operand(value, hooks)
        if kind is bool:  # Python warns of `~True`.
            return function(int(value))
        return shielded(function, value) if profile.is_enum else function(value)

    return guard


add, equal = binary(operator.add), comparison(operator.eq)


def is_in(member: Any, container: Any) -> bool:
    return contains(container, member)


def is_not_in(member: Any, container: Any) -> bool:
    return not contains(container, member)


class _Chain:
    middle: object = None


def link(compare: Binary, left: Any, right: Any) -> Any:
    """A comparison that another follows, as in `a < b < c`. That one starts by calling `middle`."""
    outcome = tested(compare(left, right))
    _Chain.middle = right if outcome else None
    return outcome


def middle() -> object:
    value, _Chain.middle = _Chain.middle, None
    return value
