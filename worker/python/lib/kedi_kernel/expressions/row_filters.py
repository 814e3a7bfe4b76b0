"""A table's filter, as the body of a lambda whose parameters are the columns. The guards of expressions apply to it."""

from __future__ import annotations

import ast

from ..tables.cells import plain
from ..tables.views import View
from ..wire import FIXED_TYPES, hold
from . import checks, reads
from .adapters import Adapter, adapt
from .containers import error_text
from .operands import Unavailable
from .refusals import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

ROW = "row"
#: Takes the place of a hidden cell, so that what a row's fate depends on is on show.
HIDDEN = Unavailable("it reads a hidden cell")


class Filter:
    """The worker evaluates `filter(start, count, lambda ...)` for one batch of rows after another."""

    def __init__(self, view: View, named: dict[str, int], in_row: list[int] | None, sensitivity: str) -> None:
        self.view, self.named, self.in_row, self.sensitivity = view, named, in_row, sensitivity
        self.columns = sorted({*named.values(), *(in_row or ())})
        self.hidden: dict[int, set[int]] = {}
        #: By the start of each batch: the rows kept, how many read a hidden cell, how many failed, and the first error.
        self.batches: dict[int, tuple[list[int], int, int, str | None]] = {}

    def run(self, start: int, count: int, test: Callable[..., object]) -> None:
        rows = range(self.view.table.size)[start : start + count]
        cells = {at: self.cells(at, rows) for at in self.columns}
        arguments = [cells[at] for at in self.named.values()]
        if self.in_row is not None:
            keys = [(_key_of(self.view, at), cells[at]) for at in self.in_row]
            arguments.append([{key: column[each] for key, column in keys} for each in range(len(rows))])
        kept, hidden, failed, problem = [], 0, 0, None
        for position, *row in zip(rows, *arguments, strict=True):
            try:
                if checks.tested(test(*row)):
                    kept.append(position)
            except Refused as refusal:
                if refusal.message != HIDDEN.why:
                    raise
                hidden += 1
            except Exception as error:
                failed, problem = failed + 1, problem or error_text(error)
        self.batches[start] = kept, hidden, failed, problem

    def cells(self, column: int, rows: range) -> list[Any]:
        view, hidden = self.view, self.hidden[column]
        cells = [
            HIDDEN if at in hidden else plain(cell)
            for at, cell in zip(rows, view.column(column).read(rows), strict=True)
        ]
        for at, cell in zip(rows, cells, strict=True):
            # What an object holds is hidden by the names above it too.
            if id(type(cell)) not in FIXED_TYPES and cell is not HIDDEN:
                labels = [
                    reads.name_of_key(level.read([at])[0]) for _, level in view.table.index if not level.is_numeric
                ]
                names = [*(labels or [reads.POSITION]), view.names[column]]
                if self.sensitivity != "none" or any(reads.Reads.find_stem(name.lower()) for name in names):
                    reads.reach((self.sensitivity, *names), cell)
                    reads.reach((self.sensitivity, *reversed(names)), cell)
        return cells


class _OfFilter(Adapter):
    def method(self, value: Any, name: str) -> Callable[..., object]:
        return value.run if name == "__call__" else super().method(value, name)


adapt(__name__, "Filter", _OfFilter())


def _key_of(view: View, at: int) -> object:
    return view.keys[at] if type(view.keys[at]) is int else view.names[at]


def begin_filter(view: View, source: str, sensitivity: str) -> dict[str, object]:
    try:
        nodes = list(ast.walk(ast.parse(source.strip(), mode="eval")))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return {"problem": f"SyntaxError: {getattr(error, 'msg', error)}"}
    mentions = [node.id for node in nodes if type(node) is ast.Name]
    named = {name: at for at, name in enumerate(view.names) if name in mentions}
    in_row = None
    if ROW in mentions and ROW not in named:
        keys = [
            node.slice.value
            for node in nodes
            if type(node) is ast.Subscript and getattr(node.value, "id", "") == ROW and type(node.slice) is ast.Constant
        ]
        needs_all = len(keys) < mentions.count(ROW)
        in_row = [at for at in range(len(view.names)) if needs_all or _key_of(view, at) in keys]
    found = Filter(view, named, in_row, sensitivity)
    return {"filter": hold(found), "columns": found.columns, "parameters": [*named, *([] if in_row is None else [ROW])]}


def hide_cells(found: Filter, column: int, positions: list[int]) -> None:
    found.hidden[column] = set(positions)


def end_filter(found: Filter) -> dict[str, object]:
    batches = [found.batches[start] for start in sorted(found.batches)]
    found.view.kept = found.view.order = [position for kept, *_ in batches for position in kept]
    return {
        "kept": len(found.view.kept),
        "hidden": sum(batch[1] for batch in batches),
        "failed": sum(batch[2] for batch in batches),
        "problem": next((batch[3] for batch in batches if batch[3]), None),
    }


def clear_filter(view: View) -> None:
    view.kept = view.order = range(view.table.size)
