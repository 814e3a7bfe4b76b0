"""What NumPy, pandas and Polars may be given, what that costs, and which names and texts it reads.

A library gets only objects of its exact classes, with no `attrs` to copy, whose cells and labels call nothing back.
"""

from __future__ import annotations

import operator
from math import prod

from ..storage import attributes, loaded
from ..tables import of_numpy
from ..tables.columns import Column, Series, Table
from ..tables.libraries import library_table, reader_of
from ..wire import FIXED_TYPES
from . import checks, reads
from .budget import spend
from .classes import profile_of
from .refusals import Refused, name_of, would

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
#: Native code does about so many cells in the time of one step.
CELLS_A_STEP = 16


def table_of(value: object) -> Table:
    table = library_table(value)
    if table is None:
        raise would(f"run the code of this {name_of(value)}'s index or extension type")
    return table


def columns_of(table: Table) -> list[tuple[Any, Column]]:
    spend(8 * table.names.size)
    return [(name, table.column(at)) for at, name in enumerate(table.names.cells())]


def require_native(column: Column, use: checks.Use = checks.LOOKUP) -> None:
    """Checks the classes of its cells, without reading them."""
    if not column.is_native:
        raise would(f"run the code of the type {column.dtype}")
    if column.holds_objects:
        spend(column.size // CELLS_A_STEP)
        cells = column.cells()
        for kind, cell in dict(zip(map(id, map(type, cells)), cells, strict=True)).items():
            if kind not in FIXED_TYPES and use is checks.LOOKUP:
                profile_of(cell).require((*use, "__getattr__"))
            elif kind not in FIXED_TYPES:
                checks.require_all([each for each in cells if id(type(each)) == kind], use)


def require_cells(table: Table) -> None:
    for _, column in columns_of(table):
        require_native(column)


def twin_of(value: Any, whole: bool = True) -> Any:
    """The same data in an object that the library may work on. Without `whole`, only on its labels."""
    table = table_of(value)
    for column in (table.names, *(level for _, level in table.index)):
        require_native(column, checks.ANY)
    checks.require_all([name for name, _ in table.index], checks.ANY)
    if whole:
        require_cells(table)
    stored = attributes(value)
    if "_mgr" in stored:
        twin = loaded("pandas", "Series" if type(table) is Series else "DataFrame")._from_mgr(
            stored["_mgr"], stored["_mgr"].axes
        )
        vars(twin).update({"_name": stored.get("_name")} if type(table) is Series else {})
        return twin
    if "_df" in stored:
        return loaded("polars", "DataFrame")._from_pydf(stored["_df"].clone())
    if "_s" in stored:
        return loaded("polars", "Series")._from_pyseries(stored["_s"].clone())
    return of_numpy.base_view(value) if is_array(value) else value


def is_array(value: object) -> bool:
    return reader_of(value) == ("numpy", {"table": "table_of", "shape": "shape_of_array"})


def is_sensitive(name: object) -> bool:
    return bool(reads.Reads.find_stem(reads.name_of_key(name).lower()))


def note_all(value: Any, use: checks.Use | None = checks.ANY) -> None:
    """For a result that keeps no cell's name. With a `use`, the library will also look into every cell."""
    if is_array(value) and value.ndim > 1 and value.shape[-1] != 2:
        array = of_numpy.base_view(value)
        spend(array.size // CELLS_A_STEP)
        value = reads.stand_for(value, array.reshape(-1))
    table = table_of(value)
    labels = [level.cells() for _, level in table.index if not level.is_numeric]
    spend(sum(map(len, labels)))
    named_rows = [(at, label) for level in labels for at, label in enumerate(level) if is_sensitive(label)]
    columns = columns_of(table)
    for name, column in columns:
        spend(column.size // CELLS_A_STEP)
        is_named = bool(reads.routes_to(value)) or is_sensitive(name)
        if is_named or named_rows or (use and (reads.Reads.of_numbers or not column.is_numeric)):
            spend(column.size)
            cells = reads.take(value, name, column.cells())
            reads.take_members(cells, cells)
            for at, label in named_rows:
                reads.take(cells, label, cells[at])
            if use:
                checks.require_all(cells, use)
    if is_array(value) and value.ndim > 0 and value.shape[-1] == 2 and value.dtype.kind in "OUST":
        spend(value.size)
        for pair in of_numpy.base_view(value).reshape(-1, 2).tolist():
            reads.take_members(pair, pair)


def checked_key(key: Any) -> Any:
    """An index, in a form that the library may be given."""
    kind = type(key)
    if kind is tuple or kind is list:
        spend(len(key))
        reads.take_members(key, key)
        return kind(map(checked_key, key))
    if library_table(key):
        note_all(key)
        return twin_of(key)
    return key if key is ... else checks.require(key, checks.ANY)


def is_single(key: object) -> bool:
    return type(key) not in (slice, list, tuple) and key is not ... and not library_table(key)


def labels_in(key: Any) -> list[object]:
    if type(key) is tuple:
        return [label for part in key for label in labels_in(part)]
    return [key] if is_single(key) else []


def note_picked(value: object, key: Any, by: str | None, found: object) -> None:
    """Notes the names above some rows or a cell that the result does not keep."""
    table, inner = table_of(value), library_table(found)
    levels = [level for _, level in table.index if not level.is_numeric]
    parts = key if type(key) is tuple else (key,)
    if by != "iloc" and any(type(part) is slice and str in (type(part.start), type(part.stop)) for part in parts):
        for level in levels:  # A range of labels compares them all.
            checks.require_all(level.cells(), checks.ANY)
    if type(table) is Series:
        reads.take(None, table.name, found)
    elif type(inner) is Series:
        reads.take(value, inner.name, found)
    if inner and (type(table) is not Series or not is_single(key)):
        reads.stand_for(value, found)
    elif type(table) is not Series or (by == "iloc" and type(key) is not int):
        note_all(value, None)
    elif type(key) is int and -table.size <= key < table.size:
        for label in [level.read([key % table.size])[0] for level in levels] or [key]:
            reads.take(value, label, found)


def quietly(function: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    """NumPy would warn of a division by zero, or call the program's handler for it."""
    if not callable(errstate := loaded("numpy", "errstate")):
        return function(*arguments, **named)
    with errstate(all="ignore"):
        return function(*arguments, **named)


def cell_count(value: Any) -> int:
    table = library_table(value)
    return 1 if table is None else value.size if is_array(value) else table.size * table.names.size


def operate_on(function: Callable[..., Any], operands: tuple[Any, ...]) -> Any:
    is_comparison = function in COMPARISONS
    for operand in operands:
        if library_table(operand):
            note_all(operand)
            is_number = all(column.is_numeric for _, column in columns_of(table_of(operand)))
        else:
            checks.require(operand, checks.ANY)
            is_number = profile_of(operand).store not in (str, bytes, list, tuple, range)
        if function is operator.matmul or not (is_number or is_comparison):
            raise Refused("budget", "the size of its result is not known; arrays and frames do arithmetic on numbers")
    twins = [twin_of(operand) if library_table(operand) else operand for operand in operands]
    indexes = [attributes(twin)["_mgr"].axes[-1] for twin in twins if "_mgr" in attributes(twin)]
    if len(indexes) == 2 and not indexes[0].equals(indexes[1]):
        spend(len(indexes[0]) * len(indexes[1]) // CELLS_A_STEP)
    if any(map(is_array, twins)):
        shapes = [loaded("numpy", "shape")(twin) for twin in twins]
        spend(prod(loaded("numpy", "broadcast_shapes")(*shapes)) // CELLS_A_STEP)
    return quietly(function, *twins)
