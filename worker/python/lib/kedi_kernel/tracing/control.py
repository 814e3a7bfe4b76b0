"""Tells the worker of the lines at which Python might stop. The worker decides, and holds the thread by not answering.

A thread is traced only while it steps through Python or may come to a breakpoint.
"""

from __future__ import annotations

import sys
import threading

from .. import lanes
from . import frames as tracing_frames
from . import threads as tracing_threads
from ..failures import OUR_FILES
from .callers import may_reach_breakpoint
from .code import Breakpoints, own_code, set_breakpoints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

#: The worker's `ANY_DEPTH`.
ANY_DEPTH = 1 << 30


class _Settings:
    callback = 0
    changes = 0
    #: By lane: its step may end in a frame with at most this many of the program's Python frames around it.
    step_depths: dict[int, int] = {}  # noqa: RUF012
    pausing: frozenset[int] = frozenset()


class _Thread(threading.local):
    #: Replaces the lane's step depth until its next request. A thread of the program's own has no other.
    step_depth: int | None = None


_thread = _Thread()


def configure(callback: int, lines: list[list[Any]], step_depths: list[tuple[int, int]], pausing: list[int]) -> None:
    """Runs on the inspector's thread. A lane that waits takes up the settings itself when it goes on."""
    _Settings.callback = callback
    _Settings.step_depths = dict(step_depths)
    _Settings.pausing = frozenset(pausing)
    set_breakpoints({path: frozenset(numbers) for path, numbers in lines})
    Breakpoints.ever_traced |= bool(step_depths)
    _Settings.changes += 1
    if not Breakpoints.ever_traced:
        return
    _trace_new_threads()
    tops = sys._current_frames()
    for number, ident in list(lanes.thread_idents.items()):
        top = tops.get(ident)
        if top is None or top.f_code.co_qualname in ("Channel.receive", "Lane.serve"):
            continue
        if _trace_lane(number, top):
            tracing_threads.install(ident, _on_call, _trace_missed_frames)


def _trace_lane(lane_number: int, innermost: FrameType) -> bool:
    if lane_number in _Settings.pausing:
        _interrupt(innermost)
    return _attach(innermost, _Settings.step_depths.get(lane_number, 0))


def _trace_missed_frames(ident: int) -> None:
    """A thread runs on until its tracer is in place, and the frames that it entered meanwhile are not traced."""
    top = sys._current_frames().get(ident)
    for number, each in list(lanes.thread_idents.items()):
        if top and each == ident:
            _trace_lane(number, top)


def settle(about_to_run: CodeType | None = None) -> None:
    """Turns this thread's tracing on or off, before the program's code starts or goes on."""
    _thread.step_depth = None
    _trace_new_threads()
    _switch(sys._getframe(1), about_to_run)


def _trace_new_threads() -> None:
    if threading.gettrace() in (None, _on_call):
        threading.settrace(_on_call if Breakpoints.in_function else None)  # type: ignore[arg-type, unused-ignore]


def _switch(innermost: FrameType, about_to_run: CodeType | None = None) -> None:
    """Goes round again if the settings changed meanwhile, since it may have undone what `configure` installed."""
    seen = -1
    while seen != _Settings.changes:
        seen = _Settings.changes
        is_needed = _attach(innermost, _step_depth(), about_to_run)
        if is_needed != (sys.gettrace() is _on_call):
            sys.settrace(_on_call if is_needed else None)


def _step_depth() -> int:
    if _thread.step_depth is not None:
        return _thread.step_depth
    lane = lanes.this_thread.lane
    return _Settings.step_depths.get(lane.number, 0) if lane else 0


def _attach(innermost: FrameType, step_depth: int, about_to_run: CodeType | None = None) -> bool:
    """Traces the frames that are under way. Gives whether their thread must be traced."""
    is_needed = step_depth > 0 or id(about_to_run) in Breakpoints.holders
    running = [about_to_run] if about_to_run else []
    for frame in tracing_frames.frames_of_request(innermost):
        if frame.f_code.co_filename.endswith(".kedi"):
            running.append(frame.f_code)
        if id(frame.f_code) in own_code and (step_depth > 0 or id(frame.f_code) in Breakpoints.holders):
            is_needed = True
            if frame.f_trace is not _on_pause:
                frame.f_trace = _FrameTracer(frame, is_under_way=True)
    if is_needed or not Breakpoints.in_function:
        return is_needed
    lane = lanes.this_thread.lane
    return may_reach_breakpoint(running, lane.variables if lane else None)


def _interrupt(innermost: FrameType) -> None:
    """A pause takes the next line of any frame under way, since the busy one may be a comprehension or a library's."""
    frames = list(tracing_frames.frames_of_request(innermost))
    if any(frame.f_code.co_filename.endswith(".kedi") for frame in frames):
        for frame in frames:
            if not frame.f_code.co_filename.startswith(OUR_FILES):
                frame.f_trace = _on_pause


def _on_pause(frame: FrameType, event: str, argument: object) -> Any:
    tracer = _FrameTracer(frame, is_under_way=True) if id(frame.f_code) in own_code else None
    frame.f_trace = tracer
    lane = lanes.this_thread.lane
    if event == "line" and lane and lane.number in _Settings.pausing and _step_depth():
        _report(frame, frame.f_lineno if tracer else None)
    elif tracer:
        tracer(frame, event, argument)
    return frame.f_trace


def _on_call(frame: FrameType, _event: str, _argument: object) -> Any:
    key = id(frame.f_code)
    if key in own_code:
        if key in Breakpoints.holders or _ends_step(frame):
            # A generator that goes on keeps its place.
            return _FrameTracer(frame, is_under_way=frame.f_trace is not None)
    elif _Settings.pausing and frame.f_back and frame.f_back.f_trace is _on_pause:
        # The interrupted line may never end, if its loop is in this call.
        return None if frame.f_code.co_filename.startswith(OUR_FILES) else _on_pause
    elif not Breakpoints.holders and not _step_depth():
        _switch(frame)
    return None


def _ends_step(innermost: FrameType) -> bool:
    room = _step_depth()
    frame: FrameType | None = innermost
    while frame and 0 <= room < ANY_DEPTH:
        room -= id(frame.f_code) in own_code
        frame = frame.f_back
    return room >= 0


class _FrameTracer:
    """Turns one frame's line events into one for each statement, however many lines it has."""

    def __init__(self, frame: FrameType, is_under_way: bool) -> None:
        self.fence = own_code[id(frame.f_code)].fence
        self.line = self.fence.statement_at(frame.f_lineno or 0)[0] if is_under_way else 0
        self.instruction = frame.f_lasti

    def __call__(self, frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line":
            line, is_loop = self.fence.statement_at(frame.f_lineno)
            is_new = line != self.line or (is_loop and frame.f_lasti <= self.instruction)
            self.line, self.instruction = line, frame.f_lasti
            has_breakpoint = line in Breakpoints.lines.get(frame.f_code.co_filename, ())
            if is_new and line >= self.fence.source.line and (has_breakpoint or _ends_step(frame)):
                _report(frame, line)
        return frame.f_trace


def _report(frame: FrameType, line: int | None) -> None:
    """`line` is None in the middle of a statement."""
    if lanes.is_forked():
        return sys.settrace(None)
    _thread.step_depth = tracing_frames.call_from_frames(_Settings.callback, [line], frame)
    return _switch(frame)
