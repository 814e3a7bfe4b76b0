"""Polars' frames and series, read from the native objects inside them.

Asking one for its dtype would call the class that the program has registered for an extension type.
"""

from __future__ import annotations

from ..storage import attributes, loaded
from .columns import Column, Series, Table, listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .columns import Positions

#: The significant digits that always suffice for a narrow float.
FLOAT32_DIGITS = 9


def native_of(value: Any, field: str, name: str) -> Any:
    native: Any = attributes(value).get(field)
    if type(native) is not loaded("polars.dataframe.frame" if field == "_df" else "polars.series.series", name):
        raise TypeError("not an object that Polars has made")
    # It shares the data, and another thread's change to the original cannot reach it.
    return native.clone()


def table_of_frame(frame: Any) -> Table:
    native = native_of(frame, "_df", "PyDataFrame")
    return Table(native.height(), listed(native.columns()), lambda at: _column(native.to_series(at)))


def table_of_series(series: Any) -> Table:
    native = native_of(series, "_s", "PySeries")
    return Series(native.name() or None, _column(native))


def _column(native: Any) -> Column:
    (dtype,) = loaded("polars.dataframe.frame", "PyDataFrame")([native]).dtype_strings()

    def read(at: Positions) -> list[Any]:
        if type(at) is range:
            return list(native.slice(at.start, len(at)).to_list())
        return [native.slice(each, 1).to_list()[0] for each in at]

    column = Column(dtype, native.len(), read)
    column.is_native = "ext[" not in dtype
    return column.mapped(dtype, _shortest) if dtype == "f32" else column


def _shortest(number: float | None) -> float | None:
    """Or a narrow 0.1 would read as 0.10000000149011612."""
    if number is None:
        return None
    narrow = memoryview(bytearray(4)).cast("f")
    for digits in range(6, FLOAT32_DIGITS + 1):
        narrow[0] = short = float(f"{number:.{digits}g}")
        if narrow[0] == number:
            return short
    return number


def text_of_plan(_: object) -> str:
    """Even its schema may take reading files or calling the program's functions."""
    return "LazyFrame (not collected)"
