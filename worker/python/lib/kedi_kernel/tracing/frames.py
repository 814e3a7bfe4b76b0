"""The program's Python frames, as the worker sees them when Python calls it."""

from __future__ import annotations

import sys
from itertools import count

from .. import lanes
from . import stepping, tasks
from .code import own, own_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType
    from typing import Any

#: Frames that wait for a callback, by the number that the worker knows them by.
waiting: dict[int, FrameType] = {}
_numbers = count(1)


class Awaiting:
    """The stack of the coroutine that makes this, for a call that another thread makes on its behalf."""

    def __init__(self) -> None:
        self.frames = list(frames_of_request(sys._getframe(1)))
        self.marks = {"task": tasks.number_here(), "awaitsOn": lanes.number_here()}


def frames_of_request(frame: FrameType | None) -> Iterator[FrameType]:
    """From `frame` out to the worker's request that it serves."""
    request = lanes.Lane.answer.__code__
    while frame and frame.f_code is not request:
        yield frame
        frame = frame.f_back


def call_from_frames(callback: int, arguments: list[object], innermost: FrameType | Awaiting | None = None) -> Any:
    """Calls the worker with our frames, outermost first, as one more argument in front."""
    stack = innermost.frames if isinstance(innermost, Awaiting) else frames_of_request(innermost or sys._getframe(1))
    frames = {next(_numbers): frame for frame in stack if own(frame.f_code)}
    waiting.update(frames)
    try:
        places = [{"number": number, **place_of(frame, frame.f_lineno)} for number, frame in reversed(frames.items())]
        if places:
            marks = innermost.marks if isinstance(innermost, Awaiting) else _marks_here()
            places[-1].update((name, mark) for name, mark in marks.items() if mark is not None)
        return lanes.call_worker(callback, [places, *arguments])
    finally:
        for number in frames:
            del waiting[number]


def place_of(frame: FrameType, line: int | None) -> dict[str, object]:
    code = frame.f_code
    return {
        "path": code.co_filename,
        "line": line or code.co_firstlineno,
        "name": None if own_code[id(code)].is_top else code.co_name,
        "globals": id(frame.f_globals),
    }


def _marks_here() -> dict[str, int | None]:
    return {"task": tasks.number_here(), "endsStep": stepping.verdict_of_task()}
