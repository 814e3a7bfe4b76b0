"""Copies of objects for the history, as JSON that the worker keeps unread until someone steps back."""

from __future__ import annotations

from operator import is_
from sys import getsizeof

from . import wire
from .describe import Describer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NUMBERS = {id(int), id(float)}


class _Usual:
    budget: dict[str, int]


def keep_history(budget: dict[str, int]) -> None:
    """From now on, every object that the worker gets or that a fragment uses comes with a copy."""
    count, chars = budget["children"], budget["shownChars"]
    _Usual.budget = budget
    latest: tuple[list[object] | None, str] = None, ""

    def copy(value: Any) -> str:
        # A list of like scalars, which loops so often build, is copied with no Python code run for each item.
        if type(value) is list and (head := value[:count]):
            kinds = set(map(id, map(type, head)))
            if (
                len(kinds) == 1
                and kinds <= NUMBERS
                and -wire.MAX_SAFE_INTEGER <= min(head) <= max(head) <= wire.MAX_SAFE_INTEGER
            ):
                return f'[{len(value)},"{type(head[0]).__name__}","{repr(head)[1:-1]}"]'
            if kinds == {id(str)} and max(map(len, head)) <= chars:
                return wire.encode([len(value), "str", head])
        if type(value) is dict and len(value) <= count:
            return copy_record(value)
        return described(value)

    def copy_record(value: dict[object, object]) -> str:
        """A pass tends to read one record in several fragments. While it holds the same scalars, one copy serves."""
        nonlocal latest
        parts, (before, text) = [*value, *value.values()], latest
        if before is not None and len(parts) == len(before) and all(map(is_, parts, before)):
            return text
        text = described(value)
        if all(id(type(part)) in wire.FIXED_TYPES and getsizeof(part) <= chars for part in parts):
            latest = parts, text
        return text

    def described(value: object) -> str:
        return wire.encode(Describer(budget, holds_objects=False).tree(value))

    wire.History.copy = copy


def full_copies_of(values: list[object], budget: dict[str, int]) -> list[str | None]:
    """Within one budget for all. A value gets none if the usual copy has as much of it."""
    describer = Describer(budget, holds_objects=False, is_full=True)
    copies: list[str | None] = []
    for value in values:
        full = wire.encode(describer.tree(value)) if describer.left > 0 else ""
        is_fuller = full and len(full) > len(wire.encode(Describer(_Usual.budget, holds_objects=False).tree(value)))
        copies.append(full if is_fuller else None)
    return copies
