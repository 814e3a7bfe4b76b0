"""The engine for Python 3.12 and later. `sys.monitoring` reports only the code, and the lines of it, that matter.

Each place that does not matter is disabled when it first reports, and every change of the settings enables them all.
"""

from __future__ import annotations

import sys

from .. import lanes
from . import events, stepping
from .code import Breakpoints, own, own_code
from .events import Raises, Settings
from .stepping import Steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

monitoring: Any = vars(sys)["monitoring"]
DISABLE, EVENTS = monitoring.DISABLE, monitoring.events
STARTS, LINES = EVENTS.PY_START | EVENTS.PY_RESUME, EVENTS.LINE | EVENTS.JUMP
#: The number for debuggers, or else one that Python has set aside for nothing.
TOOL = next(tool for tool in (monitoring.DEBUGGER_ID, 3, 4) if not monitoring.get_tool(tool))

#: The ids of the code whose lines are reported.
_watched: set[int] = set()


def apply() -> None:
    if not Steps.depths:
        for key in _watched - Breakpoints.holders:
            _watched.discard(key)
            monitoring.set_local_events(TOOL, own_code[key].code, 0)
    # Before the frames under way are read, so that none starts unseen in between.
    starts = STARTS if Steps.depths or Breakpoints.in_file or Breakpoints.functions else 0
    monitoring.set_events(TOOL, starts | (LINES if Steps.pausing else 0) | (EVENTS.RAISE if Raises.note else 0))
    monitoring.restart_events()
    stepping_threads = {lanes.thread_idents.get(number) for number in Steps.depths}
    for ident, top in sys._current_frames().items():
        _watch_frames(top, ident in stepping_threads)
    _watch_holders()


def settle(innermost: FrameType, about_to_run: CodeType | None = None) -> None:
    if about_to_run:  # It may be new, with the functions in it.
        _watch_holders()
    if stepping.step_depth():
        _watch_frames(innermost, is_stepping=True)


def stop() -> None:
    monitoring.set_events(TOOL, 0)
    for event in _CALLBACKS:
        monitoring.register_callback(TOOL, event, None)


def _watch(code: CodeType) -> None:
    if id(code) not in _watched:
        monitoring.set_local_events(TOOL, code, LINES)
        _watched.add(id(code))


def _watch_holders() -> None:
    for key in Breakpoints.holders - _watched:
        _watch(own_code[key].code)


def _watch_frames(frame: FrameType | None, is_stepping: bool) -> None:
    while frame:
        if own(frame.f_code) and (is_stepping or id(frame.f_code) in Breakpoints.holders):
            _watch(frame.f_code)
        frame = frame.f_back


def _on_start(code: CodeType, _offset: int) -> object:
    seen = Settings.changes
    if own(code):
        if id(code) in Breakpoints.holders or stepping.ends_step(sys._getframe(1)):
            _watch(code)
        elif Steps.depths:
            return None
    return DISABLE if seen == Settings.changes else None


def _on_line(code: CodeType, line: int) -> object:
    return _on_place(sys._getframe(1), code, line, is_jump=False)


def _on_jump(code: CodeType, source: int, target: int) -> object:
    """A loop that stays on one line has no line events."""
    frame = sys._getframe(1)
    if target > source:
        return DISABLE
    if (each := own_code.get(id(code))) and each.instructions.lines[target // 2] != frame.f_lineno:
        return DISABLE
    return _on_place(frame, code, frame.f_lineno or 0, is_jump=True)


def _on_place(frame: FrameType, code: CodeType, line: int, is_jump: bool) -> object:
    seen = Settings.changes
    each = own_code.get(id(code))
    matters = each is not None and events.on_line(frame, each, line, is_jump)
    if Steps.pausing and seen == Settings.changes:
        events.interrupt(frame)
    # Nothing is called after this test, so no other thread can change the settings before the place is disabled.
    return None if matters or Steps.depths or seen != Settings.changes else DISABLE


def _on_raise(code: CodeType, _offset: int, error: BaseException) -> None:
    if own(code):
        events.on_raise(sys._getframe(1), error)


_CALLBACKS = {
    EVENTS.PY_START: _on_start,
    EVENTS.PY_RESUME: _on_start,
    EVENTS.LINE: _on_line,
    EVENTS.JUMP: _on_jump,
    EVENTS.RAISE: _on_raise,
}

monitoring.use_tool_id(TOOL, "kedi-debugger")
for _event, _callback in _CALLBACKS.items():
    monitoring.register_callback(TOOL, _event, _callback)
