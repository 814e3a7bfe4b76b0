"""NumPy's arrays and scalars. A subclass is read through a view of the base class, which calls none of its hooks."""

from __future__ import annotations

from ..shapes import Fields, Shape, TupleFields
from ..storage import attributes, loaded
from .columns import Cells, Column, Series, Table, counted, listed, unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .columns import Positions

#: The kinds of dtype whose `tolist` gives the same value as a built-in object, or the object that is stored.
LISTED_KINDS = "biuSUTO"


def base_view(array: Any) -> Any:
    kind = loaded("numpy", "ndarray")
    return array if type(array) is kind else kind.view(array, type=kind)


def dtype_name(dtype: Any) -> str:
    """Its own `str` would write the titles of fields and a string type's missing value, which may be any object."""
    if dtype.names is not None:
        return "record"
    return "str" if dtype.kind in "UT" else "bytes" if dtype.kind == "S" else str(dtype.name)


def picked(array: Any, at: Positions) -> Any:
    return array[at.start : at.stop] if type(at) is range else array[at]


def cells_of(array: Any) -> list[Any]:
    """Built-in objects where they hold the same value, and else NumPy's own scalars or rows."""
    kind, size = array.dtype.kind, array.dtype.itemsize
    cells: list[Any]
    if array.ndim > 1:
        cells = list(array)
    elif kind in LISTED_KINDS or (kind, size) in (("f", 8), ("c", 16)):
        cells = array.tolist()
    elif kind == "f" and size < 8:
        # By the shortest digits, or a narrow 0.1 would read as 0.10000000149011612.
        cells = list(map(float, array.astype(str).tolist()))
    elif kind in "Mm" and array.dtype.name.endswith("[ns]"):
        coarse = array.astype(f"{kind}8[us]")
        cells = _or_scalars(coarse.tolist(), array, (coarse == array).tolist())
    elif kind in "Mm":
        cells = array.tolist()
        cells = _or_scalars(cells, array, [cell is not None and type(cell) is not int for cell in cells])
    else:
        cells = list(array)
    return cells


def _or_scalars(cells: list[Any], array: Any, are_same: list[bool]) -> list[Any]:
    return [cell if is_same else array[at] for at, (cell, is_same) in enumerate(zip(cells, are_same, strict=True))]


def with_gaps(column: Column, mask: Any, gap: object) -> Column:
    def read(at: Positions) -> list[Any]:
        gaps = picked(mask, at).tolist()
        return [gap if is_gap else cell for cell, is_gap in zip(column.read(at), gaps, strict=True)]

    return Column(column.dtype, column.size, read, column)


def column_of(array: Any, mask: Any = None) -> Column:
    """Along the first axis. `mask` is that of a masked array."""
    array = base_view(array)
    if array.dtype.isbuiltin == 2:  # Another package's dtype.
        return unreadable(dtype_name(array.dtype), len(array))
    column = Column(dtype_name(array.dtype), len(array), lambda at: cells_of(picked(array, at)))
    if mask is None:
        return column
    if array.ndim == 1 and array.dtype.names is None:
        return with_gaps(column, mask, loaded("numpy.ma", "masked"))
    masked = loaded("numpy.ma", "MaskedArray")
    return Column(column.dtype, column.size, lambda at: [masked(array[each], mask=mask[each]) for each in at])


def _parts(value: Any) -> tuple[Any, Any]:
    """The data and, of a masked array that has one, the mask."""
    is_masked = type(masked := loaded("numpy.ma", "MaskedArray")) is type and issubclass(type(value), masked)
    mask = attributes(value).get("_mask") if is_masked else None
    return base_view(value), mask if type(mask) is loaded("numpy", "ndarray") else None


def _part(array: Any, key: Any) -> Any:
    return None if array is None else array[key]


def shape_of_array(value: Any) -> Shape:
    array, mask = _parts(value)
    dtype = dtype_name(array.dtype)
    if array.ndim > 0:
        extent = counted(len(array), "item") if array.ndim == 1 else " x ".join(map(str, array.shape))
        return Cells(column_of(array, mask), f"{extent}, {dtype}")
    return Point(_fields(array, mask) or {"value": _only_cell(array, mask)}, f"0-d, {dtype}")


class Point(Fields):
    """Of an array with no dimension."""

    preview = "fields"

    def __init__(self, fields: dict[str, Any], extent: str) -> None:
        super().__init__(fields)
        self.extent = extent


def _only_cell(array: Any, mask: Any) -> Any:
    return column_of(array[None], _part(mask, None)).cells()[0]


def _fields(array: Any, mask: Any) -> dict[str, Any]:
    return {name: _only_cell(array[name], _part(mask, name)) for name in array.dtype.names or ()}


def shape_of_record(value: Any) -> Shape | None:
    """Of one row of a structured array."""
    fields = _fields(loaded("numpy", "generic").__array__(value), None)
    return TupleFields(fields) if fields else None


def table_of(value: Any) -> Table:
    """Past two dimensions, a cell is an array."""
    array, mask = _parts(value)
    if array.ndim == 0:
        array, mask = array[None], _part(mask, None)
    if array.ndim == 1 and array.dtype.names is None:
        return Series(None, column_of(array, mask))
    names = array.dtype.names if array.ndim == 1 else range(array.shape[1])

    def column(at: int) -> Column:
        key = names[at] if array.ndim == 1 else (slice(None), at)
        return column_of(array[key], _part(mask, key))

    return Table(len(array), listed(names), column)


def built_in(scalar: Any) -> Any:
    """A scalar as a cell of an array."""
    return cells_of(loaded("numpy", "generic").__array__(scalar)[None])[0]


def text_of(scalar: Any) -> str | None:
    """None for what is described as another value: a text, a record, or another package's type."""
    array = loaded("numpy", "generic").__array__(scalar)
    if array.dtype.kind not in "biufcMm" or array.dtype.isbuiltin == 2:
        return None
    cell = cells_of(array[None])[0]
    # NumPy's own text follows the program's print options.
    return repr(cell) if type(cell) is float else str(array[()])


def text_of_masked(_: object) -> str:
    return "masked"
