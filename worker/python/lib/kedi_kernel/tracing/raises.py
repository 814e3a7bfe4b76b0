"""Stops for errors: in the frames that one has ended, at the end of a thread, and as one is raised."""

from __future__ import annotations

from .. import failures, lanes, wire
from . import variables
from .code import own
from .events import Raises, Settings, serves_program
from .frames import call_from_frames, place_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType

#: These end loops and awaits, and are no errors.
ENDS_ITERATION = (StopIteration, StopAsyncIteration)


class _Watch:
    callback = 0
    every_raise = False


def configure(callback: int, every_raise: bool, has_cleanups: bool) -> None:
    """`has_cleanups` if some `.py` file of the run may change variables while an error unwinds."""
    _Watch.callback, _Watch.every_raise = callback, every_raise
    Raises.are_traced = every_raise or has_cleanups
    Raises.note, Raises.matter_in = _note if Raises.are_traced else None, _matter_in


def report_uncaught(error: BaseException) -> None:
    """For an error that is about to end a thread of the program's. Kedi's own have had their stop."""
    is_ours = failures.ERROR_NUMBER in vars(error) or vars(error).get(failures.WAS_ANNOUNCED)
    if not (is_ours or isinstance(error, SystemExit) or lanes.is_forked()):
        lanes.call_worker(_Watch.callback, [[], _described(error, is_uncaught=True)])


def failed_frames(error: BaseException) -> list[dict[str, object]]:
    """The frames that an error has left, outermost first, with their variables as they were when it reached them."""
    from .cleanups import as_raised

    entries = _traceback_of(error)
    places: list[dict[str, object]] = []
    modules: set[int] = set()
    for at, (frame, line) in enumerate(entries):
        if not own(frame.f_code):
            continue
        ended: dict[str, object] = {
            "variables": as_raised(variables.locals_of(frame), [(frame, line)], is_globals=False),
            "callers": variables.library_frames(frame, (entries[each] for each in reversed(range(at)))),
        }
        if variables.is_in_file(frame) and id(frame.f_globals) not in modules:
            modules.add(id(frame.f_globals))
            of_module = [each for each in entries if each[0].f_globals is frame.f_globals]
            ended["globals"] = as_raised(variables.globals_of(frame), of_module, is_globals=True)
        places.append({**place_of(frame, line), "ended": ended})
    return places


def _matter_in(code: CodeType) -> bool:
    return _Watch.every_raise or bool(code.co_exceptiontable)


def _note(frame: FrameType, error: BaseException) -> None:
    code, kind = own(frame.f_code), type(error)
    if not code or not issubclass(kind, Exception) or issubclass(kind, ENDS_ITERATION) or kind is RecursionError:
        return
    try:
        if frame.f_code.co_exceptiontable and not code.is_library:
            from .cleanups import keep

            keep(frame, code)
        if _Watch.every_raise and serves_program(frame) and not _has_passed_program(error):
            call_from_frames(_Watch.callback, [_described(error, is_uncaught=False)], frame)
            Settings.refresh(frame)
    except RecursionError:  # The program's own error must go on, however deep its stack is.
        return


def _has_passed_program(error: BaseException) -> bool:
    trace = vars(BaseException)["__traceback__"].__get__(error)
    while trace and (trace := trace.tb_next):
        if own(trace.tb_frame.f_code):
            return True
    return False


def _traceback_of(error: BaseException) -> list[tuple[FrameType, int | None]]:
    entries: list[tuple[FrameType, int | None]] = []
    trace = vars(BaseException)["__traceback__"].__get__(error)
    while trace:
        # A frame that catches the error and raises it by name is listed again.
        if entries and entries[-1][0] is trace.tb_frame:
            entries.pop()
        entries.append((trace.tb_frame, trace.tb_lineno))
        trace = trace.tb_next
    return entries


def _described(error: BaseException, is_uncaught: bool) -> dict[str, object]:
    name, message = wire.type_name(type(error)), failures.message_of(error)
    return {"type": name, "message": message, "exception": wire.hold(error), "isUncaught": is_uncaught}
