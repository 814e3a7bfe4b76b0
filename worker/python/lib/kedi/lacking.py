"""What a program is told when it reaches for a part of Kedi's Python API that we do not have."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def _message(what: str) -> str:
    return f"this debugger lacks {what}: its own kedi package has only a part of Kedi's Python API"


def lacks(what: str) -> NotImplementedError:
    return NotImplementedError(_message(what))


def missing(module: str, name: str) -> list[str]:
    """The end of a module's `__getattr__`.

    `from` replaces an AttributeError with words of its own, but in a package it first tries the name as a submodule.
    So each module passes for a package, with an empty path.
    """
    if name == "__path__":
        return []
    raise AttributeError(_message(f"{module}.{name}"))


class MissingModules:
    """Stands right behind the finder of ordinary files, so that no part of an installed Kedi mixes with ours."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> None:
        if name.startswith("kedi."):
            # Without a `name`, by which `from` would replace it and our report would advise installing something.
            raise ModuleNotFoundError(_message(name))

    @classmethod
    def install(cls) -> None:
        names = [getattr(finder, "__name__", "") for finder in sys.meta_path]
        sys.meta_path.insert(names.index("PathFinder") + 1 if "PathFinder" in names else len(names), cls)
