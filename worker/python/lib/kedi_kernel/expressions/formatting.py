"""Values as text: f-strings, `format`, `%` and JSON. Widths are paid for before any padding is made."""

from __future__ import annotations

import re
from functools import cache

from .attributes import attribute
from .budget import spend, spend_chars
from .checks import ANY, FORMAT, HASH, NUMBER, REPR, STR, require
from .classes import profile_of
from .containers import item
from .iteration import all_of
from .refusals import name_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

_CONVERSIONS: dict[str, tuple[Callable[[Any], str], tuple[str, ...]]] = {
    "s": (str, STR),
    "r": (repr, REPR),
    "a": (ascii, REPR),
}
_NUMBERS = re.compile(r"\d+")
_PERCENT_FIELD = re.compile(r"%(?:\(([^)]*)\))?([^a-zA-Z%]*)[hlL]?.?", re.DOTALL)
_OF_PERCENT = tuple(dict.fromkeys((*STR, *NUMBER, "__bytes__", "__buffer__")))
_OF_FORMAT = (*FORMAT, "__float__")
_MAX_WIDTH_DIGITS = 18


def converted(value: Any, conversion: str | None) -> Any:
    """As `!s`, `!r` and `!a` do."""
    if conversion is None:
        return value
    if conversion not in _CONVERSIONS:
        raise ValueError(f"Unknown conversion specifier {conversion}")
    convert, use = _CONVERSIONS[conversion]
    return convert(require(value, use))


def formatted(value: Any, spec: Any = "", /) -> str:
    require(value, _OF_FORMAT if issubclass(type(value), int) else FORMAT)
    if isinstance(require(spec, ANY), str) and spec:
        bases = profile_of(value).bases
        if "date" in bases or "time" in bases:
            pay_for_strftime(spec)
        else:
            _pay_for_widths(spec)
    return format(value, spec)


def pay_for_strftime(spec: str) -> None:
    spend_chars(256 * len(spec))  # The most that it makes.


def _pay_for_widths(spec: str) -> None:
    for digits in _NUMBERS.findall(spec):
        spend_chars(int(digits.lstrip("0")[:_MAX_WIDTH_DIGITS] or 0))


def fill(template: str, positional: Sequence[Any], named: Any) -> str:
    """As `str.format`, whose fields may name attributes and items."""
    return str(_formatter().vformat(require(str.__str__(template), STR), positional, named))


@cache
def _formatter() -> Any:
    from _string import formatter_field_name_split  # type: ignore[import-not-found, unused-ignore]
    from string import Formatter

    class Guarded(Formatter):
        def get_field(self, name: str, positional: Sequence[Any], named: Mapping[str, Any]) -> tuple[Any, Any]:
            spend(16)
            first, rest = formatter_field_name_split(name)
            value = positional[first] if type(first) is int else item(named, first)
            for is_attribute, key in rest:
                value = attribute(value, key) if is_attribute else item(value, key)
            return value, first

        def convert_field(self, value: Any, conversion: str | None) -> Any:
            return converted(value, conversion)

        def format_field(self, value: Any, spec: str) -> str:
            return formatted(value, spec)

    return Guarded()


def interpolate(template: Any, values: Any) -> Any:
    """As `%` on a `str` or `bytes`."""
    is_text = issubclass(type(template), str)
    text = str.__str__(require(template, ANY)) if is_text else require(template, ANY).decode("latin-1")
    fields = list(_PERCENT_FIELD.finditer(text))
    spend(8 * len(fields))
    for field in fields:
        _pay_for_widths(field[2])
    keys = [field[1] if is_text else field[1].encode("latin-1") for field in fields if field[1] is not None]
    if keys and not issubclass(type(values), (tuple, str)):
        return template % {key: _check_argument(item(values, key)) for key in keys}
    arguments = all_of(values) if issubclass(type(values), tuple) else [values]
    for argument in arguments:
        _check_argument(argument)
        if issubclass(type(argument), int) and any("*" in field[2] for field in fields):
            spend_chars(abs(int.__index__(argument)))
    return template % (tuple(arguments) if issubclass(type(values), tuple) else values)


def _check_argument(value: Any) -> Any:
    return require(require(value, STR), _OF_PERCENT)


def as_json_data(value: Any, default: Callable[[Any], Any] | None, indent: int, ancestors: tuple[int, ...] = ()) -> Any:
    """A copy of exact built-ins, which `json` can write with no further call."""
    kind = type(value)
    spend(4 + (indent * (1 + len(ancestors)) >> 3))
    if value is None or kind is bool:
        return value
    for base, exact in ((str, str.__str__), (int, int.__index__), (float, float.__float__)):
        if issubclass(kind, base):
            return require(exact(value), HASH)
    if id(value) in ancestors:
        raise ValueError("Circular reference detected")
    within = (*ancestors, id(value))
    if issubclass(kind, (list, tuple)):
        return [as_json_data(member, default, indent, within) for member in all_of(value)]
    if issubclass(kind, dict):
        profile = profile_of(value)
        profile.require(("items", "__len__"))
        entries = all_of(profile.find("items")(value))
        return {require(key, ANY): as_json_data(entry, default, indent, within) for key, entry in entries}
    if default is None:
        raise TypeError(f"Object of type {name_of(value)} is not JSON serializable")
    return as_json_data(default(value), default, indent, within)
