"""Tells the worker when a lane's Python waits for another thread, which may itself wait for a stored answer.

The worker holds stored answers back while Python works, and would otherwise hold that one for ever. Events, semaphores,
barriers, queues and futures are all built on the lock that `threading` allocates.
"""

from __future__ import annotations

import _queue
import _thread
import sys
import threading
import time

from . import lanes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def report(wait: str) -> None:
    lane = lanes.this_thread.lane
    if lane and not lanes.is_forked():
        lane.channel.send([lane.number, "wait", wait])


def blocked_in(wait: Callable[..., Any], *arguments: object) -> Any:
    report("blocked")
    try:
        return wait(*arguments)
    finally:
        report("unblocked")


class Lock:
    __slots__ = ("__weakref__", "_lock")

    def __init__(self) -> None:
        self._lock = _thread.allocate_lock()

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if not blocking:
            return self._lock.acquire(blocking, timeout)
        return self._lock.acquire(False) or bool(blocked_in(self._lock.acquire, blocking, timeout))

    __enter__ = acquire

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def release(self) -> None:
        self._lock.release()

    def locked(self) -> bool:
        return self._lock.locked()

    def _at_fork_reinit(self) -> None:
        self._lock = _thread.allocate_lock()

    def __repr__(self) -> str:
        return repr(self._lock)


class SimpleQueue(_queue.SimpleQueue):  # type: ignore[type-arg]
    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        return blocked_in(super().get, block, timeout) if block else super().get(block)


class Reporting:
    """Stands in for a built-in function. Like one, and unlike a `def`, it takes no `self` as a class's attribute."""

    def __init__(self, real: Callable[..., Any], call: Callable[..., Any]) -> None:
        self.__wrapped__, self._call = real, call
        self.__module__, self.__name__, self.__qualname__ = real.__module__, real.__name__, real.__name__

    def __call__(self, *arguments: object) -> Any:
        return self._call(self.__wrapped__, *arguments)

    def __reduce__(self) -> str:
        return self.__name__


def sleep_in(sleep: Callable[..., Any], *arguments: object) -> Any:
    report("sleep")
    return sleep(*arguments)


def report_waits() -> None:
    vars(time).update(sleep=Reporting(time.sleep, sleep_in))
    if sys.platform != "win32":
        import fcntl

        vars(fcntl).update(flock=Reporting(fcntl.flock, blocked_in))
    # Importing `queue` here could find a file of the program's.
    vars(sys.modules.get("queue", _queue)).update(SimpleQueue=SimpleQueue)
    # Without the one in C, `RLock` is built on the plain lock too.
    vars(threading).update(Lock=Lock, _allocate_lock=Lock, _CRLock=None)
