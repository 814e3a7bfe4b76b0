"""Fits python-dotenv to a run, once the program imports it.

The launch has read `.env` and set PYTHON_DOTENV_DISABLED, so that no library or child process reads it again over the
launch's choices. A file that the program asks for must load all the same, and its secrets must be masked.
"""

from __future__ import annotations

import os
import sys

from . import lanes, wire
from .import_hooks import after_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

MODULE = "dotenv.main"


class UntracedSys:
    """Under a tracer `find_dotenv` starts at another folder, so a breakpoint would change the file that it finds."""

    def __getattr__(self, name: str) -> object:
        return (lambda: None) if name == "gettrace" else getattr(sys, name)


class Adapter:
    """`callback` takes a file's variables, and returns once their secrets are masked."""

    def __init__(self, callback: int, rules: dict[str, Any]) -> None:
        self.callback = callback
        self.rules = rules

    def adapt(self, module: Any) -> None:
        if not hasattr(module, "DotEnv"):
            return
        read = module.DotEnv.dict

        def read_and_mask(file: Any) -> dict[str, str | None]:
            values: dict[str, str | None] = read(file)
            if not lanes.is_forked():
                lanes.call_worker(self.callback, [wire.encode(values)])
            return values

        def load_dotenv(
            dotenv_path: object = None,
            stream: object = None,
            verbose: bool = False,
            override: bool = False,
            interpolate: bool = True,
            encoding: str | None = "utf-8",
        ) -> bool:
            is_named = dotenv_path is not None or stream is not None
            if self.rules["isOff"] or not (is_named or override):
                return False
            path = dotenv_path if is_named else self.rules.get("file")
            file = module.DotEnv(
                path, stream=stream, verbose=verbose, override=override, interpolate=interpolate, encoding=encoding
            )
            leave_out(file, self.rules["removed" if is_named else "launched"])
            return bool(file.set_as_environment_variables())

        module.DotEnv.dict = read_and_mask
        module.load_dotenv = load_dotenv
        module.sys = UntracedSys()


def leave_out(file: Any, names: list[str]) -> None:
    """Before references expand, so that a removed name does not come back within another's value."""
    parse = file.parse

    def parse_others() -> Iterator[tuple[str, str | None]]:
        return (pair for pair in parse() if (pair[0].upper() if os.name == "nt" else pair[0]) not in names)

    file.parse = parse_others


def adapt_dotenv(callback: int, rules: dict[str, Any]) -> None:
    after_import(MODULE, Adapter(callback, rules).adapt)
    # A `sitecustomize` may have imported it already.
    if MODULE in sys.modules:
        vars(sys.modules["dotenv"])["load_dotenv"] = sys.modules[MODULE].load_dotenv
