"""Copies of objects for the history, as JSON that the worker keeps unread until someone steps back."""

from __future__ import annotations

from . import wire
from .describe import Describer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .describe import Description
    from .witnesses import Reusable

NUMBERS = {id(int), id(float)}
#: Objects whose copies are followed at one time.
MAX_FOLLOWED = 32
#: About what a reusable copy costs, in plain ones.
FIRST_PATIENCE = 6


class _Usual:
    budget: dict[str, int]


class Repeats:
    """The copies of one object. After a few, one is made to be reused, and after ever more if that does not pay."""

    def __init__(self) -> None:
        self.patience = self.left = FIRST_PATIENCE
        self.reusable: Reusable | None = None

    def copy(self, value: object) -> str:
        if reusable := self.reusable:
            if text := reusable.copy(value):
                return text
            if reusable.uses > FIRST_PATIENCE:
                self.patience = self.left = FIRST_PATIENCE
            self.reusable = None
        self.left -= 1
        if self.left > 0:
            return _text_of(value)
        from .witnesses import reusable_copy

        self.patience = self.left = 2 * self.patience
        reusable = reusable_copy(value, _described(value), _short_form(value))
        text = _text_of(value)
        # Another thread may have changed it between the description and the witness.
        if reusable and reusable.copy(value) == text:
            self.reusable = reusable
        return text


#: By id. A witness checks all that it vouches for, so it does no harm when another object takes that id.
_repeats: dict[int, Repeats] = {}


def keep_history(budget: dict[str, int]) -> None:
    """From now on, every object that the worker gets or that a fragment uses comes with a copy."""
    _Usual.budget = budget
    _repeats.clear()
    wire.History.copy = _copy


def _copy(value: object) -> str:
    # Put back last, so that the first is the one that has gone unused for longest.
    earlier = _repeats.pop(id(value), None)
    repeats = _repeats[id(value)] = earlier or Repeats()
    if len(_repeats) > MAX_FOLLOWED:
        for unused in list(_repeats)[: MAX_FOLLOWED // 2]:
            _repeats.pop(unused, None)
    return repeats.copy(value)


def _text_of(value: object) -> str:
    return _short_form(value) or wire.encode(_described(value))


def _described(value: object) -> Description:
    return Describer(_Usual.budget, holds_objects=False).tree(value)


def _short_form(value: Any) -> str | None:
    """A list of like scalars, which loops so often build, is copied with no Python code run for each item."""
    if type(value) is not list or not (head := value[: _Usual.budget["children"]]):
        return None
    kinds = set(map(id, map(type, head)))
    if (
        len(kinds) == 1
        and kinds <= NUMBERS
        and -wire.MAX_SAFE_INTEGER <= min(head) <= max(head) <= wire.MAX_SAFE_INTEGER
    ):
        return f'[{len(value)},"{type(head[0]).__name__}","{repr(head)[1:-1]}"]'
    if kinds == {id(str)} and max(map(len, head)) <= _Usual.budget["shownChars"]:
        return wire.encode([len(value), "str", head])
    return None


def full_copies_of(values: list[object], budget: dict[str, int]) -> list[str | None]:
    """Within one budget for all. A value gets none if the usual copy has as much of it."""
    describer = Describer(budget, holds_objects=False, is_full=True)
    copies: list[str | None] = []
    for value in values:
        full = wire.encode(describer.tree(value)) if describer.left > 0 else ""
        is_fuller = full and len(full) > len(wire.encode(_described(value)))
        copies.append(full if is_fuller else None)
    return copies
