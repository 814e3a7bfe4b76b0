"""Runs the program's signal handlers, and keeps what they raise out of the kernel's own messages.

Python runs a handler wherever the main thread is. If that is between two operations, or in a wait for the worker, an
exception would lose a message. It is then kept for the program's next Python, and the worker is asked to fetch it.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found, unused-ignore]  # `signal` would bring in `enum`.
import sys
import time

from . import failures, lanes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType

ENDING_SIGNALS = {getattr(_signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGHUP")}
POLL_SECONDS = 0.01


class State:
    #: `Interrupts` in the worker.
    callback: int | None = None
    pending: BaseException | None = None
    #: The signals for which the program has a handler.
    handled: set[int] = set()  # noqa: RUF012


class Guard:
    """Stands in for one of the program's handlers."""

    def __init__(self, handler: Callable[[int, FrameType | None], object]) -> None:
        self.handler = handler

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if lanes.is_forked() or sys.is_finalizing():
            self.handler(number, frame)
            return
        may_raise, lane = may_raise_in(frame), lanes.this_thread.lane
        try:
            if not may_raise:
                # The main channel is in use, so procedures are called as from one of the program's threads.
                lanes.this_thread.lane = None
            self.handler(number, frame)
        except BaseException as error:
            if may_raise:
                raise
            State.pending = error
            _tell("pending")
            sys.setprofile(_raise_when_safe)
        else:
            if number in ENDING_SIGNALS:
                _tell("handled")
        finally:
            lanes.this_thread.lane = lane


def guard_handlers() -> None:
    install, installed = _signal.signal, _signal.getsignal

    def unguarded(handler: object) -> object:
        return handler.handler if type(handler) is Guard else handler

    def signal(number: int, handler: object, /) -> object:
        before = install(number, Guard(handler) if callable(handler) else handler)
        is_own = callable(handler) and handler is not _signal.default_int_handler
        (State.handled.add if is_own else State.handled.discard)(number)
        return unguarded(before)

    def getsignal(number: int, /) -> object:
        return unguarded(installed(number))

    vars(_signal).update(signal=signal, getsignal=getsignal)
    signal(_signal.SIGINT, installed(_signal.SIGINT))


def raise_pending() -> None:
    error, State.pending = State.pending, None
    if error is not None:
        sys.setprofile(None)
        raise error


def interrupt_lanes() -> None:
    """Raises KeyboardInterrupt in the Python of every other lane, and waits until it has unwound."""
    for ident in _busy_lanes():
        interrupt_thread(ident)
    while _busy_lanes():
        time.sleep(POLL_SECONDS)


def interrupt_thread(ident: int) -> bool:
    """Raises KeyboardInterrupt at the thread's next instruction, unless a fresh look finds it in a message."""
    try:
        import ctypes
    except ImportError:  # In a Python built without it, each fragment runs to its end.
        return False
    if not may_raise_in(sys._current_frames().get(ident)):
        return False
    return bool(ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(ident), ctypes.py_object(KeyboardInterrupt)))


def _busy_lanes() -> dict[int, FrameType]:
    others = {ident for number, ident in lanes.thread_idents.copy().items() if number > lanes.MAIN}
    return {ident: frame for ident, frame in sys._current_frames().items() if ident in others and _is_answering(frame)}


def _is_answering(frame: FrameType | None) -> bool:
    while frame and frame.f_code is not lanes.Lane.answer.__code__:
        frame = frame.f_back
    return frame is not None


def may_raise_in(frame: FrameType | None) -> bool:
    """True within an operation, whose failure is its answer, and once the kernel has stopped serving."""
    inner = None
    while frame:
        module = frame.f_globals
        if module is vars(failures) or module is globals():
            return False
        if module is vars(lanes):
            return inner is not None and frame.f_code is lanes.Lane.answer.__code__
        inner, frame = frame, frame.f_back
    return True


def _raise_when_safe(frame: FrameType, event: str, _: object) -> None:
    if may_raise_in(frame):
        raise_pending()


def _tell(news: str) -> None:
    if State.callback is None:
        return
    lane, lanes.this_thread.lane = lanes.this_thread.lane, None
    try:
        lanes.call_worker(State.callback, [news])
    finally:
        lanes.this_thread.lane = lane
