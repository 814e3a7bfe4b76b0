"""Takes what could stop Python from the worker, and drives the engine that this Python has."""

from __future__ import annotations

import os
import sys

from .. import lanes
from . import explicit, raises, stepping, thread_lanes
from .code import Breakpoints, set_breakpoints
from .events import Raises, Settings
from .files import Files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any, Protocol

    class Engine(Protocol):
        def apply(self) -> None:
            """Has all threads take up new settings."""

        def settle(self, innermost: FrameType, about_to_run: CodeType | None = None) -> None:
            """The same for this thread, before the program's code starts or goes on."""

        def stop(self) -> None: ...


class _State:
    engine: Engine | None = None
    breakpoints: dict[str, Any] = {}  # noqa: RUF012


def configure(
    callback: int, breakpoints: dict[str, Any], steps: list[Any], pausing: list[int], errors: tuple[int, bool, bool]
) -> None:
    """Runs on the inspector's thread. `breakpoints` are the worker's `PythonBreakpoints`."""
    Settings.callback = callback
    stepping.configure(steps, pausing)
    raises.configure(*errors)
    thread_lanes.install()
    Files.just_my_code = breakpoints["justMyCode"]
    if breakpoints != _State.breakpoints and (_State.breakpoints or breakpoints["lines"] or breakpoints["functions"]):
        from .gates import read_gates

        _State.breakpoints = breakpoints
        set_breakpoints(*read_gates(breakpoints))
    Breakpoints.ever_traced |= bool(steps) or Raises.are_traced
    apply()


def apply() -> None:
    Settings.changes += 1
    if Breakpoints.ever_traced:
        _engine().apply()


def settle(about_to_run: CodeType | None = None) -> None:
    stepping.this_thread.step_depth = None
    _engine().settle(sys._getframe(1), about_to_run)


def refresh(frame: FrameType) -> None:
    if Breakpoints.ever_traced:
        _engine().settle(frame)


def stop() -> None:
    """No step goes on into Python's shutdown, where the tracer's module is gone, nor into a forked process."""
    Breakpoints.ever_traced = False
    if _State.engine:
        _State.engine.stop()


def install() -> None:
    lanes.Tracing.settle, lanes.Tracing.stop, Settings.refresh = settle, stop, refresh
    explicit.install()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=stop)


def _engine() -> Engine:
    if not _State.engine:
        if sys.version_info >= (3, 12):
            from . import by_monitoring as engine
        else:
            from . import by_settrace as engine
        _State.engine = engine
    return _State.engine
