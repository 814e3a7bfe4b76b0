"""The rules for the scalars of NumPy and pandas."""

from __future__ import annotations

from ..tables import of_numpy
from ..tables.libraries import library_table, library_text, reader_of
from . import calls, checks, containers, operators, reads
from .adapters import Adapter, adapt
from .array_checks import (
    COMPARISONS,
    operate_on,
    quietly,
)
from .classes import profile_of
from .refusals import name_of, would

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any


class _OfScalar(Adapter):
    """Of NumPy's numbers, texts and dates, and pandas' own scalars."""

    FIELDS = frozenset(
        (
            "year",
            "month",
            "day",
            "hour",
            "minute",
            "second",
            "microsecond",
            "nanosecond",
            "quarter",
            "dayofweek",
            "dayofyear",
            "days",
            "seconds",
            "microseconds",
            "left",
            "right",
            "real",
            "imag",
        )
    )
    METHODS = frozenset(
        ("item", "is_integer", "date", "time", "isoformat", "weekday", "isoweekday", "timestamp", "total_seconds")
    )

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
            return operate_on(function, operands)
        checks.require_all(operands, checks.ANY)
        is_sized = any(profile_of(each).store in (str, bytes, list, tuple) for each in operands)
        if is_sized and function not in COMPARISONS and len(operands) == 2:
            own = [of_numpy.built_in(each) if (reader_of(each) or [""])[0] == "numpy" else each for each in operands]
            if not any(map(reader_of, own)):
                return operators.calculate(function, *own)
        return quietly(function, *operands)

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
        return (cell for cell in checks.require(value, checks.ANY))


_NUMPY_SCALARS = """bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 longlong ulonglong intc uintc float16 float32
float64 longdouble complex64 complex128 datetime64 timedelta64 str_ bytes_"""

for _module, _names in (
    ("numpy", _NUMPY_SCALARS),
    ("pandas", "Timestamp Timedelta Period Interval"),
    ("pandas._libs.missing", "NAType"),
    ("pandas._libs.tslibs.nattype", "NaTType"),
):
    for _name in _names.split():
        adapt(_module, _name, _OfScalar())
