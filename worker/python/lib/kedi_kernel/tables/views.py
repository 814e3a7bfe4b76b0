"""A table in the order that someone has asked for. `worker/inspector/tables/` says which cells are hidden."""

from __future__ import annotations

import re
from operator import itemgetter

from ..describe import Describer
from ..shapes import Fields, Items, Shape
from ..storage import MISSING, loaded
from ..wire import hold, type_name
from . import of_records
from .cells import NUMBERS, plain, sort_key, text_in
from .columns import Column, Table
from .libraries import library_table, reader_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .columns import Positions


#: For a cell whose class may be named for a secret, as `Password` is.
HIDDEN = 1


class View:
    """The levels of the index count as its first columns."""

    def __init__(self, table: Table, find_stem: Callable[[str], object], budget: dict[str, int]) -> None:
        self.table, self.levels, self.find_stem = table, len(table.index), find_stem
        self.keys = [*(name for name, _ in table.index), *table.names.cells()]
        describer = Describer(budget, holds_objects=False)
        self.names = [describer.key(key) for key in self.keys]
        #: The rows that the filter keeps, and the same as they are sorted.
        self.kept: Positions = range(table.size)
        self.order: Positions = self.kept

    def column(self, at: int) -> Column:
        return self.table.index[at][1] if at < self.levels else self.table.column(at - self.levels)

    def labels(self, rows: Positions, budget: dict[str, int]) -> list[list[str]]:
        """For each level of the index that may hold a name, the text of each row's label."""
        describer = Describer(budget, holds_objects=False)
        levels = [level.read(rows) for _, level in self.table.index if not level.is_numeric]
        return [[describer.key(label) for label in level] for level in levels]


def open_table(value: object, stem: str, budget: dict[str, int]) -> dict[str, object]:
    """`stem` finds something in every name that may be sensitive."""
    describer, find_stem = Describer(budget, holds_objects=False), re.compile(stem).search

    def entries_of(row: object) -> Shape | None:
        """None for what is one cell. So is a record whose class's name may hide its fields."""
        description, shape = describer.node(row)
        if "text" in description and "table" not in description:
            return None
        return None if isinstance(shape, Fields) and find_stem(str.lower(description["type"])) else shape

    table = library_table(value)
    if table is None and describer.node(value)[1]:
        table = of_records.table_of(entries_of(value) or Items([value], list), entries_of)
    if table is None:
        return {"type": type_name(type(value)), "isLazy": reader_of(value) == ("polars", {"text": "text_of_plan"})}
    view = View(table, find_stem, budget)
    return {"view": hold(view), "size": table.size, "names": view.names, "levels": view.levels}


def read_page(view: View, start: int, count: int, columns: list[int], budget: dict[str, int]) -> dict[str, object]:
    rows = view.order[start : start + count]
    found = [view.column(at) for at in columns]
    return {
        "positions": list(rows),
        "labels": view.labels(rows, budget),
        "types": [column.dtype for column in found],
        "cells": [[_shown(cell, budget) for cell in column.read(rows)] for column in found],
    }


def _shown(cell: Any, budget: dict[str, int]) -> list[object]:
    kind = type(cell)
    if kind is str:
        return ["text", cell[: budget["chars"]]]
    if (kind is float and cell == cell) or (kind is int and cell.bit_length() <= 64):
        return ["number", repr(cell)]
    if cell is MISSING:
        return ["missing", ""]
    value = plain(cell)
    if kind is loaded("numpy", "str_"):
        return _shown(str.__str__(cell), budget)
    description = Describer(budget, holds_objects=False).tree(cell)
    if value is None or ((key := sort_key(value, 0)) and key[0] == NUMBERS and type(value) is not bool):
        return ["missing" if value is None else "number", description["text"]]
    return ["other", description]


def read_texts(
    view: View, column: int, start: int, count: int, with_numbers: bool, budget: dict[str, int]
) -> dict[str, object]:
    """What decides whether cells are hidden: the text of each, None if no name hides it, and else 0."""
    rows, chars = range(view.table.size)[start : start + count], budget["chars"]

    def sample(cell: Any) -> str | int | None:
        kind = type(cell)
        if kind is str:
            return str(cell[:chars])
        if kind is int or kind is float:
            return repr(cell) if with_numbers and (kind is float or cell.bit_length() < chars) else 0
        if (cell := plain(cell)) is None or type(cell) is bool:
            return None
        if view.find_stem(str.lower(type_name(type(cell)))):
            return HIDDEN
        text = text_in(cell)
        if text is None and with_numbers:
            text = Describer(budget, holds_objects=False).node(cell)[0].get("text")
        return 0 if text is None else text[:chars]

    return {"labels": view.labels(rows, budget), "texts": list(map(sample, view.column(column).read(rows)))}


def sort_rows(view: View, column: int | None, descending: bool, hidden: list[int], chars: int) -> None:
    """Rows whose cell is hidden or has no order come last, as they stand."""
    view.order = view.kept
    if column is None:
        return
    cells, left_out = view.column(column).cells(), set(hidden)
    by_kind: dict[int, list[tuple[Any, int]]] = {}
    last = []
    for at in view.kept:
        if at not in left_out and (key := sort_key(plain(cells[at]), chars)):
            by_kind.setdefault(key[0], []).append((key[1], at))
        else:
            last.append(at)
    groups = [sorted(by_kind[kind], key=itemgetter(0), reverse=descending) for kind in sorted(by_kind)]
    view.order = [at for group in groups for _, at in group] + last
