"""pandas' frames, series and indexes, read from their blocks.

Its own indexing calls a subclass's constructor, copies `attrs` deeply and asks extension arrays for their cells.
"""

from __future__ import annotations

from ..storage import MISSING, attributes, lineage, loaded, slot
from ..wire import type_name
from . import of_numpy
from .columns import Column, Series, Table, has_native_zone, listed, unreadable, zipped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .columns import Positions


def table_of_frame(frame: Any) -> Table:
    manager = attributes(frame)["_mgr"]
    names, index = map(levels_of, manager.axes)
    places = {at: (block, row) for block in manager.blocks for row, at in enumerate(block.mgr_locs.as_array.tolist())}
    size = index[0][1].size

    def column(at: int) -> Column:
        block, row = places[at]
        return column_of(block.values, size, row)

    return Table(size, zipped([level for _, level in names]), column, _labels(manager.axes[1], index))


def table_of_series(series: Any) -> Table:
    stored = attributes(series)
    (axis,), (block,) = stored["_mgr"].axes, stored["_mgr"].blocks
    index = levels_of(axis)
    return Series(stored.get("_name"), column_of(block.values, index[0][1].size), _labels(axis, index))


def table_of_index(index: Any) -> Table:
    return Series(attributes(index).get("_name"), zipped([level for _, level in levels_of(index)]))


def table_of_array(array: Any) -> Table | None:
    return Series(None, column_of(array, len(array))) if _reader_of(array) else None


def _labels(axis: Any, levels: list[tuple[Any, Column]]) -> list[tuple[Any, Column]]:
    """None where the labels only repeat the positions."""
    stored = attributes(axis)
    counts = stored.get("_range")
    if type(counts) is range and counts == range(len(counts)) and stored.get("_name") is None:
        return []
    fallbacks = ["index"] if len(levels) == 1 else [f"level_{at}" for at in range(len(levels))]
    return [(other if name is None else name, level) for (name, level), other in zip(levels, fallbacks, strict=True)]


def levels_of(index: Any) -> list[tuple[Any, Column]]:
    stored = attributes(index)
    if "_levels" in stored:
        parts = zip(stored["_names"], stored["_levels"], stored["_codes"], strict=True)
        return [(name, _coded(codes, level)) for name, level, codes in parts]
    if "_range" in stored:
        return [(stored.get("_name"), listed(stored["_range"], "int64"))]
    values = stored["_data"]
    if not _is_numpy(values) and not _reader_of(values):
        raise TypeError("only the program's code can tell how long its index is")
    return [(stored.get("_name"), column_of(values, len(values)))]


def column_of(values: Any, size: int, row: int = 0) -> Column:
    """`row` picks among the columns that one block holds together."""
    if _is_numpy(values):
        return of_numpy.column_of(_row(values, row))
    read = _reader_of(values)
    return (read and read(values, row)) or unreadable(str.__str__(type_name(type(values))), size)


def _is_numpy(values: object) -> bool:
    return any(base is loaded("numpy", "ndarray") for base in lineage(type(values)))


def _reader_of(values: object) -> Callable[[Any, int], Column | None] | None:
    name = str.__str__(type_name(type(values)))
    return _ARRAYS.get(name) if type(values) is loaded("pandas.arrays", name) else None


def _row(array: Any, row: int) -> Any:
    array = of_numpy.base_view(array)
    return array[row] if array.ndim == 2 else array


def _coded(codes: Any, categories: Any) -> Column:
    """The code -1 is a missing value."""
    labels = zipped([level for _, level in levels_of(categories)])

    def read(at: Positions) -> list[Any]:
        wanted = of_numpy.picked(of_numpy.base_view(codes), at).tolist()
        used = list(set(wanted) - {-1})
        found = dict(zip(used, labels.read(used), strict=True))
        return [found.get(code, float("nan")) for code in wanted]

    return Column(labels.dtype, len(codes), read, labels)


def _named(dtype: str, column: Column) -> Column:
    return Column(dtype, column.size, column.read, column)


def _categorical(array: Any, _: int) -> Column:
    return _named("category", _coded(array.codes, array.categories))


def _masked(array: Any, _: int) -> Column:
    column = of_numpy.with_gaps(of_numpy.column_of(array._data), array._mask, loaded("pandas", "NA"))
    return _named(array.dtype.name, column)


def _backed(array: Any, row: int) -> Column:
    return _named(array.dtype.name, of_numpy.column_of(_row(array._ndarray, row)))


def _moments(array: Any, row: int) -> Column:
    """In a zone that the program's code may define, they show in UTC."""
    column, zone = of_numpy.column_of(_row(array._ndarray, row)), array.tz
    if zone is None:
        return column
    utc, datetime = loaded("datetime", "UTC"), loaded("datetime", "datetime")
    shown = zone if has_native_zone(zone) else utc

    def in_zone(cell: Any) -> Any:
        if type(cell) is datetime:
            return cell.replace(tzinfo=utc).astimezone(shown)
        return loaded("pandas", "Timestamp")(cell, tz=utc).tz_convert(shown)

    zoned = column.mapped(f"{column.dtype[:-1]}, {shown}]", in_zone)
    zoned.is_native = shown is zone
    return zoned


def _boxed(array: Any, row: int) -> Column | None:
    """Periods and intervals, as pandas' own objects."""
    zone = getattr(getattr(array.dtype, "subtype", None), "tz", None)
    if zone is not None and not has_native_zone(zone):
        return None
    cells = array[row] if array.ndim == 2 else array
    return Column(array.dtype.name, len(cells), lambda at: list(of_numpy.picked(cells, at)))


def _sparse(array: Any, _: int) -> Column:
    stored, fill = of_numpy.column_of(array.sp_values), array.dtype.fill_value

    def read(at: Positions) -> list[Any]:
        places = array.sp_index.lookup_array(loaded("numpy", "array")(at, dtype="int32")).tolist()
        cells = iter(stored.read([place for place in places if place >= 0]))
        return [fill if place < 0 else next(cells) for place in places]

    return Column(f"Sparse[{stored.dtype}]", len(array), read, stored)


def _arrow(array: Any, _: int) -> Column | None:
    chunks, gap = array._pa_array, array.dtype.na_value
    if _has_extension(getattr(array.dtype, "pyarrow_dtype", None)):
        return None

    def read(at: Positions) -> list[Any]:
        is_span = type(at) is range
        cells = chunks.slice(at[0], len(at)).to_pylist() if is_span and at else [chunks[each].as_py() for each in at]
        return [gap if cell is None else cell for cell in cells]

    return Column(array.dtype.name, len(chunks), read)


def _has_extension(arrow_type: Any) -> bool:
    """Arrow's extension types make their values in Python."""
    if arrow_type is None:
        return False
    if issubclass(type(arrow_type), loaded("pyarrow", "ExtensionType")):
        return True
    inner = [arrow_type.field(at).type for at in range(arrow_type.num_fields)]
    return any(map(_has_extension, [*inner, getattr(arrow_type, "value_type", None)]))


_ARRAYS: dict[str, Callable[[Any, int], Column | None]] = {
    "Categorical": _categorical,
    "IntegerArray": _masked,
    "FloatingArray": _masked,
    "BooleanArray": _masked,
    "StringArray": _backed,
    "NumpyExtensionArray": _backed,
    "TimedeltaArray": _backed,
    "DatetimeArray": _moments,
    "PeriodArray": _boxed,
    "IntervalArray": _boxed,
    "SparseArray": _sparse,
    "ArrowStringArray": _arrow,
    "ArrowExtensionArray": _arrow,
}


def text_of(scalar: Any) -> str | None:
    """Of pandas' own scalars. None where writing one would call a time zone or a subclass of the program's."""
    kind = type(scalar)
    if kind is loaded("pandas", "Interval"):
        ends = [scalar.left, scalar.right]
        return str(scalar) if all(type(end) is int or type(end) is float or _is_written(end) for end in ends) else None
    return str(scalar) if _is_written(scalar) else None


def _is_written(scalar: Any) -> bool:
    kind = type(scalar)
    if kind is loaded("pandas", "Timestamp"):
        return (zone := slot(scalar, "tzinfo")) is None or (zone is not MISSING and has_native_zone(zone))
    names = [("pandas", "Timedelta"), ("pandas", "Period"), ("numpy", "int64"), ("numpy", "float64")]
    return any(kind is loaded(*name) for name in names) or any(scalar is loaded("pandas", na) for na in ("NA", "NaT"))
