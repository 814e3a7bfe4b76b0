"""Any container as a table: a row for each entry, and a column for each key, field or position that entries have."""

from __future__ import annotations

from itertools import chain

from ..shapes import Fields, Keyed, Shape
from ..storage import MISSING, are_all, are_plain
from .columns import Column, Table, listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

#: Rows whose keys are checked at once.
BATCH = 10_000


def table_of(shape: Shape, fields_of: Callable[[Any], Shape | None]) -> Table:
    entries = shape.entries(0, shape.size)
    rows = [row for _, row in entries]
    index = [("key", listed([key for key, _ in entries]))] if isinstance(shape, Keyed | Fields) else []
    names: dict[Any, None] = {}
    for start in range(0, len(rows), BATCH):
        batch = rows[start : start + BATCH]
        if not are_all(dict, batch) or not are_plain(keys := list(chain.from_iterable(batch))):
            batch = rows[start : start + BATCH] = [_record(row, fields_of(row)) for row in batch]
            keys = list(chain.from_iterable(batch))
        names.update(dict.fromkeys(keys))
    keys = list(names)

    def column(at: int) -> Column:
        key = keys[at]
        return Column("", len(rows), lambda wanted: [rows[each].get(key, MISSING) for each in wanted])

    return Table(len(rows), listed(keys), column, index)


def _record(row: Any, shape: Shape | None) -> dict[Any, Any]:
    """What has no fields, or keys that only the program's code can compare, is one cell."""
    entries = shape.entries(0, shape.size) if shape else []
    return dict(entries) if shape and are_plain([key for key, _ in entries]) else {"value": row}
