"""Empties the globals that a fragment leaves behind, of all that its functions and generators cannot need.

Those hold the whole dictionary, where a closure would hold only what it names, and so does the traceback of an error
that it caught. One that is stored there makes a cycle, which would keep every variable until Python's next collection.
"""

from __future__ import annotations

from functools import cache
from sys import getrefcount, is_finalizing
from types import CodeType, FunctionType

from .compiling import QUERIES, REFLECTION, code_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

#: Code with one of these names may read any global.
READS_ANY_GLOBAL = REFLECTION | QUERIES | {"modules"}

#: The caller's variable, the list, `discard`'s variable and the call that counts.
_OWN_REFERENCES = 4

#: The names that a prelude's generator may yet read from the fragment that made it.
caller_names: set[str] = set()


def discard(held: list[dict[str, Any]], code: CodeType, shared: dict[str, Any]) -> None:
    """For when `code` has run in the globals that are `held`, which began as a copy of `shared`.

    The caller has one reference to them. They come in a list, since from 3.14 an argument may or may not count as one.
    """
    scope = held[0]
    if getrefcount(held[0]) <= _OWN_REFERENCES:
        return
    passing = _passing_names(code) - caller_names
    for name in [name for name in list(scope) if name in passing and name not in shared]:
        scope.pop(name, None)
    # Functions that call one another are left. If nothing else holds them or the globals, none can run again.
    functions = _functions_of(scope)
    # Each is held by the globals, by the list and by the call that counts.
    if getrefcount(held[0]) == _OWN_REFERENCES + len(functions) and set(map(getrefcount, functions)) == {3}:
        scope.clear()


class Later:
    """Calls `discard` when it is freed."""

    def __init__(self, scope: dict[str, Any], code: CodeType, shared: dict[str, Any]) -> None:
        self.scope, self.code, self.shared = scope, code, shared

    def __del__(self, is_finalizing: Callable[[], bool] = is_finalizing) -> None:
        scope = vars(self).pop("scope")
        if not is_finalizing():
            discard([scope], self.code, self.shared)


def _functions_of(scope: dict[str, Any]) -> list[FunctionType]:
    return [each for each in list(scope.values()) if type(each) is FunctionType and each.__globals__ is scope]


@cache
def _passing_names(code: CodeType) -> set[str]:
    """The globals that only the fragment's own top level uses. A name within a string may be an annotation's."""
    outer, *inner = code_within(code)
    if any(READS_ANY_GLOBAL.intersection(part.co_names) for part in (outer, *inner)):
        return set()
    texts = " ".join(text for part in (outer, *inner) for text in _strings_in(part.co_consts))
    words = set("".join(char if char.isalnum() or char == "_" else " " for char in texts).split())
    names = set(outer.co_names).difference(words, *(part.co_names for part in inner))
    return {name for name in names if not name.startswith("__")}


def _strings_in(constants: tuple[object, ...] | frozenset[object]) -> Iterator[str]:
    for constant in constants:
        if isinstance(constant, str):
            yield constant
        elif isinstance(constant, (tuple, frozenset)):
            yield from _strings_in(constant)
