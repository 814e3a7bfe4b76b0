"""One run of a query or a program, and what Python sees of its failure."""

from __future__ import annotations

import sys
from types import SimpleNamespace

from kedi_kernel import failures, fragments, wire
from kedi_kernel.tracing.frames import call_from_frames

from . import _worker, errors

__tracebackhide__ = True  # For pytest.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

    from kedi_kernel.tracing.frames import Awaiting

    from ._programs import Program
    from .configuration import Settings

TRACEBACK = "Traceback (most recent call last):\n"


def run(
    program: Program,
    name: str,
    names: dict[str, object],
    arguments: Collection[str],
    settings: Settings,
    callers: Awaiting | None = None,
    number: int | None = None,
) -> object:
    """`callers` are the frames that wait for this call on another thread, which may cancel it by `number`."""
    _worker.require_worker()
    tasks = sys.modules.get("kedi._tasks")
    holds_up_tools = getattr(tasks, "holds_up_tools", None)  # Another thread may be halfway through its import.
    asked = {
        "program": program.number(),
        "name": name,
        "number": number,
        "names": [[each, wire.export(names[each])] for each in {**dict.fromkeys(arguments), **names}],
        "argumentCount": len(arguments),
        "layers": settings.layers,
        "workers": settings.workers,
        "isWithinCall": bool(holds_up_tools and holds_up_tools()),
        "loopLimit": settings.loop_limit,
    }
    if program.line is None:
        reply = fragments.with_own_preludes(call_from_frames, _worker.API_CALLBACK, ["run", asked], callers)
    else:
        reply = call_from_frames(_worker.API_CALLBACK, ["run", asked], callers)
    if len(reply) > 1:
        raise _marked(_error_for(*reply), reply[1])
    return reply[0]


def _marked(error: BaseException, failure: dict[str, Any]) -> BaseException:
    vars(error)[failures.WAS_ANNOUNCED] = failure["wasAnnounced"]
    error.__traceback__ = failures.without_our_frames(error.__traceback__)
    return error


def _error_for(exception: BaseException | None, failure: dict[str, Any]) -> BaseException:
    """Every failure is a `KediExecutionError`, and one of the four common kinds is of its Python class too."""
    cause = exception or failures.exception_for({**failure, "number": None})
    if not isinstance(cause, Exception):
        return cause
    if isinstance(cause, errors.KediExecutionError):
        error = cause
    else:
        names = [kind.__name__ for kind in type(cause).__mro__]
        kind = next((failures.WRAPPERS[name] for name in names if name in failures.WRAPPERS), errors.KediExecutionError)
        error = kind(failure["message"])
        error.original = cause
    # It may have left another call already, which this one made through Python.
    heading, _, inner = (error.report or failure["heading"].removeprefix(f"{type(error).__name__}: ")).partition(
        TRACEBACK
    )
    # The heading comes first, since logs and pytest's summary show that line alone.
    error.report = f"{heading.rstrip()}\n{failure['traceback']}{inner}".rstrip()
    frames = failure["frames"]
    error.frames = (*[_frame_for(each) for each in frames if not each["isPython"]], *error.frames)
    error.python_traces = (*[_frame_for(each) for each in frames if each["isPython"]], *error.python_traces)
    return error


def _frame_for(frame: dict[str, Any]) -> SimpleNamespace:
    name = frame["name"]
    return SimpleNamespace(
        label=name,
        procedure_name=None if name.startswith("<") else name,
        span=SimpleNamespace(source_path=frame["path"], line=frame["line"], column=frame.get("column")),
        source_snippet=frame.get("source"),
    )
