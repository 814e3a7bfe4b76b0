"""Proves, where it can, that a fragment cannot call a function with a breakpoint, so that it may run untraced.

A prelude function to which nothing but its name refers can be called only by code that has that name in it. If the
same holds for all the functions that name it, and for those that name them, then code without any of those names never
gets there. Everything else (a method, a callback, a decorated function) could be called from anywhere.
"""

from __future__ import annotations

import sys
from types import CodeType, FunctionType

from ..compiling import REFLECTION, code_within
from .code import Breakpoints, OwnCode, own_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

#: Names through which code could find a function without naming it.
FINDS_ANY_FUNCTION = REFLECTION | {"modules", "_getframe", "inspect", "gc"}

_names: dict[int, tuple[CodeType, frozenset[str]]] = {}


class _Callers:
    """The prelude functions that lead to a breakpoint. `functions` is None if other code does too."""

    latest: _Callers | None = None

    def __init__(self) -> None:
        self.holders = set(Breakpoints.holders)
        self.names = set(FINDS_ANY_FUNCTION)
        self.functions = self._find()

    def _find(self) -> list[OwnCode] | None:
        found = [own_code[key] for key in self.holders if not own_code[key].is_top]
        for own in found:  # Grows on the way.
            prelude = own.prelude
            if not prelude or own.code.co_qualname != own.code.co_name:
                return None
            self.names.add(own.code.co_name)
            for part in prelude[0].co_consts:
                if isinstance(part, CodeType) and not self.names.isdisjoint(_names_in(part)):
                    if id(part) not in own_code:
                        return None
                    if own_code[id(part)] not in found:
                        found.append(own_code[id(part)])
        return found


def may_reach_breakpoint(running: Iterable[CodeType], variables: dict[str, object] | None) -> bool:
    """`variables` are the globals of the fragment that is `running`, which are a copy of its prelude's."""
    callers = _Callers.latest
    if not callers or callers.holders != Breakpoints.holders:
        callers = _Callers.latest = _Callers()
    return (
        callers.functions is None
        or any(not callers.names.isdisjoint(_names_in(code)) for code in running)
        or not all(_is_only_named(own, variables or {}) for own in callers.functions)
    )


def _is_only_named(own: OwnCode, variables: dict[str, object]) -> bool:
    assert own.prelude
    name, names = own.code.co_name, own.prelude[1]
    function, unshared = names.get(name), object()
    if type(function) is not FunctionType or function.__code__ is not own.code:
        return False
    named = 1 + (variables is not names and variables.get(name) is function)
    return sys.getrefcount(function) - sys.getrefcount(unshared) == named


def _names_in(code: CodeType) -> frozenset[str]:
    if id(code) not in _names:
        _names[id(code)] = code, frozenset(name for part in code_within(code) for name in part.co_names)
    return _names[id(code)][1]
