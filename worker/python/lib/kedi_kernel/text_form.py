"""The text that a substitution inserts for a value. No `__str__` or `__repr__` of the program's runs for it."""

from __future__ import annotations

import json
import sys
from enum import Enum
from typing import Any

from .promises import KediPromise, leak

MAX_DEPTH = 64
INFINITY = float("inf")
SCALARS = (("datetime", "date"), ("datetime", "time"), ("uuid", "UUID"))


class _NoTextForm(Exception):
    """Says which part of a value has none."""


def text_form(value: Any, native_form: str = "") -> str:
    """`native_form` is the Python that gives the value itself, where the program may have wanted that."""
    try:
        return _text_of(value)
    except _NoTextForm as lack:
        what = str(lack)
    name = native_form or "value"
    as_text = f"{name}.model_dump_json()" if _is_instance(value, "pydantic", "BaseModel") else f"str({name})"
    advice = f"convert it, as in <`{as_text}`> (Kedi 0.4 did that by itself)"
    if _is_instance(value, "kedi.media", "Media"):
        advice = f"attach it to a prompt as <<{name}>>"
    if native_form:
        advice = f"angle brackets always give text, so write `{name}` in backticks to keep the value, or {advice}"
    raise TypeError(f"{what} has no text form; {advice}")


def _text_of(value: Any) -> str:
    while isinstance(value, Enum):
        value = value.value
    if isinstance(value, str):
        return str.__str__(value)
    if value is None:
        raise _NoTextForm("None")
    if _is_plain_json(value, 0):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    from pydantic_core import to_json

    text = to_json(value).decode()
    return str(json.loads(text)) if text.startswith('"') else text


def _is_plain_json(value: Any, depth: int) -> bool:
    """Raises unless the value has a text form. True where the standard library writes what Pydantic would."""
    kind = type(value)
    if kind is str or value is None or (isinstance(value, int) and not isinstance(value, Enum)):
        return True
    if kind is list or kind is tuple or kind is dict:
        if depth >= MAX_DEPTH:
            raise _NoTextForm(f"a {kind.__name__} that holds itself or nests over {MAX_DEPTH} deep")
        if kind is dict and not all(isinstance(key, str) for key in value):
            raise _NoTextForm("a dict with a key that is not a str")
        items = [_is_plain_json(item, depth + 1) for item in (value.values() if kind is dict else value)]
        return all(items)
    if isinstance(value, Enum):
        _is_plain_json(value.value, depth + 1)
        return False
    if isinstance(value, float):
        if not abs(value) < INFINITY:
            raise _NoTextForm(f"the float {float(value)}")
        return value == 0 or 1e-4 <= abs(value) < 1e16
    if isinstance(value, str):
        return True
    if kind is KediPromise:
        leak()
    if _is_instance(value, "decimal", "Decimal") and kind.is_finite(value):
        return False
    if any(_is_instance(value, *scalar) for scalar in SCALARS):
        return False
    raise _NoTextForm(f"a value of type {kind.__name__}")


def _is_instance(value: object, module: str, name: str) -> bool:
    """A module that was never imported has no instances."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
