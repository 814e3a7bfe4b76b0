"""Kedi text that the interpreter has parsed: a query's docstring, a bound file, or a string."""

from __future__ import annotations

from types import SimpleNamespace

from . import _worker
from .errors import KediParseError

#: The interpreter's number for each, by its place and text.
parsed: dict[tuple[object, ...], int] = {}


class Program:
    """Parsed at once, so that an error shows where the program is defined. `line` is that of a query's function."""

    def __init__(self, source: str, path: str, name: str = "", line: int | None = None) -> None:
        self.source, self.path, self.name, self.line = source, path, name, line
        self._number: int | None = None
        if _worker.is_reachable():
            self.number()

    def __repr__(self) -> str:
        return f"<Kedi program {self.path}>"

    def number(self) -> int:
        if self._number is None:
            key = (self.source, self.path, self.name, self.line)
            known = parsed.get(key)
            self._number = parsed[key] = self._parse() if known is None else known
        return self._number

    def _parse(self) -> int:
        if self.line is None:
            verdict = _worker.ask("defineProgram", self.path, self.source)
        else:
            definition = {"name": self.name, "line": self.line, "docstring": self.source}
            verdict = _worker.ask("defineQuery", self.path, definition)
        if "report" in verdict:
            error = KediParseError(verdict["report"])
            error.diagnostics = tuple(SimpleNamespace(**each) for each in verdict["diagnostics"])
            error.path = self.path
            raise error
        return int(verdict["number"])
