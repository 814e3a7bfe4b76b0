"""Parsing and running a Kedi program that Python holds as text."""

from __future__ import annotations

import os

from . import _calls, lacking
from ._programs import Program
from .configuration import Options
from .errors import KediParseError

__tracebackhide__ = True  # For pytest.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, NoReturn

__all__ = ["KediParseError", "KediRuntime", "compile_program", "parse_program"]


def parse_program(source: str, source_path: str | os.PathLike[str] | None = None) -> Program:
    """`source_path` names the text in errors, and its imports are looked for beside that."""
    if not isinstance(source, str):
        raise TypeError(f"parse_program() takes the program's text, not a {type(source).__name__}")
    return Program(source.removeprefix("\ufeff"), os.path.abspath(source_path or "<memory>"))


def compile_program(
    program: Program, adapter: object = None, *, runtime_globals: Mapping[str, object] | None = None, **options: object
) -> KediRuntime:
    """The program runs with these options alone, and takes nothing from `configure` or `context`."""
    if not isinstance(program, Program):
        raise TypeError(f"compile_program() takes what parse_program() gives, not a {type(program).__name__}")
    runtime = KediRuntime(program, Options.of_runtime(options if adapter is None else {**options, "adapter": adapter}))
    runtime.set_initial_globals(runtime_globals or {})
    return runtime


class KediRuntime:
    """A program that is ready to run."""

    def __init__(self, program: Program, options: Options) -> None:
        self._program, self._options = program, options
        self._globals: dict[str, object] = {}
        self._is_closed = False

    def set_initial_globals(self, mapping: Mapping[str, object]) -> None:
        self._globals.update(mapping)

    def run_main(self) -> Any:
        """Runs the program from its start, and gives what its top level returns."""
        if self._is_closed:
            raise RuntimeError("this runtime has been closed")
        settings = self._options.alone()
        return _calls.run(self._program, "<program>", settings.names(self._globals, {}), self._globals, settings)

    def drain(self) -> None:
        """`run_main` returns only when its model calls have ended, so none is left to wait for."""

    async def aclose(self) -> None:
        self._is_closed = True
        self._globals.clear()

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"this debugger lacks KediRuntime.{name}")


def __getattr__(name: str) -> Any:
    return lacking.missing(__name__, name)
