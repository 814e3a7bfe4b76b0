"""Carries errors between Python and the worker, in both directions."""

from __future__ import annotations

import builtins
import os
import sys

from kedi import errors

from .wire import hold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType
    from typing import Any, NoReturn

OUR_FILES = (os.path.dirname(os.path.dirname(__file__)) + os.sep, "<kedi>", "<frozen importlib")
MAX_MESSAGE_CHARS = 1 << 20
#: Marks an exception that stands for one of the worker's errors, so that the worker knows it again.
ERROR_NUMBER = "_kedi_error_number"
#: Marks the failure of a query that has had its stop.
WAS_ANNOUNCED = "_kedi_was_announced"
WRAPPERS = {
    "TypeError": errors.KediTypeExecutionError,
    "NameError": errors.KediNameError,
    "KeyError": errors.KediKeyExecutionError,
    "ValueError": errors.KediValueExecutionError,
}


def describe_failure(error: BaseException) -> dict[str, object]:
    failure = {
        "type": type(error).__name__,
        "classes": [kind.__name__ for kind in type(error).__mro__],
        "message": message_of(error),
        "frames": _frames(error),
        "exception": hold(error),
        "number": vars(error).pop(ERROR_NUMBER, None),
        "wasAnnounced": vars(error).get(WAS_ANNOUNCED, False),
    }
    if isinstance(error, SystemExit):
        code = error.code or 0
        failure.update({"exitCode": int(code), "message": ""} if isinstance(code, int) else {"exitCode": 1})
    elif isinstance(error, SyntaxError) and error.lineno and os.path.isfile(path := str(error.filename)):
        # Within a `.kedi` file, Python has counted from the start of the fragment.
        column = 1 if path.lower().endswith(".kedi") else max(error.offset or 1, 1)
        failure["syntax"] = {"path": os.path.abspath(path), "line": error.lineno, "column": column}
    elif isinstance(error, errors.KediParseError) and error.diagnostics and os.path.isfile(error.path):
        failure["syntax"] = {**vars(error.diagnostics[0]), "path": os.path.abspath(error.path)}
    elif isinstance(error, ImportError):
        # Pydantic raises an error of its own for a missing email-validator.
        missing = error if isinstance(error, ModuleNotFoundError) else error.__cause__
        if isinstance(missing, ModuleNotFoundError) and missing.name:
            from importlib.util import find_spec

            name, has_pip = missing.name.partition(".")[0], find_spec("pip") is not None
            failure["missingModule"] = {"name": name, "python": sys.executable, "hasPip": has_pip}
    return failure


def exception_for(failure: dict[str, Any]) -> BaseException:
    """What Python sees when a procedure or a capture fails: the original exception, where there was one."""
    error: BaseException | None = failure.pop("exception", None)  # Its traceback will hold `failure`.
    if error is None:
        name, message = failure["type"], failure["message"]
        builtin = getattr(builtins, name, None)
        error = (WRAPPERS.get(name) or builtin or getattr(errors, name, errors.KediExecutionError))(message)
        if name in WRAPPERS and builtin:
            vars(error)["original"] = builtin(message)
        vars(error).update(failure.get("attributes", {}))
    vars(error)[ERROR_NUMBER] = failure["number"]
    return error.with_traceback(None)


def raise_error(failure: dict[str, Any]) -> NoReturn:
    raise exception_for(failure)


def end_forked_child(error: BaseException) -> NoReturn:
    """A child that leaves its fragment has no program to go back to."""
    if isinstance(error, SystemExit) and isinstance(error.code or 0, int):
        os._exit(int(error.code or 0))
    sys.excepthook(type(error), error, error.__traceback__)
    os._exit(1)


def message_of(error: BaseException) -> str:
    try:
        text = error.msg if isinstance(error, SyntaxError) and error.msg else str(error)
    except Exception:
        return "(its message could not be read)"
    # Left out whole: a cut could leave half of a secret.
    return text if len(text) <= MAX_MESSAGE_CHARS else f"(a message of {len(text):,} characters)"


def without_our_frames(trace: TracebackType | None) -> TracebackType | None:
    kept = []
    while trace:
        if not trace.tb_frame.f_code.co_filename.startswith(OUR_FILES):
            kept.append(trace)
        trace = trace.tb_next
    for entry in reversed(kept):
        entry.tb_next, trace = trace, entry
    return trace


def _frames(error: BaseException) -> list[dict[str, object]]:
    frames: list[dict[str, object]] = []
    trace = error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        if not code.co_filename.startswith(OUR_FILES):
            frames.append({"path": code.co_filename, "line": trace.tb_lineno or 1, "name": code.co_name})
        trace = trace.tb_next
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        frames.append({"path": error.filename, "line": error.lineno, "name": "<module>"})
    return frames
