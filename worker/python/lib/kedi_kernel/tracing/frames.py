"""The program's Python frames, as the worker sees them: where they stand, and their variables."""

from __future__ import annotations

import sys
from itertools import count
from types import FunctionType

from .. import fragments, lanes
from ..contracts import supplied
from ..promises import Deferred
from ..wire import export
from .code import own, own_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType
    from typing import Any

#: Frames that wait for a callback, by the number that the worker knows them by.
waiting: dict[int, FrameType] = {}
_numbers = count(1)


def frames_of_request(frame: FrameType | None) -> Iterator[FrameType]:
    """From `frame` out to the worker's request that it serves."""
    request = lanes.Lane.answer.__code__
    while frame and frame.f_code is not request:
        yield frame
        frame = frame.f_back


def call_from_frames(callback: int, arguments: list[object], innermost: FrameType | list[FrameType] | None = None) -> Any:
    """Calls the worker with our frames, outermost first, as one more argument in front.

    A list, innermost first, is the stack of another thread that waits for this call.
    """
    stack = innermost if isinstance(innermost, list) else frames_of_request(innermost or sys._getframe(1))
    frames = {next(_numbers): frame for frame in stack if own(frame.f_code)}
    waiting.update(frames)
    try:
        places = [{"number": number, **_place(frame, frame.f_lineno)} for number, frame in reversed(frames.items())]
        return lanes.call_worker(callback, [places, *arguments])
    finally:
        for number in frames:
            del waiting[number]


def frame_variables(numbers: list[int]) -> list[list[list[object]] | None]:
    """None for a frame that has run on."""
    return [_variables(frame) if (frame := waiting.get(number)) else None for number in numbers]


def failed_frames(error: BaseException) -> list[dict[str, object]]:
    """The frames that an error has left, outermost first, with their variables."""
    frames: list[dict[str, object]] = []
    trace = vars(BaseException)["__traceback__"].__get__(error)
    while trace:
        if own(trace.tb_frame.f_code):
            frames.append({**_place(trace.tb_frame, trace.tb_lineno), "variables": _variables(trace.tb_frame)})
        trace = trace.tb_next
    return frames


def _place(frame: FrameType, line: int | None) -> dict[str, object]:
    code = frame.f_code
    return {
        "path": code.co_filename,
        "line": line or code.co_firstlineno,
        "name": None if own_code[id(code)].is_top else code.co_name,
        "globals": id(frame.f_globals),
    }


def _variables(frame: FrameType) -> list[list[object]]:
    names: dict[object, object] = {}
    local = frame.f_locals  # First, since before 3.13 this copies a fence's locals into its globals.
    if own_code[id(frame.f_code)].is_top:
        file = fragments.file_at(frame.f_code.co_filename)
        given = file.given if frame.f_globals is file.globals else file.globals
        for name, value in list(dict.items(frame.f_globals)):
            if type(name) is str and given.get(name, given) is not value and not _is_supplied(name, value):
                names[name] = value
    # A metaclass may give a class body a mapping whose methods are the program's.
    if local is not frame.f_globals and (type(local) is dict or frame.f_code.co_flags & 1):
        names.update(list(local.items()))
    return [[name, export(value)] for name, value in names.items() if type(name) is str and name[:2] != "__"]


def _is_supplied(name: str, value: object) -> bool:
    """Procedures and the names of annotations are in a fence's globals without being its variables.

    A shared variable that it has not read yet shows in the Kedi scope around it.
    """
    if type(value) is Deferred or supplied.get(name, supplied) is value:
        return True
    return type(value) is FunctionType and value.__code__.co_filename == "<kedi>"
