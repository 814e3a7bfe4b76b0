"""For the few operations whose callees cannot be told beforehand: stops any of the program's functions as it starts.

A profile function hears only of Python's calls, so this is no guard for operations in general.
"""

from __future__ import annotations

import _collections_abc
import sys

from .classes import is_generated_code, origin
from .refusals import would

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

#: What hashes and compares the standard values, and what answers `isinstance`.
_LIBRARIES = {"abc", "collections", "enum", "inspect", "ntpath", "pathlib", "posixpath", "pydantic", "typing", "uuid"}


class Shield:
    #: Not within a trace function, where Python calls no profile function.
    works = True


def shielded(function: Callable[..., Any], *arguments: object) -> Any:
    if not Shield.works:
        raise would("run unguarded")
    before = sys.getprofile()
    sys.setprofile(_stop_program)
    try:
        return function(*arguments)
    finally:
        sys.setprofile(before)


def _stop_program(frame: FrameType, event: str, _: object) -> None:
    if event != "call" or frame.f_globals is vars(_collections_abc):  # That module goes by another's name.
        return
    code = frame.f_code
    if origin(code, frame.f_globals).partition(".")[0] not in _LIBRARIES and not is_generated_code(code):
        raise would(f"run {code.co_qualname}")
