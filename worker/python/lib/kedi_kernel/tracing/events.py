"""Tells the worker of the lines at which Python might stop. The worker decides, and holds the thread by not answering.

Both engines bring their events here.
"""

from __future__ import annotations

from .. import lanes
from ..failures import OUR_FILES
from . import stepping
from .code import Breakpoints, OwnCode, inline_code, own
from .files import Files, is_library_file
from .frames import call_from_frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType

#: Our functions that start the program and its threads.
STARTERS = ("run_main", "_run_as_lane")


class Settings:
    #: The worker's callback. A plain run has none.
    callback = 0
    #: Counts each change of what could stop Python.
    changes = 0
    #: Has the engine take up the settings for the thread of this frame, which has been waiting for the worker.
    refresh: Callable[[FrameType], None]


class Raises:
    #: Called in each frame of the program's that an exception reaches, before its handlers run. It may stop the thread.
    note: Callable[[FrameType, BaseException], None] | None = None
    #: Whether that is worth tracing every thread, which is its price on 3.11.
    are_traced = False
    #: On 3.11, the code whose frames are traced for it.
    matter_in: Callable[[CodeType], bool]


def may_meet_breakpoint() -> bool:
    """In code of a `.py` file that has not started yet."""
    return Breakpoints.in_file or (Files.any_own and bool(Breakpoints.functions))


def on_line(frame: FrameType, code: OwnCode, line: int, is_jump: bool = False) -> bool:
    """`is_jump` is for one that stays on its line. Gives whether the place matters without a step too."""
    if code.is_library and not serves_program(frame, needs_own_code=False):
        return bool(code.gates or code.entry_gate)
    statement = code.text.statement_at(line)
    offset = frame.f_lasti
    gate = code.gates.get(statement.first)
    entry_gate = code.entry_gate if code.entry_gate and offset == 2 * code.instructions.first else None
    is_step = stepping.ends_step(frame)
    if not (gate or entry_gate or is_step):
        return False
    if not (statement.is_whole_loop if is_jump else code.starts(statement, offset)):
        return False
    marks: dict[str, object] = {}
    may_stop = gate is not None and gate.may_stop(frame, marks)
    if entry_gate and entry_gate.may_stop(frame, marks):
        may_stop, marks["entered"] = True, [code.code.co_qualname, code.code.co_name]
    if may_stop or is_step:
        report(frame, statement.first, marks)
    return True


def on_raise(frame: FrameType, error: BaseException) -> None:
    if Raises.note and not lanes.is_forked():
        Raises.note(frame, error)


def interrupt(frame: FrameType) -> None:
    """A pause takes the next line of any code, since the busy one may be a comprehension or a library's."""
    if stepping.is_pausing() and serves_program(frame):
        report(frame, None)


def serves_program(innermost: FrameType, needs_own_code: bool = True) -> bool:
    """False in our code and in a library that we called. A library may run with no own code under it."""
    frame: FrameType | None = innermost
    while frame:
        path = frame.f_code.co_filename
        if path.startswith(OUR_FILES) and not path.startswith("<frozen importlib"):
            return not needs_own_code and frame.f_code.co_name in STARTERS
        if path.endswith(".kedi") or id(frame.f_code) in inline_code:
            return True
        if own(frame.f_code) and not is_library_file(path):
            return True
        frame = frame.f_back
    return not needs_own_code


def report(frame: FrameType, line: int | None, marks: dict[str, object] | None = None) -> None:
    """`line` is None in the middle of a statement. `marks` are the worker's `PythonMarks`."""
    if not lanes.is_forked():
        stepping.this_thread.step_depth = call_from_frames(Settings.callback, [line, marks or None], frame)
        Settings.refresh(frame)
