"""What any object stores beside the items of a known container: its attributes, and the names of its properties."""

from __future__ import annotations

import types
from _weakref import ref

from .storage import attributes, lineage, loaded, namespace, text_attribute
from .wire import type_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAX_PROPERTIES = 100
MAX_LAYOUTS = 4096
#: These are the program's code, or its place in it, and not its data.
CODE = (
    *(type, types.ModuleType, types.FunctionType, types.CodeType, types.FrameType, types.TracebackType),
    *(types.GeneratorType, types.CoroutineType, types.AsyncGeneratorType, property),
)
#: What the classes of these packages declare is how they work, and no part of a value.
MACHINERY = ("pydantic", "collections", "enum", "kedi_kernel")


class Layout:
    """What a class and its bases declare."""

    def __init__(self, kind: type) -> None:
        self.kind = ref(kind)
        self.entries = _entries_in(kind)
        self.slots: dict[str, Any] = {}
        self.properties: list[str] = []
        getters = (property, loaded("functools", "cached_property"))
        seen = set()
        for base in lineage(kind):
            if _package_of(base) in MACHINERY:
                continue
            for name, declared in _declared_in(base):
                if type(name) is not str or name.startswith("__"):
                    continue
                if type(declared) is types.MemberDescriptorType:
                    self.slots.setdefault(name, declared)
                elif name not in seen and name[:1] != "_" and name.isidentifier() and _is_any(type(declared), getters):
                    self.properties.append(name)
                seen.add(name)
        self.is_opaque = _is_any(kind, CODE) or _package_of(kind) == "kedi_kernel" or _is_pydantic_secret(kind)


#: By id, since hashing a class would run its metaclass.
_layouts: dict[int, Layout] = {}


def layout_of(kind: type) -> Layout:
    layout = _layouts.get(id(kind))
    if layout is None or layout.kind() is not kind or layout.entries != _entries_in(kind):
        if len(_layouts) >= MAX_LAYOUTS:
            _layouts.clear()
        layout = _layouts[id(kind)] = Layout(kind)
    return layout


def stored_attributes(value: object, layout: Layout | None = None) -> dict[str, Any]:
    """Those in `__slots__`, in a native type's fields and in `__dict__`, without Python's own."""
    layout = layout or layout_of(type(value))
    if layout.is_opaque:
        return {}
    stored = {}
    for name, declared in layout.slots.items():
        try:
            stored[name] = declared.__get__(value)
        except (AttributeError, TypeError):  # It is unset, or was borrowed from another class.
            continue
    for name, item in attributes(value).items():
        if not (name.startswith("__") and name.endswith("__")):
            stored.setdefault(name, item)
    return stored


def unread_properties(layout: Layout, is_stored: Callable[[str], bool]) -> list[str]:
    """A cached property that has run is a stored attribute."""
    return [] if layout.is_opaque else [name for name in layout.properties if not is_stored(name)][:MAX_PROPERTIES]


def _declared_in(kind: type) -> list[tuple[Any, Any]]:
    """Slots come first and as they were written, since Python stores them sorted by name."""
    entries, slots = list(namespace(kind).items()), namespace(kind).get("__slots__")
    if type(slots) is tuple or type(slots) is list:
        places = {name: at for at, name in enumerate(slots) if type(name) is str}
        entries.sort(key=lambda entry: places.get(entry[0], len(slots)) if type(entry[0]) is str else len(slots))
    return entries


def _entries_in(kind: type) -> int:
    """Tells that a class has been added to."""
    return sum(map(len, map(namespace, lineage(kind))))


def _is_any(kind: type, bases: tuple[object, ...]) -> bool:
    return not set(map(id, lineage(kind))).isdisjoint(map(id, bases))


def _package_of(kind: type) -> str:
    return text_attribute(kind, "__module__").partition(".")[0]


def _is_pydantic_secret(kind: type) -> bool:
    return any(_package_of(base) == "pydantic" and "Secret" in str.__str__(type_name(base)) for base in lineage(kind))
