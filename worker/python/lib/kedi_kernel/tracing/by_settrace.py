"""The engine for Python 3.11. `sys.settrace` slows all that a thread runs, so it is on only where it may be needed."""

from __future__ import annotations

import sys
import threading

from .. import lanes
from ..failures import OUR_FILES
from . import events, stepping
from .callers import may_reach_breakpoint
from .code import Breakpoints, own, own_code
from .events import Raises, Settings
from .frames import frames_of_request
from .stepping import Steps
from .threads import call_on_all_threads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

IDLE = ("Channel.receive", "Lane.serve", "_route")

#: By id, the code whose calls need no look until the settings change.
_quiet: dict[int, CodeType] = {}
#: Code that is made as the program runs would otherwise be kept for ever.
MAX_QUIET = 1 << 16


def apply() -> None:
    """A lane that waits takes up the settings itself when it goes on."""
    _quiet.clear()
    _trace_new_threads()
    lane_numbers = {ident: number for number, ident in list(lanes.thread_idents.items())}
    is_needed = False
    for ident, top in sys._current_frames().items():
        if ident != threading.get_ident() and top.f_code.co_qualname not in IDLE:
            is_needed |= _attach_lane(top, lane_numbers.get(ident))
    if is_needed:
        call_on_all_threads(_take_up)


def settle(innermost: FrameType, about_to_run: CodeType | None = None) -> None:
    """Goes round again if the settings changed meanwhile, since it may have undone what `apply` installed."""
    _trace_new_threads()
    seen = -1
    while seen != Settings.changes:
        seen = Settings.changes
        is_needed = _attach(innermost, stepping.step_depth() != 0, about_to_run)
        if is_needed != (sys.gettrace() is _on_call):
            sys.settrace(_on_call if is_needed else None)


def stop() -> None:
    threading.settrace(None)  # type: ignore[arg-type, unused-ignore]
    sys.settrace(None)


def _traces_everything() -> bool:
    return Raises.are_traced or events.may_meet_breakpoint()


def _trace_new_threads() -> None:
    if threading.gettrace() in (None, _on_call):
        is_needed = Breakpoints.in_function or _traces_everything()
        threading.settrace(_on_call if is_needed else None)  # type: ignore[arg-type, unused-ignore]


def _take_up(frame: FrameType, event: str | None) -> None:
    """A busy thread's first event after `apply`. The frames that it entered meanwhile are not traced yet."""
    sys.settrace(None)
    if threading.current_thread().name == "kedi-side-channel":
        return
    settle(frame)
    if stepping.is_pausing():
        _attach_lane(frame, lanes.known_number())
    if event == "call" and sys.gettrace():
        frame.f_trace = _on_call(frame, event, None) or frame.f_trace
    elif event == "line" and frame.f_trace and frame.f_trace_lines:
        frame.f_trace(frame, event, None)


def _attach_lane(innermost: FrameType, number: int | None) -> bool:
    is_needed = _attach(innermost, number in Steps.depths)
    if number in Steps.pausing:
        for frame in frames_of_request(innermost):
            if not frame.f_code.co_filename.startswith(OUR_FILES):
                frame.f_trace, frame.f_trace_lines = _on_pause, True
    return is_needed


def _attach(innermost: FrameType, is_stepping: bool, about_to_run: CodeType | None = None) -> bool:
    """Traces the frames that are under way. Gives whether their thread must be traced."""
    is_needed = is_stepping or id(about_to_run) in Breakpoints.holders or _traces_everything()
    running = [about_to_run] if about_to_run else []
    for frame in frames_of_request(innermost):
        if frame.f_code.co_filename.endswith(".kedi"):
            running.append(frame.f_code)
        if own(frame.f_code) and frame.f_trace is not _on_pause:
            wants_lines = is_stepping or id(frame.f_code) in Breakpoints.holders
            if wants_lines or (Raises.are_traced and Raises.matter_in(frame.f_code)):
                frame.f_trace, frame.f_trace_lines = _on_event, wants_lines
                is_needed = True
    if is_needed or not Breakpoints.in_function:
        return is_needed
    lane = lanes.this_thread.lane
    return may_reach_breakpoint(running, lane.variables if lane else None)


def _on_call(frame: FrameType, _event: str, _argument: object) -> Any:
    if id(frame.f_code) in _quiet:
        return None
    code, seen = frame.f_code, Settings.changes
    if own(code):
        wants_lines = id(code) in Breakpoints.holders or stepping.ends_step(frame)
        if wants_lines or (Raises.are_traced and Raises.matter_in(code)):
            frame.f_trace_lines = wants_lines
            return _on_event
    if Steps.pausing and frame.f_back and frame.f_back.f_trace is _on_pause:
        # The interrupted line may never end, if its loop is in this call.
        return None if code.co_filename.startswith(OUR_FILES) else _on_pause
    if not (Breakpoints.holders or _traces_everything()):
        if not stepping.step_depth():
            settle(frame)
    elif not Steps.depths and len(_quiet) < MAX_QUIET:
        _quiet[id(code)] = code
        if seen != Settings.changes:
            _quiet.clear()
    return None


def _on_event(frame: FrameType, event: str, argument: Any) -> Any:
    if event == "line":
        code = own_code[id(frame.f_code)]
        line = frame.f_lineno or 0
        statement = code.text.statement_at(line)
        if Steps.depths or code.entry_gate or statement.first in code.gates:
            # A loop that stays on one line has an event at each jump back, wherever that lands.
            events.on_line(frame, code, line, statement.is_whole_loop and statement.first == statement.last)
    elif event == "exception":
        # Python itself gives the error its traceback only when a handler begins.
        events.on_raise(frame, BaseException.with_traceback(argument[1], argument[2]))
    return frame.f_trace


def _on_pause(frame: FrameType, event: str, argument: object) -> Any:
    seen = Settings.changes
    frame.f_trace = _on_event if own(frame.f_code) else None
    if frame.f_trace:
        _on_event(frame, event, argument)
    if event == "line" and seen == Settings.changes:
        events.interrupt(frame)
    return frame.f_trace
