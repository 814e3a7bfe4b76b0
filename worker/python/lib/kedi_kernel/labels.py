"""The text of the standard library's value types, as the base class writes it, whatever a subclass overrides."""

from __future__ import annotations

from .shapes import known_base
from .storage import MISSING, are_all, attributes, lineage, loaded, slot
from .wire import type_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

DAY_FIELDS = ("year", "month", "day")
CLOCK_FIELDS = ("hour", "minute", "second", "microsecond")
#: These exact classes compute their offsets in native code.
NATIVE_ZONES = (("datetime", "timezone"), ("zoneinfo", "ZoneInfo"), ("pydantic_core", "TzInfo"))


def label_of(value: object) -> str | None:
    write: Callable[[object], str | None] | None = known_base(type(value), _WRITERS)
    try:
        return write(value) if write else None
    except (TypeError, ValueError):  # An object that was never initialised.
        return None


def _moment(value: object, base: str, fields: tuple[str, ...]) -> str:
    kind, zone = loaded("datetime", base), slot(value, "tzinfo")
    parts = [slot(value, field) for field in fields]
    if zone is None or any(type(zone) is loaded(*native) for native in NATIVE_ZONES):
        return str(kind(*parts, zone, fold=slot(value, "fold")))
    return f"{kind(*parts)} <opaque {str.__str__(type_name(type(zone)))} ...>"


def _path(value: object) -> str | None:
    parts = slot(value, "_raw_paths")
    if parts is MISSING:  # Python 3.11
        parts = slot(value, "_parts")
    if type(parts) is not list or not are_all(str, parts):
        return None
    windows = loaded("pathlib", "PureWindowsPath")
    is_windows = any(base is windows for base in lineage(type(value)))
    return str((windows if is_windows else loaded("pathlib", "PurePosixPath"))(*parts))


def _uuid(value: object) -> str | None:
    number = slot(value, "int")
    return str(loaded("uuid", "UUID")(int=number)) if type(number) is int else None


def _member(value: object) -> str:
    name, kind = attributes(value).get("_name_"), str.__str__(type_name(type(value)))
    return f"{kind}.{name}" if type(name) is str else kind


_WRITERS: dict[str, tuple[str, Callable[[Any], str | None]]] = {
    "datetime": ("datetime", lambda value: _moment(value, "datetime", DAY_FIELDS + CLOCK_FIELDS)),
    "time": ("datetime", lambda value: _moment(value, "time", CLOCK_FIELDS)),
    "date": ("datetime", lambda value: loaded("datetime", "date").isoformat(value)),
    "timedelta": ("datetime", lambda value: loaded("datetime", "timedelta").__str__(value)),
    "Decimal": ("decimal", lambda value: loaded("decimal", "Decimal").__str__(value)),
    "PurePath": ("pathlib", _path),
    "UUID": ("uuid", _uuid),
    "Enum": ("enum", _member),
    "range": ("builtins", repr),
    "type": ("builtins", vars(type)["__repr__"]),
}
