"""The rules by which expressions use NumPy, pandas and Polars. The library does the work, so the results are its own.

It is given only objects of its exact classes, with no `attrs` to copy, whose cells and labels call nothing back.
"""

from __future__ import annotations

import operator
from math import prod

from . import calls, checks, containers, operators, reads
from .adapters import Adapter, adapt
from .budget import spend
from .classes import profile_of
from .refusals import Refused, name_of, would
from ..storage import attributes, loaded
from ..wire import FIXED_TYPES
from ..tables import of_numpy
from ..tables.columns import Column, Series, Table
from ..tables.libraries import library_table, library_text, reader_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
#: Native code does about so many cells in the time of one step.
_CELLS_A_STEP = 16
_FACTS = {"shape", "ndim", "size", "dtype", "dtypes", "empty", "height", "width", "name", "columns", "index"}
_ROW_PICKERS = {"head", "tail"}
#: These read every cell, and take no argument but numbers and booleans.
_SUMMARIES = {
    *("sum", "mean", "min", "max", "any", "all", "argmin", "argmax", "count", "item", "tolist", "to_list", "to_dicts"),
    *("unique", "nunique", "n_unique", "value_counts", "isna", "notna", "is_null", "is_not_null", "null_count"),
}


def _table(value: object) -> Table:
    table = library_table(value)
    if table is None:
        raise would(f"run the code of this {name_of(value)}'s index or extension type")
    return table


def _columns(table: Table) -> list[tuple[Any, Column]]:
    spend(8 * table.names.size)
    return [(name, table.column(at)) for at, name in enumerate(table.names.cells())]


def _require_native(column: Column, use: checks.Use = checks.LOOKUP) -> None:
    """Checks the classes of its cells, without reading them."""
    if not column.is_native:
        raise would(f"run the code of the type {column.dtype}")
    if column.holds_objects:
        spend(column.size // _CELLS_A_STEP)
        cells = column.cells()
        for kind, cell in dict(zip(map(id, map(type, cells)), cells, strict=True)).items():
            if kind not in FIXED_TYPES and use is checks.LOOKUP:
                profile_of(cell).require((*use, "__getattr__"))
            elif kind not in FIXED_TYPES:
                checks.require_all([each for each in cells if id(type(each)) == kind], use)


def _twin(value: Any, whole: bool = True) -> Any:
    """The same data in an object that the library may work on. Without `whole`, only on its labels."""
    table = _table(value)
    for column in (table.names, *(level for _, level in table.index)):
        _require_native(column, checks.ANY)
    checks.require_all([name for name, _ in table.index], checks.ANY)
    if whole:
        for _, column in _columns(table):
            _require_native(column)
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
    return of_numpy.base_view(value) if _is_array(value) else value


def _is_array(value: object) -> bool:
    return reader_of(value) == ("numpy", {"table": "table_of", "shape": "shape_of_array"})


def _is_sensitive(name: object) -> bool:
    return bool(reads.Reads.find_stem(reads.name_of_key(name).lower()))


def _note_all(value: Any, use: checks.Use | None = checks.ANY) -> None:
    """For a result that keeps no cell's name. With a `use`, the library will also look into every cell."""
    if _is_array(value) and value.ndim > 1 and value.shape[-1] != 2:
        array = of_numpy.base_view(value)
        spend(array.size // _CELLS_A_STEP)
        value = reads.stand_for(value, array.reshape(-1))
    table = _table(value)
    labels = [level.cells() for _, level in table.index if not level.is_numeric]
    spend(sum(map(len, labels)))
    named_rows = [(at, label) for level in labels for at, label in enumerate(level) if _is_sensitive(label)]
    columns = _columns(table)
    for name, column in columns:
        spend(column.size // _CELLS_A_STEP)
        is_named = bool(reads.routes_to(value)) or _is_sensitive(name)
        if is_named or named_rows or (use and (reads.Reads.of_numbers or not column.is_numeric)):
            spend(column.size)
            cells = reads.take(value, name, column.cells())
            reads.take_members(cells, cells)
            for at, label in named_rows:
                reads.take(cells, label, cells[at])
            if use:
                checks.require_all(cells, use)
    if _is_array(value) and value.ndim > 0 and value.shape[-1] == 2 and value.dtype.kind in "OUST":
        spend(value.size)
        for pair in of_numpy.base_view(value).reshape(-1, 2).tolist():
            reads.take_members(pair, pair)


def _key(key: Any) -> Any:
    """An index, in a form that the library may be given."""
    kind = type(key)
    if kind is tuple or kind is list:
        spend(len(key))
        reads.take_members(key, key)
        return kind(map(_key, key))
    if library_table(key):
        _note_all(key)
        return _twin(key)
    return key if key is ... else checks.require(key, checks.ANY)


def _is_single(key: object) -> bool:
    return type(key) not in (slice, list, tuple) and key is not ... and not library_table(key)


def _quietly(function: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    """NumPy would warn of a division by zero, or call the program's handler for it."""
    if not callable(errstate := loaded("numpy", "errstate")):
        return function(*arguments, **named)
    with errstate(all="ignore"):
        return function(*arguments, **named)


def _size(value: Any) -> int:
    table = library_table(value)
    return 1 if table is None else value.size if _is_array(value) else table.size * table.names.size


def _operate(function: Callable[..., Any], operands: tuple[Any, ...]) -> Any:
    is_comparison = function in _COMPARISONS
    for operand in operands:
        if library_table(operand):
            _note_all(operand)
            is_number = all(column.is_numeric for _, column in _columns(_table(operand)))
        else:
            checks.require(operand, checks.ANY)
            is_number = profile_of(operand).store not in (str, bytes, list, tuple, range)
        if function is operator.matmul or not (is_number or is_comparison):
            raise Refused("budget", "the size of its result is not known; arrays and frames do arithmetic on numbers")
    twins = [_twin(operand) if library_table(operand) else operand for operand in operands]
    indexes = [attributes(twin)["_mgr"].axes[-1] for twin in twins if "_mgr" in attributes(twin)]
    if len(indexes) == 2 and not indexes[0].equals(indexes[1]):
        spend(len(indexes[0]) * len(indexes[1]) // _CELLS_A_STEP)
    if any(map(_is_array, twins)):
        shapes = [loaded("numpy", "shape")(twin) for twin in twins]
        spend(prod(loaded("numpy", "broadcast_shapes")(*shapes)) // _CELLS_A_STEP)
    return _quietly(function, *twins)


class _OfTable(Adapter):
    """Of a frame, a series or an index."""

    def length(self, value: Any) -> int:
        return _table(value).size

    def item(self, value: Any, key: Any) -> object:
        return self.pick(value, _key(key), None)

    def pick(self, value: Any, key: Any, by: str | None) -> Any:
        """`by` is `loc` or `iloc`. One column is taken before any row, so that each step has a name to note."""
        table, is_pandas = _table(value), "_mgr" in attributes(value)
        is_frame = type(table) is not Series
        if is_frame and type(key) is tuple and len(key) == 2 and (by or not is_pandas) and _is_single(key[1]):
            names = table.names.cells()
            by_position = by == "iloc" or (not is_pandas and type(key[1]) is not str)
            column = self.pick(value, _key(names[key[1]]) if by_position else key[1], None)
            if type(_table(column)) is Series:
                return self.pick(column, key[0], by)
        is_column = is_frame and by is None and (type(key) is str or (is_pandas and _is_single(key)))
        twin = _twin(value, whole=not is_column)
        if is_column:
            for at, name in enumerate(table.names.cells()):
                if name == key or (type(name) is tuple and name[0] == key):
                    _require_native(table.column(at))
        elif type(key) is not slice and not _is_single(key):
            spend(max(_size(value), len(key) * table.names.size) // _CELLS_A_STEP)
        found = (getattr(twin, by) if by else twin)[key]
        inner = library_table(found)
        if is_column:
            return reads.take(value, key, found)
        if inner and (is_frame or not _is_single(key)):
            if type(inner) is Series and is_frame:
                reads.take(value, inner.name, found)
            if by == "loc" and _is_single(key):  # The label's level may be gone from the result.
                reads.take(value, key, found)
            return reads.stand_for(value, found)
        labels = (
            [level.read([key % table.size])[0] for _, level in table.index] if by == "iloc" and type(key) is int else []
        )
        if by == "iloc" and type(key) is not int:
            _note_all(value, None)
        for name in labels or [key]:
            reads.take(value, name, found)
        return reads.take(None, table.name if type(table) is Series else None, found)

    def attribute(self, value: Any, name: str) -> object:
        table, is_pandas = _table(value), "_mgr" in attributes(value)
        is_frame = type(table) is not Series
        if is_pandas and name in ("loc", "iloc", "at", "iat"):
            return Indexer(value, "iloc" if name.startswith("i") else "loc")
        if name == "shape":
            return (table.size, table.names.size) if is_frame else (table.size,)
        if not any(name in vars(base) for base in type(value).__mro__):
            if is_pandas and is_frame and any(type(each) is str and each == name for each in table.names.cells()):
                return self.pick(value, name, None)
            raise AttributeError(f"'{name_of(value)}' object has no attribute '{name}'")
        if name == "dtypes" and is_frame:
            return {checks.hashed(name): column.dtype for name, column in _columns(table)}
        if name in ("dtype", "dtypes"):
            return table.column(0).dtype
        if name in _FACTS:
            return (
                reads.stand_for(value, found) if library_table(found := getattr(_twin(value, False), name)) else found
            )
        if name == "values":
            _note_all(value, None)
            return _twin(value).values
        raise self.refusal(value, name)

    def method(self, value: Any, name: str) -> Callable[..., object]:
        if name not in _SUMMARIES and name not in _ROW_PICKERS:
            raise self.refusal(value, name)

        def call(*positional: Any, **named: Any) -> object:
            is_simple = all(type(each) is int or type(each) is bool for each in (*positional, *named.values()))
            if not is_simple or len(positional) > 1:
                raise self.refusal(value, f"{name} with such arguments")
            twin = _twin(value)
            if name in _ROW_PICKERS:
                return reads.stand_for(value, getattr(twin, name)(*positional, **named))
            _note_all(value)
            spend(_size(value) if name.startswith("to") or "unique" in name or name == "value_counts" else 0)
            if name == "sum" and not all(column.is_numeric for _, column in _columns(_table(value))):
                spend(_size(value) ** 2 // _CELLS_A_STEP)
            if name == "mean" and _size(value) == 0:  # NumPy would print a warning among the program's output.
                return float("nan")
            return _quietly(getattr(twin, name), *positional, **named)

        return call

    def members(self, value: Any) -> Iterable[object]:
        table = _table(value)
        if type(table) is not Series:
            names = table.names.cells()
            return names if "_mgr" in attributes(value) else (self.pick(value, name, None) for name in names)
        _note_all(value, None)
        return iter(_twin(value))

    def contains(self, value: Any, member: Any) -> bool:
        table = _table(value)
        if type(table) is Series and "_mgr" not in attributes(value):
            _note_all(value)
        else:  # Among the labels.
            for column in [level for _, level in table.index] if type(table) is Series else [table.names]:
                checks.require_all([] if column.is_numeric else column.cells(), checks.ANY)
        return _key(member) in _twin(value, type(table) is Series)

    def operate(self, value: Any, function: Callable[..., object], *operands: Any) -> object:
        return _operate(function, operands)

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
        return _OfTable().pick(value.value, _key(key), value.by)


class _OfArray(_OfTable):
    def length(self, value: Any) -> int:
        return len(value)

    def item(self, value: Any, key: Any) -> object:
        key, array = _key(key), _twin(value, whole=False)
        parts = key if type(key) is tuple else (key,)
        if picking := [loaded("numpy", "shape")(part) for part in parts if type(part) is list or library_table(part)]:
            picked = prod(loaded("numpy", "broadcast_shapes")(*picking))
            spend(
                picked * (array.size // max(1, *array.shape[:1]) if len(picking) < array.ndim else 1) // _CELLS_A_STEP
            )
        if array.ndim > 0 and array.shape[-1] == 2 and array.dtype.kind in "OUST":
            _note_all(value, None)
        return reads.take(value, key if type(key) is str else 0, array[key])

    def attribute(self, value: Any, name: str) -> object:
        if name == "dtype":
            return of_numpy.dtype_name(value.dtype)
        if name in ("shape", "ndim", "size", "nbytes"):
            return getattr(value, name)
        if name != "T":
            raise self.refusal(value, name)
        _note_all(value, None)
        return _twin(value, whole=False).T

    def members(self, value: Any) -> Iterable[object]:
        _note_all(value, None)
        return iter(_twin(value, whole=False))

    def contains(self, value: Any, member: Any) -> bool:
        return bool(_operate(operator.eq, (value, member)).any())

    def check_truth(self, value: Any) -> None:
        if value.size == 1:
            _note_all(value)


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


class _OfScalar(Adapter):
    """Of NumPy's numbers, texts and dates, and pandas' own scalars."""

    FIELDS = frozenset(
        """year month day hour minute second microsecond nanosecond quarter dayofweek dayofyear days seconds
        microseconds left right real imag""".split()
    )
    METHODS = frozenset("item is_integer date time isoformat weekday isoweekday timestamp total_seconds".split())

    def text(self, value: Any) -> Any:
        """One of NumPy's texts as the built-in text that it is."""
        return of_numpy.built_in(value) if profile_of(value).store in (str, bytes) else None

    def check(self, value: Any, hooks: tuple[str, ...]) -> None:
        if (text := self.text(value)) is not None:
            checks.require(text, hooks)
        elif (text := library_text(value)) is None:
            raise would(f"run the code of this {name_of(value)}'s type or time zone")
        elif reads.Reads.of_numbers:
            reads.use_text(text)

    def check_truth(self, value: Any) -> None:
        self.check(value, checks.LOOKUP)

    def operate(self, value: Any, function: Callable[..., object], *operands: Any) -> object:
        if any(map(library_table, operands)):
            return _operate(function, operands)
        checks.require_all(operands, checks.ANY)
        is_sized = any(profile_of(each).store in (str, bytes, list, tuple) for each in operands)
        if is_sized and function not in _COMPARISONS and len(operands) == 2:
            own = [of_numpy.built_in(each) if (reader_of(each) or [""])[0] == "numpy" else each for each in operands]
            if not any(map(reader_of, own)):
                return operators.calculate(function, *own)
        return _quietly(function, *operands)

    def attribute(self, value: Any, name: str) -> object:
        if name == "dtype":
            return of_numpy.dtype_name(value.dtype)
        if name not in self.FIELDS:
            raise self.refusal(value, name)
        return getattr(checks.require(value, checks.ANY), name)

    def method(self, value: Any, name: str) -> Callable[..., object]:
        if (text := self.text(value)) is not None and name != "item":
            return calls.method(text, name)
        if name not in self.METHODS:
            raise self.refusal(value, name)
        return lambda *positional: calls.on_data(getattr(checks.require(value, checks.ANY), name), *positional)

    def length(self, value: Any) -> int:
        return len(value)

    def item(self, value: Any, key: Any) -> object:
        return super().item(value, key) if (text := self.text(value)) is None else containers.item(text, key)

    def contains(self, value: Any, member: Any) -> bool:
        checks.require_all((value, member), checks.ANY)
        return member in value

    def members(self, value: Any) -> Iterable[object]:
        return iter(checks.require(value, checks.ANY))


class _OfPlan(Adapter):
    def refusal(self, value: Any, method: str) -> BaseException:
        return would("run the query of this LazyFrame")


_NUMPY_SCALARS = """bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 longlong ulonglong intc uintc float16 float32
float64 longdouble complex64 complex128 datetime64 timedelta64 str_ bytes_"""
_INDEXES = "Index RangeIndex MultiIndex DatetimeIndex TimedeltaIndex PeriodIndex CategoricalIndex IntervalIndex"

for _module, _names, _adapter in (
    ("numpy", "ndarray", _OfArray()),
    ("numpy", "void", _OfRecord()),
    ("numpy", _NUMPY_SCALARS, _OfScalar()),
    ("pandas", f"DataFrame Series {_INDEXES}", _OfTable()),
    ("pandas", "Timestamp Timedelta Period Interval", _OfScalar()),
    ("pandas._libs.missing", "NAType", _OfScalar()),
    ("pandas._libs.tslibs.nattype", "NaTType", _OfScalar()),
    ("polars", "DataFrame Series", _OfTable()),
    ("polars", "LazyFrame", _OfPlan()),
    (__name__, "Indexer", _OfIndexer()),
):
    for _name in _names.split():
        adapt(_module, _name, _adapter)
