"""The results of the callables that have `cache=True`."""

from __future__ import annotations

import threading
import types
from concurrent.futures import Future
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass

from ._programs import parsed
from .errors import KediExecutionError

__tracebackhide__ = True  # For pytest.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable
    from typing import Any

MAX_RESPONSES = 1024
_CODE = (type, types.FunctionType, types.BuiltinFunctionType, types.ModuleType)

#: The calls that this one is made for. It follows a call to the threads of its tools.
_producing: ContextVar[tuple[Future[Any], ...]] = ContextVar("kedi_cached_calls", default=())


@dataclass(frozen=True)
class CacheInfo:
    parse_entries: int
    response_entries: int


class Responses:
    def __init__(self) -> None:
        self.results: dict[Hashable, object] = {}
        self._pending: dict[Hashable, Future[Any]] = {}
        self._lock = threading.RLock()

    def get(self, owner: object, inputs: object, run: Callable[[], object]) -> Any:
        """Callers with the same inputs share one run, and each gets a copy of its result. A failure is not kept."""
        try:
            key = (_Same(owner), _frozen(inputs, {}))
        except RecursionError:  # Too deep to compare.
            key = None
        if key is None:
            return run()
        mine: Future[Any] = Future()
        with self._lock:
            if key in self.results:
                mine.set_result(self.results[key])
            call = mine if mine.done() else self._pending.setdefault(key, mine)
        if call in _producing.get():
            raise KediExecutionError("a cached call has called itself with the same arguments")
        if call is not mine or call.done():
            return _copy(call.result())
        token = _producing.set((*_producing.get(), mine))
        try:
            result = run()
            mine.set_result(_copy(result))
            return result
        except BaseException as error:
            mine.set_exception(error)
            raise
        finally:
            _producing.reset(token)
            self._finish(key, mine)

    def _finish(self, key: Hashable, call: Future[Any]) -> None:
        with self._lock:
            if self._pending.get(key) is not call:  # The cache was cleared meanwhile.
                return
            del self._pending[key]
            if call.exception() is None:
                self.results[key] = call.result()
            if len(self.results) > MAX_RESPONSES:
                del self.results[next(iter(self.results))]

    def clear(self) -> None:
        with self._lock:
            self.results.clear()
            self._pending.clear()


responses = Responses()


def cache_info() -> CacheInfo:
    return CacheInfo(len(parsed), len(responses.results))


def clear_cache() -> None:
    parsed.clear()
    responses.clear()


def _copy(value: object) -> object:
    try:
        return deepcopy(value)
    except Exception:
        return value


class _Same:
    """Equal only for the very same object, which it keeps so that no other can take its id."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value


def _frozen(value: Any, seen: dict[int, tuple[int, object]]) -> object:
    """What the value holds now. An object that has been met before is only its place in `seen`, which ends cycles."""
    kind = type(value)
    if value is None or kind in (str, bytes, int, bool):
        return kind, value
    if kind is float:
        return kind, repr(value)
    if isinstance(value, _CODE) or kind is types.MethodType:
        # Each look-up of a method makes a new object.
        is_method = kind in (types.MethodType, types.BuiltinFunctionType)
        return value if is_method else _Same(value)
    if id(value) in seen:
        return seen[id(value)][0]
    seen[id(value)] = len(seen), value
    if kind in (list, tuple, set, frozenset, dict):
        items = [part for pair in value.items() for part in pair] if kind is dict else value
        return kind, *[_frozen(item, seen) for item in items]
    try:
        # As for `copy`: its class, attributes, slots and items, also where C code keeps them.
        reduced = value.__reduce_ex__(4)
        parts = [*reduced[:3], *[list(items or ()) for items in reduced[3:5]]]
    except RecursionError:
        raise
    except Exception:
        return _Same(value)
    return _Same(value) if isinstance(reduced, str) or kind is object else _frozen(parts, seen)
