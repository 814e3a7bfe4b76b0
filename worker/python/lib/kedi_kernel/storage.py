"""Reads what classes and objects store, through the interpreter's own descriptors, so that no hook of theirs runs."""

from __future__ import annotations

import sys
from itertools import repeat
from operator import is_
from types import GetSetDescriptorType, MemberDescriptorType, ModuleType

from .wire import FIXED_TYPES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping
    from typing import Any

MISSING: Any = object()

lineage: Callable[[type], tuple[type, ...]] = vars(type)["__mro__"].__get__
namespace: Callable[[type], Mapping[str, Any]] = vars(type)["__dict__"].__get__


def loaded(module: str, name: str) -> Any:
    """A name of a module that the program has imported. Nothing is imported here."""
    found = sys.modules.get(module)
    return vars(found).get(name, MISSING) if type(found) is ModuleType else MISSING


def class_attribute(kind: type, name: str) -> Any:
    return next((namespace(base)[name] for base in lineage(kind) if name in namespace(base)), MISSING)


def text_attribute(kind: type, name: str) -> str:
    """What the class itself declares under this name, if that is a text."""
    text = namespace(kind).get(name)
    return text if type(text) is str else ""


def slot(value: object, name: str) -> Any:
    """What is in a slot or a built-in type's field, whatever a subclass has put in front of it."""
    for base in lineage(type(value)):
        field = namespace(base).get(name)
        if (type(field) is MemberDescriptorType or type(field) is GetSetDescriptorType) and field.__name__ == name:
            try:
                return field.__get__(value)
            except (AttributeError, TypeError):
                continue
    return MISSING


def named_items(mapping: Any) -> dict[str, Any]:
    if not issubclass(type(mapping), dict):
        return {}
    return {name: item for name, item in list(dict.items(mapping)) if type(name) is str}


def attributes(value: object) -> dict[str, Any]:
    return named_items(slot(value, "__dict__"))


def are_all(kind: type, items: Collection[object]) -> bool:
    return all(map(is_, map(type, items), repeat(kind)))


def are_plain(keys: Collection[Any], depth: int = 4) -> bool:
    """Whether hashing and comparing these keys runs only the interpreter's code."""
    if are_all(str, keys) or are_all(int, keys):
        return True
    return all(
        id(type(key)) in FIXED_TYPES or (type(key) is tuple and depth > 0 and are_plain(key, depth - 1))
        for key in list(keys)
    )
