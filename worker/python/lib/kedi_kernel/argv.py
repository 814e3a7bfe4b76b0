"""Tells whether the program has looked at `sys.argv`. That stays a plain list, and the first look ends the watch."""

from __future__ import annotations

import sys
from types import ModuleType

from .failures import OUR_FILES


class WatchedSys(ModuleType):
    @property
    def argv(self) -> object:
        if not sys._getframe(1).f_code.co_filename.startswith(OUR_FILES):
            self.__class__ = ModuleType  # type: ignore[assignment]
        return vars(self)["argv"]

    @argv.setter
    def argv(self, words: object) -> None:
        vars(self)["argv"] = words


def watch() -> None:
    sys.modules["sys"].__class__ = WatchedSys


def was_read() -> bool:
    return not isinstance(sys, WatchedSys)
