"""The fields of an exception, read without its `__str__`."""

from __future__ import annotations

import gc
import sys

from .failures import ERROR_NUMBER, OUR_FILES
from .objects import stored_attributes
from .shapes import Fields, Items
from .storage import attributes, loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

MAX_FRAMES = 20
MAX_EAGER_PROBLEMS = 1000


class ErrorFields(Fields):
    pass


def fields_of(error: Any) -> ErrorFields:
    def own(name: str) -> Any:
        return vars(BaseException)[name].__get__(error)

    fields: dict[str, object] = {"args": own("args")}
    stored, assigned = stored_attributes(error), attributes(error)
    # The native classes have fields that are mostly unused, such as `OSError.filename2`.
    fields |= {name: item for name, item in stored.items() if item is not None or name in assigned}
    fields.pop(ERROR_NUMBER, None)
    if issubclass(type(error), BaseExceptionGroup):
        del fields["args"]  # They are its message and its exceptions again.
    elif type(error) is loaded("pydantic_core", "ValidationError"):
        fields = {"title": error.title, "errors": Problems(error)}
    cause, context = own("__cause__"), own("__context__")
    more = {
        "__notes__": assigned.get("__notes__"),
        "__cause__": cause,
        "__context__": None if context is cause or own("__suppress_context__") else context,
        "<traceback>": _places(own("__traceback__")) or None,
    }
    return ErrorFields(fields | {name: item for name, item in more.items() if item is not None})


def _places(trace: Any) -> list[str]:
    """The innermost frames that it has passed through, outermost first."""
    places = []
    while trace:
        code = trace.tb_frame.f_code
        path, name = str.__str__(code.co_filename), str.__str__(code.co_name)
        if not path.startswith(OUR_FILES):
            places.append(f"{path}:{trace.tb_lineno} in {'Python' if name in ('<module>', '<fence>') else name}")
        trace = trace.tb_next
    return places[-MAX_FRAMES:]


class Problems(Items):
    """What a Pydantic error found, as a list with an entry for each field. It is both that list and its shape."""

    def __init__(self, error: Any) -> None:
        self.error, self.size, self.base = error, error.error_count(), list
        self.is_costly = self.size > MAX_EAGER_PROBLEMS
        self.is_for_inspector = True

    def entries(self, start: int, count: int) -> list[tuple[Any, Any]]:
        return list(enumerate(map(_problem, _errors_of(self.error)[start : start + count]), start))

    def child(self, key: str | int) -> Any:
        self.value = [problem for _, problem in self.entries(0, self.size)]
        return super().child(key)


def _problem(found: dict[str, Any]) -> dict[str, object]:
    place = ".".join(map(str, found["loc"]))
    problem = {"loc": place, "msg": found["msg"], "type": found["type"]}
    if found["type"] != "missing":
        # Under its field's name, which may hide it.
        problem["input"] = {place: found["input"]} if place else found["input"]
    return problem


class _Prevented(BaseException):
    pass


def _errors_of(error: Any) -> list[dict[str, Any]]:
    """Pydantic words each message anew, with `str` of whatever a validator raised.

    Any Python function that this would call is ended as it starts. Pydantic then reports that to `unraisablehook`,
    where we arm ourselves again, and writes "<unprintable ...>".
    """

    def prevent(_frame: FrameType, event: str, _argument: object) -> None:
        if event == "call":
            raise _Prevented

    def rearm(unraisable: Any) -> None:
        if unraisable.exc_type is _Prevented:
            sys.setprofile(prevent)
        else:
            hook(unraisable)

    hook, profile, was_collecting = sys.unraisablehook, sys.getprofile(), gc.isenabled()
    gc.disable()  # A finalizer must not be prevented.
    sys.unraisablehook = rearm
    sys.setprofile(prevent)
    try:
        errors: list[dict[str, Any]] = error.errors(include_url=False, include_context=False)
    except (Exception, _Prevented):
        errors = []
    finally:
        sys.setprofile(profile)
        sys.unraisablehook = hook
        if was_collecting:
            gc.enable()
    return errors
