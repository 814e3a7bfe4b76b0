"""Copies values for the inspector, within a budget, without running any of the program's code.

`shapes` and `labels` say which types are read, and how. Nothing here is masked: the worker does that.
"""

from __future__ import annotations

import sys
from collections import deque
from itertools import islice
from types import SimpleNamespace

from .fragments import file_at
from .labels import label_of
from .promises import KediPromise
from .shapes import Fields, Items, Keyed, Members, Shape, TupleFields, shape_of
from .storage import MISSING
from .wire import FIXED_TYPES, hold, type_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Description = dict[str, Any]
    #: A child's name, how a watch reaches it, and its value.
    Entry = tuple[str, str | None, object]

MAX_PRINTED_INT_BITS = 4096
MAX_KEY_ITEMS = 8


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
    describer, shape = Describer(budget), shape_of(container)
    if shape is None:
        return []
    if "name" in query:
        name = query["name"]
        keys = [name, int(name)] if type(shape) is not TupleFields and name.isascii() and name.isdigit() else [name]
        found = [(key, child) for key in keys if (child := shape.child(key)) is not MISSING]
    else:
        found = shape.entries(query["start"], query["count"])
    return [[name, access, describer.tree(child)] for name, access, child in describer.named(shape, found)]


class Describer:
    def __init__(self, budget: dict[str, int], holds_objects: bool = True) -> None:
        self.budget = budget
        #: False for the history, whose copies keep nothing alive.
        self.holds_objects = holds_objects
        self.left = budget["stopValues"]

    def tree(self, value: object) -> Description:
        """Breadth first, so that one huge child leaves room for its siblings."""
        root, shape = self.node(value)
        if shape is None:
            return root
        room = min(self.budget["values"], self.left)
        waiting: deque[tuple[object, Shape, Description, tuple[int, ...]]] = deque([(value, shape, root, ())])
        while waiting:
            container, shape, description, ancestors = waiting.popleft()
            if id(container) in ancestors:
                description["cycle"] = True
                continue
            entries: list[Entry] = []
            if len(ancestors) >= self.budget["depth"]:
                description["tooDeep"] = True
            elif room > 0 and not shape.is_costly:
                entries = self.named(shape, shape.entries(0, min(room, self.budget["children"])))
                room -= len(entries)
                self.left -= len(entries)
            children = description["children"] = []
            for name, access, child in entries:
                node, inner = self.node(child)
                children.append([name, access, node])
                if inner is not None:
                    waiting.append((child, inner, node, (*ancestors, id(container))))
            if len(entries) < shape.size and self.holds_objects:
                description["source"] = hold(container)
        return root

    def node(self, value: Any) -> tuple[Description, Shape | None]:
        kind = type(value)
        description: Description = {"type": type_name(kind)}
        if kind is KediPromise:
            description["promise"] = value._callback.number
            return description, None
        text = None if kind is list or kind is dict or kind is tuple else self.text(value)
        if text is not None:
            description["text"] = text
            if kind is str and len(value) > self.budget["shownChars"] and self.holds_objects:
                description["whole"] = hold(value)
        # Only an enum's member has both a text and children.
        shape = None if id(kind) in FIXED_TYPES else shape_of(value)
        if shape is not None:
            description["size"] = shape.size
            if isinstance(shape, Members):
                description["indexed"] = True
            elif isinstance(shape, Fields):
                description["record"] = True
                if type(shape) is TupleFields:
                    description["positional"] = True
        return description, shape

    def text(self, value: Any) -> str | None:
        kind = type(value)
        if kind is str:
            return str(value[: self.budget["chars"]])
        if kind is bytes:
            return repr(value[: self.budget["chars"]])
        if kind is int and value.bit_length() > MAX_PRINTED_INT_BITS:
            return f"<truncated: an int of {value.bit_length():,} bits>"
        if kind is int or kind is float or kind is bool or kind is complex or value is None:
            return repr(value)
        media = sys.modules.get("kedi.media")
        if kind is getattr(media, "Image", None) or kind is getattr(media, "Document", None):
            label = value.__dict__.get("label")
            return label if type(label) is str else None
        label = label_of(value)
        return label and label[: self.budget["chars"]]

    def named(self, shape: Shape, children: list[tuple[Any, Any]]) -> list[Entry]:
        if isinstance(shape, Fields):
            return [(self.key(field), "name", item) for field, item in children]
        if isinstance(shape, Keyed):
            return [(self.key(key), self.access(key), item) for key, item in children]
        access = "index" if type(shape) is Items else None
        return [(str(at), access, item) for at, item in children]

    def key(self, key: Any, outermost: bool = True) -> str:
        if type(key) is tuple and outermost and len(key) <= MAX_KEY_ITEMS:
            return f"({', '.join(self.key(item, False) for item in key)})"
        text = self.text(key)
        return f"<opaque {str.__str__(type_name(type(key)))} ...>" if text is None else text

    @staticmethod
    def access(key: Any) -> str | None:
        return "key" if type(key) is str else "index" if type(key) is int and key >= 0 else None
