"""The Python objects of `@test` and `@eval` suites: a failed case's names, datasets and scores."""

from __future__ import annotations

from .contracts import ANNOTATION_NAMES
from .fragments import file_at
from .wire import export

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SCALARS = (str, bytes, int, float)
#: Of a value's text. The worker shows far less, so a secret that this cuts in half is never seen.
MAX_REPR_CHARS = 1 << 16


def names_at_failure(error: BaseException, path: str, given: list[str]) -> list[list[object]]:
    """The variables of the outermost fragment that the error passed through, less those that it was given."""
    trace = error.__traceback__
    while trace and trace.tb_frame.f_code.co_filename != path:
        trace = trace.tb_next
    if not trace:
        return []
    shared = file_at(path).globals
    return [
        [name, export(value)]
        for name, value in dict.items(trace.tb_frame.f_globals)
        if type(name) is str
        and not name.startswith("__")
        and name not in (*given, "args")
        and name not in ANNOTATION_NAMES
        and shared.get(name, shared) is not value
    ]


def repr_of(value: object) -> str:
    try:
        return repr(value)[:MAX_REPR_CHARS]
    except Exception:
        return f"<{type(value).__name__} whose repr failed>"


def dataset_rows(dataset: Any) -> list[dict[str, object]]:
    """Each row as its input, followed by what is expected if it says so."""
    from collections.abc import Iterable

    if isinstance(dataset, (str, bytes)) or not isinstance(dataset, Iterable):
        raise TypeError(f"a dataset must be an iterable of rows, but got {type(dataset).__name__}")
    rows = dataset.items() if isinstance(dataset, dict) else dataset
    return [{"values": [*map(export, parts)], "texts": [*map(repr_of, parts)]} for parts in map(_split, rows)]


def _split(row: object) -> tuple[object, ...]:
    if isinstance(row, tuple) and len(row) == 2:
        given, expected = row
        if expected is None:
            return (given,)
        if isinstance(expected, dict) or (isinstance(given, tuple) and isinstance(expected, SCALARS)):
            return (given, expected)
    return (row,)


def score_of(result: object) -> list[object]:
    """A metric's score, and its feedback or an empty text."""
    score: Any
    score, feedback = result if isinstance(result, tuple) and len(result) == 2 else (result, None)
    if not hasattr(score, "__float__"):
        raise TypeError(f"a metric must give a bool, a number or (score, feedback), but got {type(score).__name__}")
    return [export(float(score)), "" if feedback is None else str(feedback)]
