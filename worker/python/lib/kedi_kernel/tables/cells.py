"""A cell as a value of Python's own, whichever library it came from, and its place in a sort."""

from __future__ import annotations

from ..labels import label_of
from ..storage import MISSING, loaded, slot
from ..wire import FIXED_TYPES
from . import of_numpy
from .columns import has_native_zone
from .libraries import library_text, reader_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

GAPS = ("<NA>", "NaT", "masked")
#: The order of the kinds in a column of several. Within each, its own values can be compared.
NUMBERS, NAIVE_MOMENTS, MOMENTS, DAYS, SPANS, TEXTS, LABELS = range(7)


def plain(cell: Any) -> Any:
    """Whatever stands for a missing value gives None."""
    kind = type(cell)
    if kind is float:
        return cell if cell == cell else None
    if id(kind) in FIXED_TYPES:
        return cell
    if cell is MISSING or library_text(cell) in GAPS:
        return None
    if reader_of(cell) == ("numpy", {"text": "text_of"}) and loaded("numpy", kind.__name__) is kind:
        cell = of_numpy.built_in(cell)
        return plain(cell) if type(cell) is float else cell
    return cell


def text_in(cell: Any) -> str | None:
    """What a plain cell is sorted by, if that is a text."""
    if issubclass(type(cell), str):
        return str.__str__(cell)
    return None if _ranked(cell) else library_text(cell) or label_of(cell)


def sort_key(cell: Any, chars: int) -> tuple[int, Any] | None:
    """None for a plain cell that has no order. A text counts as far as it shows."""
    if type(cell) is str:
        return TEXTS, cell[:chars]
    if ranked := _ranked(cell):
        return ranked
    text = None if cell is None else text_in(cell)
    return None if text is None else (TEXTS if issubclass(type(cell), str) else LABELS, text[:chars])


def _ranked(cell: Any) -> tuple[int, Any] | None:
    kind = type(cell)
    if kind is int or kind is float or kind is bool or (kind is loaded("decimal", "Decimal") and not cell.is_nan()):
        return NUMBERS, cell
    if kind is loaded("numpy", "datetime64") or kind is loaded("numpy", "timedelta64"):
        coarse = cell.astype(f"{cell.dtype.kind}8[us]")
        ranked = None if type(whole := coarse.item()) is int else _ranked(whole)
        return ranked and (ranked[0], (whole, int((cell - coarse).astype("m8[ns]").astype(int))))
    if kind is loaded("datetime", "datetime") or kind is loaded("pandas", "Timestamp"):
        zone = slot(cell, "tzinfo")
        return (NAIVE_MOMENTS, (cell, 0)) if zone is None else (MOMENTS, cell) if has_native_zone(zone) else None
    if kind is loaded("datetime", "timedelta") or kind is loaded("pandas", "Timedelta"):
        return SPANS, (cell, 0)
    return (DAYS, cell) if kind is loaded("datetime", "date") else None
