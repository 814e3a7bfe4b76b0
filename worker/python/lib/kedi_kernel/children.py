"""Lets a process that `multiprocessing` spawns find the functions and classes of a prelude.

Pickle sends them by name, and a spawned child imports their module to find them. A prelude's module has no file, so the
child is given its text, and runs it when one of its names is first wanted.
"""

from __future__ import annotations

import os
import sys

from . import fragments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ARRIVAL = "import sys; sys.path.insert(0, library); from kedi_kernel.children import adopt; adopt(preludes, arguments)"


class Inheritance:
    """Unpickling it makes the child adopt our files. The child's path is not set by then, so it names none of ours."""

    def __reduce__(self) -> tuple[object, ...]:
        given = {
            "library": os.path.dirname(os.path.dirname(__file__)),
            "preludes": fragments.preludes.copy(),
            "arguments": dict(fragments.program_arguments),
        }
        return exec, (ARRIVAL, given)


def provide_for_children(spawn: Any) -> None:
    """`spawn` is `multiprocessing.spawn`, which the fork server uses too."""
    usual = spawn.get_preparation_data

    def get_preparation_data(name: str) -> dict[str, object]:
        data: dict[str, object] = usual(name)
        return data | {"kedi": Inheritance()} if fragments.preludes else data

    spawn.get_preparation_data = get_preparation_data


def adopt(preludes: dict[str, tuple[str, int, str]], arguments: dict[str, object]) -> None:
    """In the child, which may have children in turn."""
    provide_for_children(sys.modules["multiprocessing.spawn"])
    fragments.program_arguments.update(arguments)
    fragments.preludes.update(preludes)
    for name, prelude in preludes.items():
        LatePrelude(name, *prelude)


class LatePrelude:
    def __init__(self, module_name: str, path: str, line: int, text: str) -> None:
        self.path, self.line, self.text = path, line, text
        self.file = fragments.File(path, name=module_name)
        self.file.globals["__getattr__"] = self.find
        self.has_run = False
        self.problem = "the prelude does not define it there"

    def find(self, name: str) -> object:
        """Never fails for a name of the program's: a pool whose worker cannot unpickle its task waits for ever."""
        if name.startswith("__"):
            raise AttributeError(name)
        if not self.has_run:
            self.has_run = True
            self._run()
        if name in self.file.globals:
            return self.file.globals[name]
        message = f"{name} of {os.path.basename(self.path)} cannot be used in a spawned process: {self.problem}"

        def refuse(*_: object, **__: object) -> None:
            raise RuntimeError(message)

        return type(name, (), {"__init__": refuse})

    def _run(self) -> None:
        # As while a child imports `__main__`, this refuses to start processes, each of which would start more.
        process = vars(sys.modules["multiprocessing.process"].current_process())
        was_inheriting, process["_inheriting"] = process.get("_inheriting", False), True
        try:
            fragments.adopt_file(self.path, self.file)
            fragments.run_prelude(self.path, self.line, self.text, [], [], [])
        except BaseException as error:
            self.problem = f"there the prelude ended with {type(error).__name__}: {error}"
        finally:
            process["_inheriting"] = was_inheriting
