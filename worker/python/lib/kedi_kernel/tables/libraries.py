"""Which reader serves a value of NumPy, pandas or Polars. A reader is loaded when the first of its values is seen."""

from __future__ import annotations

from ..shapes import Fields, Shape
from ..storage import lineage, loaded
from ..wire import type_name
from .columns import Series, children_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .columns import Table

_PANDAS_SCALAR = {"text": "text_of"}
#: By a class's name and module, the functions of that library's reader that give its `table`, `shape` or `text`.
_CLASSES: dict[str, dict[str, dict[str, str]]] = {
    "ndarray": {"numpy": {"table": "table_of", "shape": "shape_of_array"}},
    "void": {"numpy": {"shape": "shape_of_record"}},
    "generic": {"numpy": {"text": "text_of"}},
    "MaskedConstant": {"numpy.ma.core": {"text": "text_of_masked"}},
    "DataFrame": {"pandas": {"table": "table_of_frame"}, "polars": {"table": "table_of_frame"}},
    "Series": {"pandas": {"table": "table_of_series"}, "polars": {"table": "table_of_series"}},
    "Index": {"pandas": {"table": "table_of_index"}},
    "ExtensionArray": {"pandas.core.arrays.base": {"table": "table_of_array"}},
    "LazyFrame": {"polars": {"text": "text_of_plan"}},
    **{name: {"pandas": _PANDAS_SCALAR} for name in ("Timestamp", "Timedelta", "Period", "Interval")},
    "NAType": {"pandas._libs.missing": _PANDAS_SCALAR},
    "NaTType": {"pandas._libs.tslibs.nattype": _PANDAS_SCALAR},
}


def reader_of(value: object) -> tuple[str, dict[str, str]] | None:
    """The library and the reader's functions, for a value of one of its classes or of a subclass."""
    for base in lineage(type(value)):
        name = str.__str__(type_name(base))
        for module, functions in _CLASSES.get(name, {}).items():
            if loaded(module, name) is base:
                return module.partition(".")[0], functions
    return None


def _read(value: object, part: str) -> Any:
    library, functions = reader_of(value) or ("", {})
    if part not in functions:
        return None
    reader = __import__(f"{__package__}.of_{library}", fromlist=["*"])
    try:
        return getattr(reader, functions[part])(value)
    except (AttributeError, KeyError, TypeError, ValueError):  # It is half built, or of a layout that we do not know.
        return None


def library_table(value: Any) -> Table | None:
    table: Table | None = value if type(value) is Series else _read(value, "table")
    return table


def library_shape(value: object) -> Shape | None:
    shape: Shape | None = _read(value, "shape")
    table = None if shape else library_table(value)
    return children_of(table) if table else shape


def describe_library_value(description: dict[str, Any], value: object) -> Shape | None:
    """Adds what the debugger shows in place of a library's own fields. Its insides stay closed."""
    shape = library_shape(value)
    if extent := getattr(shape, "extent", None):
        description["text"] = f"{str.__str__(description['type'])} ({extent})"
        if preview := getattr(shape, "preview", None):
            description["preview"] = preview
        if not isinstance(shape, Fields):
            description["table"] = True
        if type(name := getattr(shape, "name", None)) is str:
            description["ownName"] = name
    elif (text := library_text(value)) is not None:
        description["text"] = text
    return shape


def is_library_value(value: object) -> bool:
    """NumPy's texts are not: they show as the built-in texts that they are."""
    return type(value) is Series or (reader_of(value) is not None and not issubclass(type(value), (str, bytes)))


def library_text(value: object) -> str | None:
    text: str | None = _read(value, "text")
    return text
