"""Adapts a library's module once the program imports it."""

from __future__ import annotations

import sys
from _thread import get_ident

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType


class _Finder:
    def __init__(self) -> None:
        self.adapters: dict[str, Callable[[ModuleType], object]] = {}
        #: The threads that are asking the other finders.
        self.finding: set[int] = set()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self.adapters or get_ident() in self.finding:
            return None
        from importlib.util import find_spec

        self.finding.add(get_ident())
        try:
            spec = find_spec(name)
        finally:
            self.finding.discard(get_ident())
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:  # One loader may serve many modules.
                    self.adapters[name](module)

            vars(spec.loader)["exec_module"] = exec_module
        return spec


_finder = _Finder()


def after_import(name: str, adapt: Callable[[ModuleType], object]) -> None:
    """At once, if a `sitecustomize` has imported it already."""
    if not _finder.adapters:
        sys.meta_path.insert(0, _finder)
    _finder.adapters[name] = adapt
    if name in sys.modules:
        adapt(sys.modules[name])
