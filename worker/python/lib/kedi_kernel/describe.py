"""Copies values for the inspector, within a budget, without running any of the program's code.

`shapes`, `labels`, `objects` and `exceptions` say which types are read, and how. Masking is left to the worker.
"""

from __future__ import annotations

import sys
from collections import UserString
from itertools import islice
from types import SimpleNamespace

from .exceptions import ErrorFields, Problems, fields_of
from .fragments import file_at
from .labels import label_of
from .objects import layout_of, stored_attributes, unread_properties
from .pictures import image_bytes
from .promises import KediPromise
from .shapes import STORES, Fields, Items, Keyed, Members, Shape, TupleFields, is_container, known_base, shape_of
from .storage import MISSING, attributes, lineage
from .wire import FIXED_TYPES, hold, type_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Description = dict[str, Any]
    #: A child's name, how a watch reaches it, and its value.
    Entry = tuple[str, str | None, object]
    #: A container whose children are still to be copied, the ids of those around it, and whether it is private.
    Waiting = tuple[object, Shape, Description, tuple[int, ...], bool]

MAX_PRINTED_INT_BITS = 4096
MAX_KEY_ITEMS = 8
_LIBRARIES = f"{__package__}.tables.libraries"
EXACT_COPIES: tuple[tuple[type, Callable[[Any], object]], ...] = (
    (str, str.__str__),
    (int, int.__index__),
    (float, float.__float__),
    (complex, complex.__complex__),
)


class Attributes(Fields):
    """Of an object of no known kind, or those that a container has beside its items."""


def describe(values: list[object], prelude_paths: list[str], budget: dict[str, int]) -> list[Description]:
    """One description for each value, then one for each file's prelude, whose children are its names."""
    describer = Describer(budget)
    described = [describer.tree(value) for value in values]
    for path in prelude_paths:
        names = file_at(path).prelude_names()
        rows = [[name, "name", describer.tree(value)] for name, value in islice(names.items(), budget["rows"])]
        described.append({"type": "dict", "size": len(names), "children": rows})
        if len(rows) < len(names):
            described[-1]["source"] = hold(SimpleNamespace(**names))
    return described


def describe_children(container: object, query: dict[str, Any], budget: dict[str, int]) -> list[list[object]]:
    """The children in a range of positions, or those whose key displays as a name."""
    describer = Describer(budget)
    _, shape = Describer(budget, holds_objects=False).node(container)
    if shape is None:
        return []
    if "name" in query:
        name = query["name"]
        keys = [name, int(name)] if type(shape) is not TupleFields and name.isascii() and name.isdigit() else [name]
        found = [(key, child) for key in keys if (child := shape.child(key)) is not MISSING]
    else:
        found = shape.entries(query["start"], query["count"])
    return [[name, access, describer.tree(child)] for name, access, child in describer.named(shape, found)]


def shows_only_attributes(value: object) -> bool:
    """Whether its description follows from its class, its `__dict__` and Pydantic's extra fields alone."""
    kind = type(value)
    if issubclass(kind, (BaseException, KediPromise)) or is_container(kind) or layout_of(kind).slots:
        return False
    if (libraries := _libraries()) and libraries.is_library_value(value):
        return False
    return Describer({"chars": 1, "stopValues": 0}).text(value) is None


def _beside(shape: Shape | None, stored: dict[str, Any], kind: type) -> dict[str, Any]:
    """The attributes that are neither fields of a record, nor where a wrapper keeps its items."""
    if not stored:
        return stored
    shown = shape.value if isinstance(shape, Fields) else known_base(kind, STORES) or ()
    return {name: item for name, item in stored.items() if name not in shown}


def _libraries() -> Any:
    """What reads NumPy, pandas and Polars, which a program without them does not load."""
    if "numpy" not in sys.modules and "polars" not in sys.modules:
        return None
    return __import__(_LIBRARIES, fromlist=["*"])


class Describer:
    def __init__(self, budget: dict[str, int], holds_objects: bool = True, is_full: bool = False) -> None:
        self.budget = budget
        #: False for the history, whose copies keep nothing alive.
        self.holds_objects = holds_objects
        #: Frames and arrays get as many children as other containers.
        self.is_full = is_full
        self.left = budget["stopValues"]

    def tree(self, value: object) -> Description:
        """Breadth first, so that one huge child leaves room for its siblings."""
        # A list, which keeps the containers that are made on the way alive, and so their ids apart.
        waiting: list[Waiting] = []
        root = self.queued(value, (), waiting)
        room = min(self.budget["values"], self.left)
        for container, shape, description, ancestors, is_private in waiting:
            if id(container) in ancestors:
                description["cycle"] = True
                continue
            entries: list[Entry] = []
            is_put_off = is_private or shape.is_costly or (shape.is_for_inspector and not self.holds_objects)
            if len(ancestors) >= self.budget["depth"]:
                description["tooDeep"] = True
            elif room > 0 and not is_put_off:
                most = self.budget["children"] if self.is_full or not shape.copied else shape.copied
                entries = self.named(shape, shape.entries(0, min(room, most)))
                room -= len(entries)
                self.left -= len(entries)
            inner, is_object = (*ancestors, id(container)), type(shape) is Attributes
            description["children"] = [
                [name, access, self.queued(child, inner, waiting, is_object and name[:1] == "_")]
                for name, access, child in entries
            ]
            if len(entries) < shape.size and self.holds_objects and "source" not in description:
                description["source"] = hold(container)
        return root

    def queued(
        self, value: Any, ancestors: tuple[int, ...], waiting: list[Waiting], is_private: bool = False
    ) -> Description:
        """An object in a private attribute waits to be opened, or each step would copy the insides of a client."""
        kind = type(value)
        # Most values are these, which are spared the general path.
        if kind is str and len(value) <= self.budget["shownChars"]:
            return {"type": "str", "text": value}
        if kind is int or kind is float:
            return {"type": kind.__name__, "text": self.scalar_text(value)}
        description, shape = self.node(value)
        if shape is not None:
            waiting.append((value, shape, description, ancestors, is_private and type(shape) is Attributes))
        if (stored := description.pop("members", None)) and id(value) not in ancestors:
            members = Attributes(stored)
            description["members"] = {"type": description["type"], "size": members.size, "record": True}
            waiting.append((members, members, description["members"], (*ancestors, id(value)), False))
        return description

    def node(self, value: Any) -> tuple[Description, Shape | None]:
        kind = type(value)
        description: Description = {"type": type_name(kind)}
        if id(kind) in FIXED_TYPES or kind is complex:
            self.add_text(description, value, value)
            return description, None
        if kind is KediPromise:
            description["promise"] = value._callback.number
            return description, None
        is_plain = kind is list or kind is dict or kind is tuple
        shape = shape_of(value) if is_plain else self.instance(description, value)
        if shape is not None:
            description["size"] = shape.size
            if isinstance(shape, Members):
                description["indexed"] = True
            elif isinstance(shape, Fields):
                description["record"] = True
                if type(shape) is TupleFields:
                    description["positional"] = True
        return description, shape

    def instance(self, description: Description, value: Any) -> Shape | None:
        """Adds its text, its properties, and as `members` the attributes that are not among its children."""
        kind = type(value)
        if kind is Attributes or kind is Problems:
            description["type"] = "list" if kind is Problems else "object"
            own: Shape = value
            return own
        if (libraries := _libraries()) and libraries.is_library_value(value):
            shape: Shape | None = libraries.describe_library_value(description, value)
            return shape
        shape = fields_of(value) if issubclass(kind, BaseException) else shape_of(value)
        # Only an enum's member has both a text and children.
        if (label := self.label(value)) is not None:
            description["text"] = label
            self.add_picture(description, value)
            return shape
        layout = layout_of(kind)
        stored = stored_attributes(value, layout)
        scalar = self.scalar_in(value) if shape is None else MISSING
        if scalar is not MISSING:
            self.add_text(description, value, scalar)
        elif shape is None and stored:
            shape = Attributes(stored)
        if type(shape) is ErrorFields:
            description["preview"] = "arguments"
        elif type(shape) is not Attributes and (members := _beside(shape, stored, kind)):
            description["members"] = members
        if layout.properties and self.holds_objects and (names := unread_properties(layout, stored.__contains__)):
            description |= {"properties": names, "source": hold(value)}
        return shape

    def add_text(self, description: Description, value: object, scalar: Any) -> None:
        """`scalar` is the value, or what it holds as an exact built-in."""
        kind = type(scalar)
        description["text"] = self.scalar_text(scalar)
        if kind is str and len(scalar) > self.budget["shownChars"] and self.holds_objects:
            description["whole"] = hold(scalar)
        if scalar is not value and (kind is str or kind is bytes or kind is bytearray):
            description["base"] = "str" if kind is str else "bytes"
        if kind is bytes or kind is bytearray:
            self.add_picture(description, scalar)

    def add_picture(self, description: Description, value: object) -> None:
        if self.holds_objects and (data := image_bytes(value)) is not None:
            description["picture"] = hold(data)

    def scalar_text(self, value: Any) -> str:
        kind = type(value)
        if kind is str:
            return str(value[: self.budget["chars"]])
        if kind is bytes or kind is bytearray:
            return repr(value[: self.budget["chars"]])
        if kind is int and value.bit_length() > MAX_PRINTED_INT_BITS:
            return f"<truncated: an int of {value.bit_length():,} bits>"
        return repr(value)

    def label(self, value: Any) -> str | None:
        kind, media = type(value), sys.modules.get("kedi.media")
        if media and any(kind is getattr(media, name, None) for name in ("Image", "Audio", "Document")):
            label = value.__dict__.get("label")
            return label if type(label) is str else None
        label = ((libraries := _libraries()) and libraries.library_text(value)) or label_of(value)
        return label and label[: self.budget["chars"]]

    def text(self, value: Any) -> str | None:
        """Of a value that has one, such as a key."""
        if id(type(value)) in FIXED_TYPES:
            return self.scalar_text(value)
        if (label := self.label(value)) is not None:
            return label
        scalar = self.scalar_in(value)
        return None if scalar is MISSING else self.scalar_text(scalar)

    def scalar_in(self, value: Any) -> Any:
        """As an exact built-in, what an instance of a scalar type's subclass holds, or else `MISSING`."""
        kind = type(value)
        if any(base is UserString for base in lineage(kind)):
            data = attributes(value).get("data")
            return data if type(data) is str else MISSING
        if issubclass(kind, (bytes, bytearray)):
            base: Any = bytes if issubclass(kind, bytes) else bytearray
            return base.__getitem__(value, slice(self.budget["chars"]))
        return next((exact(value) for base, exact in EXACT_COPIES if issubclass(kind, base)), MISSING)

    def named(self, shape: Shape, children: list[tuple[Any, Any]]) -> list[Entry]:
        if isinstance(shape, Fields):
            return [(self.key(field), None if field[:1] == "<" else "name", item) for field, item in children]
        if isinstance(shape, Keyed):
            return [(self.key(key), self.access(key), item) for key, item in children]
        access = "index" if isinstance(shape, Items) else None
        return [(str(at), access, item) for at, item in children]

    def key(self, key: Any, outermost: bool = True) -> str:
        if type(key) is tuple and outermost and len(key) <= MAX_KEY_ITEMS:
            return f"({', '.join(self.key(item, False) for item in key)}{',' * (len(key) == 1)})"
        text = self.text(key)
        if type(key) is str and not outermost:
            return repr(text)
        return f"<opaque {str.__str__(type_name(type(key)))} ...>" if text is None else text

    @staticmethod
    def access(key: Any) -> str | None:
        return "key" if type(key) is str else "index" if type(key) is int and key >= 0 else None
