"""The iterator of a binder loop."""

from __future__ import annotations

from . import lanes
from .wire import MAX_SAFE_INTEGER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def bounds_of(iterable: object) -> list[int] | None:
    """The start, stop and step of an exact range of small ints, which the worker can count through itself."""
    if type(iterable) is not range:
        return None
    bounds = [iterable.start, iterable.stop, iterable.step]
    return bounds if max(map(abs, bounds)) <= MAX_SAFE_INTEGER // 2 else None


class Iteration:
    def __init__(self, iterable: Any, variables: dict[str, Any]) -> None:
        if getattr(type(iterable), "__iter__", None) is None:
            raise TypeError(f"a loop needs something iterable, but got {type(iterable).__name__}")
        self.iterator = iter(iterable)
        #: An exact list or tuple is read by position, as its iterator would, so an item can be fetched again.
        self.sequence = iterable if type(iterable) is list or type(iterable) is tuple else None
        #: A generator from the prelude goes on reading the variables of the fragment that made it.
        self.variables = variables

    def pull(self) -> list[object]:
        """A list of the iterator's next item, or an empty one at the end."""
        lane = lanes.this_thread.lane
        assert lane
        outer, lane.variables = lane.variables, self.variables
        try:
            return [next(self.iterator)]
        except StopIteration:
            return []
        finally:
            lane.variables = outer

    def close(self) -> None:
        close = getattr(self.iterator, "close", None)
        if callable(close):
            close()
