"""The rules for arrays, frames and series. The library does the work, so the results are its own."""

from __future__ import annotations

import operator
from math import prod

from ..storage import attributes, loaded
from ..tables import of_numpy
from ..tables.columns import Series
from ..tables.libraries import library_table
from . import (
    array_scalars,  # noqa: F401 - It registers its adapters.
    checks,
    reads,
)
from .adapters import Adapter, adapt
from .array_checks import (
    CELLS_A_STEP,
    cell_count,
    checked_key,
    columns_of,
    is_single,
    labels_in,
    note_all,
    note_picked,
    operate_on,
    quietly,
    require_cells,
    require_native,
    table_of,
    twin_of,
)
from .budget import spend
from .refusals import name_of, would

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_FACTS = {"shape", "ndim", "size", "dtype", "dtypes", "empty", "height", "width", "name", "columns", "index"}
_ROW_PICKERS = {"head", "tail"}
#: These read every cell, and take no argument but numbers and booleans.
_SUMMARIES = {
    *("sum", "mean", "min", "max", "any", "all", "argmin", "argmax", "count", "item", "tolist", "to_list", "to_dicts"),
    *("unique", "nunique", "n_unique", "value_counts", "isna", "notna", "is_null", "is_not_null", "null_count"),
    *("median", "std", "var", "idxmin", "idxmax", "isnull", "notnull", "duplicated"),
}
_COMPARING = {"value_counts", "duplicated", "median"}


class _OfTable(Adapter):
    """Of a frame, a series or an index."""

    def length(self, value: Any) -> int:
        return table_of(value).size

    def item(self, value: Any, key: Any) -> object:
        return self.pick(value, checked_key(key), None)

    def pick(self, value: Any, key: Any, by: str | None) -> Any:
        """`by` is `loc` or `iloc`. One column is taken before any row, so that each step has a name to note."""
        table, is_pandas = table_of(value), "_mgr" in attributes(value)
        is_frame = type(table) is not Series
        is_column = is_frame and by is None and (type(key) is str or (is_pandas and is_single(key)))
        twin = twin_of(value, whole=False)
        names = table.names.cells()
        if is_frame and type(key) is tuple and len(key) == 2 and (by or not is_pandas) and is_single(key[1]):
            by_position = by == "iloc" or (not is_pandas and type(key[1]) is not str)
            name = checked_key(names[key[1]]) if by_position else key[1]
            if names.count(name) == 1:
                return self.pick(self.pick(value, name, None), key[0], by)
        if not is_column:
            require_cells(table)
            if type(key) is not slice and not is_single(key):
                spend(max(cell_count(value), len(key) * len(names)) // CELLS_A_STEP)
        for at, name in enumerate(names if is_column else ()):
            if name == key or (type(name) is tuple and name[0] == key):
                require_native(table.column(at))
        found = (getattr(twin, by) if by else twin)[key]
        if not is_column:
            note_picked(value, key, by, found)
        # A label that picks from several levels is gone from the result.
        for label in labels_in(key) if by != "iloc" else ():
            reads.take(value, label, found)
        return found

    def attribute(self, value: Any, name: str) -> object:
        table, is_pandas = table_of(value), "_mgr" in attributes(value)
        is_frame = type(table) is not Series
        if is_pandas and name in ("loc", "iloc", "at", "iat"):
            return Indexer(value, "iloc" if name.startswith("i") else "loc")
        if name == "shape":
            return (table.size, table.names.size) if is_frame else (table.size,)
        if not any(name in vars(base) for base in type(value).__mro__):
            if is_pandas and is_frame and any(type(each) is str and each == name for each in table.names.cells()):
                return self.pick(value, name, None)
            raise AttributeError(f"'{name_of(value)}' object has no attribute '{name}'")
        if name in ("dtypes", "schema") and is_frame:
            return {checks.hashed(name): column.dtype for name, column in columns_of(table)}
        if name in ("dtype", "dtypes"):
            return table.column(0).dtype
        if name in _FACTS:
            return (
                reads.stand_for(value, found) if library_table(found := getattr(twin_of(value, False), name)) else found
            )
        if name == "values":
            note_all(value, None)
            return twin_of(value).values
        raise self.refusal(value, name)

    def method(self, value: Any, name: str) -> Callable[..., object]:
        if name not in _SUMMARIES and name not in _ROW_PICKERS:
            raise self.refusal(value, name)

        def call(*positional: Any, **named: Any) -> object:
            is_simple = all(type(each) is int or type(each) is bool for each in (*positional, *named.values()))
            if not is_simple or len(positional) > 1:
                raise self.refusal(value, f"{name} with such arguments")
            twin = twin_of(value)
            if name in _ROW_PICKERS:
                return reads.stand_for(value, getattr(twin, name)(*positional, **named))
            note_all(value)
            spend(cell_count(value) if name.startswith("to") or "unique" in name or name in _COMPARING else 0)
            if name == "sum" and not all(column.is_numeric for _, column in columns_of(table_of(value))):
                spend(cell_count(value) ** 2 // CELLS_A_STEP)
            # NumPy would print a warning among the program's output.
            if name in ("mean", "median", "std", "var") and cell_count(value) <= named.get("ddof", 0):
                return float("nan")
            return quietly(getattr(twin, name), *positional, **named)

        return call

    def members(self, value: Any) -> Iterable[object]:
        table = table_of(value)
        if type(table) is not Series:
            names = table.names.cells()
            return names if "_mgr" in attributes(value) else (self.pick(value, name, None) for name in names)
        note_all(value, None)
        return (cell for cell in twin_of(value))

    def contains(self, value: Any, member: Any) -> bool:
        table = table_of(value)
        if type(table) is Series and "_mgr" not in attributes(value):
            note_all(value)
        else:  # Among the labels.
            for column in [level for _, level in table.index] if type(table) is Series else [table.names]:
                checks.require_all([] if column.is_numeric else column.cells(), checks.ANY)
        return checked_key(member) in twin_of(value, type(table) is Series)

    def operate(self, value: Any, function: Callable[..., object], *operands: Any) -> object:
        return operate_on(function, operands)

    def check(self, value: Any, hooks: tuple[str, ...]) -> None:
        if hooks is not checks.LOOKUP:
            super().check(value, hooks)

    def check_truth(self, value: Any) -> None:
        """The library raises its error."""


class Indexer:
    """What `loc`, `iloc`, `at` and `iat` give."""

    def __init__(self, value: object, by: str) -> None:
        self.value, self.by = value, by


class _OfIndexer(Adapter):
    def item(self, value: Any, key: Any) -> object:
        return _OfTable().pick(value.value, checked_key(key), value.by)


class _OfArray(_OfTable):
    def length(self, value: Any) -> int:
        return len(value)

    def item(self, value: Any, key: Any) -> object:
        key, array = checked_key(key), twin_of(value, whole=False)
        parts = key if type(key) is tuple else (key,)
        if picking := [loaded("numpy", "shape")(part) for part in parts if type(part) is list or library_table(part)]:
            picked = prod(loaded("numpy", "broadcast_shapes")(*picking))
            spend(picked * (array.size // max(1, *array.shape[:1]) if len(picking) < array.ndim else 1) // CELLS_A_STEP)
        if array.ndim > 0 and array.shape[-1] == 2 and array.dtype.kind in "OUST":
            note_all(value, None)
        return reads.take(value, key if type(key) is str else 0, array[key])

    def attribute(self, value: Any, name: str) -> object:
        if name == "dtype":
            return of_numpy.dtype_name(value.dtype)
        if name in ("shape", "ndim", "size", "nbytes"):
            return getattr(value, name)
        if name != "T":
            raise self.refusal(value, name)
        note_all(value, None)
        return twin_of(value, whole=False).T

    def members(self, value: Any) -> Iterable[object]:
        note_all(value, None)
        return (cell for cell in twin_of(value, whole=False))

    def contains(self, value: Any, member: Any) -> bool:
        return bool(operate_on(operator.eq, (value, member)).any())

    def check_truth(self, value: Any) -> None:
        if value.size == 1:
            note_all(value)


class _OfRecord(Adapter):
    """Of a row of a structured array."""

    def length(self, value: Any) -> int:
        return len(value)

    def item(self, value: Any, key: Any) -> object:
        name = value.dtype.names[key] if type(key) is int and value.dtype.names else key
        if type(name) is not str:
            raise self.refusal(value, "__getitem__")
        return reads.take(value, name, value[name])

    def members(self, value: Any) -> Iterable[object]:
        return (self.item(value, name) for name in value.dtype.names or ())


class _OfPlan(Adapter):
    def refusal(self, value: Any, method: str) -> BaseException:
        return would("run the query of this LazyFrame")


_INDEXES = "Index RangeIndex MultiIndex DatetimeIndex TimedeltaIndex PeriodIndex CategoricalIndex IntervalIndex"

for _module, _names, _adapter in (
    ("numpy", "ndarray", _OfArray()),
    ("numpy", "void", _OfRecord()),
    ("pandas", f"DataFrame Series {_INDEXES}", _OfTable()),
    ("polars", "DataFrame Series", _OfTable()),
    ("polars", "LazyFrame", _OfPlan()),
    (__name__, "Indexer", _OfIndexer()),
):
    for _name in _names.split():
        adapt(_module, _name, _adapter)
