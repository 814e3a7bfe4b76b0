"""What every reader gives: columns, whose cells are read only when they are asked for."""

from __future__ import annotations

from ..labels import NATIVE_ZONES
from ..shapes import Items, Keyed
from ..storage import MISSING, loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    Positions = range | list[int]

#: A snapshot copies so many cells of a column, and so many columns, whatever the size of the data.
COPIED = 10


#: The starts of the libraries' names for types whose cells are numbers, booleans or dates.
NUMERIC = ("int", "uint", "float", "double", "complex", "bool", "date", "timedelta", "timestamp", "duration")


class Column:
    def __init__(self, dtype: str, size: int, read: Callable[[Positions], list[Any]], *parts: Column) -> None:
        """`parts` are the columns that its cells are made of."""
        self.dtype, self.size, self.read = dtype, size, read
        #: False where the library would call the program's code to pick cells out.
        self.is_native: bool = all(part.is_native for part in parts)
        #: Its cells may be any of the program's objects.
        self.holds_objects: bool = dtype in ("", "object") or any(part.holds_objects for part in parts)

    @property
    def is_numeric(self) -> bool:
        name = self.dtype.lower()
        return (name.startswith(NUMERIC) and not name.startswith("interval")) or name[1:].isdigit()

    def cells(self) -> list[Any]:
        return self.read(range(self.size))

    def mapped(self, dtype: str, change: Callable[[Any], Any]) -> Column:
        return Column(dtype, self.size, lambda at: list(map(change, self.read(at))), self)


def listed(cells: Sequence[Any], dtype: str = "") -> Column:
    return Column(dtype, len(cells), lambda at: [cells[each] for each in at])


def has_native_zone(zone: object) -> bool:
    return any(type(zone) is loaded(*native) for native in NATIVE_ZONES)


def unreadable(owner: str, size: int) -> Column:
    """Its cells show as opaque objects of the type that holds them."""
    cell = type(owner, (), {"__slots__": ()})()
    column = Column(owner, size, lambda at: [cell] * len(at))
    column.is_native = False
    return column


def zipped(levels: list[Column]) -> Column:
    """Of one level its own cells, and of several a tuple for each row."""
    if len(levels) == 1:
        return levels[0]
    return Column(
        "tuple", levels[0].size, lambda at: list(zip(*(level.read(at) for level in levels), strict=True)), *levels
    )


class Table:
    """`index` holds the named levels that label the rows. It is empty where rows go by position."""

    def __init__(
        self, size: int, names: Column, column: Callable[[int], Column], index: Sequence[tuple[Any, Column]] = ()
    ) -> None:
        self.size, self.names, self.column, self.index = size, names, column, index


class Series(Table):
    """A table of one column. It also stands for a frame's column among the frame's children."""

    def __init__(self, name: Any, cells: Column, index: Sequence[tuple[Any, Column]] = ()) -> None:
        super().__init__(cells.size, listed(["value" if name is None else name]), lambda _: cells, index)
        self.name, self.cells = name, cells


def counted(count: int, unit: str) -> str:
    return f"{count} {unit}{'' if count == 1 else 's'}"


def span(start: int, count: int, size: int) -> range:
    return range(size)[start : start + count]


class Cells(Items):
    """The children of an array, or of a series whose rows go by position."""

    copied = COPIED

    def __init__(self, cells: Column, extent: str, name: object = None) -> None:
        self.cells, self.size, self.extent, self.name, self.preview = cells, cells.size, extent, name, "items"

    def entries(self, start: int, count: int) -> list[tuple[Any, Any]]:
        return list(enumerate(self.cells.read(span(start, count, self.size)), start))

    def child(self, key: str | int) -> Any:
        return self.cells.read([key])[0] if type(key) is int and 0 <= key < self.size else MISSING


class Labelled(Keyed):
    """The columns of a frame, or the cells of a series with an index."""

    copied = COPIED

    def __init__(self, labels: Column, children: Column, extent: str, series: Series | None = None) -> None:
        self.labels, self.children, self.size, self.extent = labels, children, children.size, extent
        self.name: object = series and series.name
        self.preview = "keys" if series else None

    def entries(self, start: int, count: int) -> list[tuple[Any, Any]]:
        at = span(start, count, self.size)
        return list(zip(self.labels.read(at), self.children.read(at), strict=True))

    def child(self, key: str | int) -> Any:
        found = [at for at, label in enumerate(self.labels.cells()) if type(label) is type(key) and label == key]
        return self.children.read(found)[0] if len(found) == 1 else MISSING


def children_of(table: Table) -> Cells | Labelled:
    if type(table) is Series:
        extent = f"{counted(table.size, 'item')}, {table.cells.dtype}"
        if table.index:
            return Labelled(zipped([level for _, level in table.index]), table.cells, extent, table)
        return Cells(table.cells, extent, table.name)
    width = table.names.size
    columns = Column("", width, lambda at: [Series(None, table.column(each), table.index) for each in at])
    return Labelled(table.names, columns, f"{counted(table.size, 'row')}, {counted(width, 'column')}")
