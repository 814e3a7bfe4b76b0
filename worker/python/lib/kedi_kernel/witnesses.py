"""Reuses a copy while a witness finds all that it shows unchanged, which takes no Python code for each part.

A witness keeps no container or instance, since that would delay finalizers. It reaches them anew from the value.
"""

from __future__ import annotations

from collections import defaultdict, deque
from itertools import chain, compress, count, islice
from operator import call, is_, ne
from sys import getsizeof
from types import GetSetDescriptorType, MemberDescriptorType

from .describe import shows_only_attributes
from .storage import MISSING, are_all, are_plain, class_attribute, loaded
from .wire import FIXED_TYPES, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .describe import Description

    #: With no description where the object does not show.
    Part = tuple[Any, Description | None]

SEQUENCES = set(map(id, (list, tuple, set, frozenset, deque)))
MAPPINGS = set(map(id, (dict, defaultdict)))
UNCHANGING = (("datetime", "date"), ("datetime", "datetime"), ("datetime", "timedelta"), ("decimal", "Decimal"))
#: In place of the description of a plain key.
KEY: Description = {}
MAX_ATTRIBUTES = 100
#: Of the scalars at one depth, which a witness keeps so that no other object can take their ids.
MAX_KEPT_BYTES = 1 << 20


class UnreadableError(Exception):
    """The value has a part that could change unseen."""


class Level:
    """The objects at one depth, and how those at the next are read from them."""

    def __init__(self, parts: list[Part], sized: list[Description]) -> None:
        self.ids = [id(value) for value, _ in parts]
        self.kinds = [type(value) for value, _ in parts]
        self.kept: list[object] = []
        self.is_sized = [False] * len(parts)
        #: In columns, to be mapped over: a position, what reads from the object there, and how many items it gives.
        self.item_reads: tuple[list[int], list[Callable[[Any], Any]], list[int]] = [], [], []
        self.slot_reads: tuple[list[int], list[Callable[[Any], Any]]] = [], []
        items: list[Part] = []
        slots: list[Part] = []
        for at, (value, description) in enumerate(parts):
            if _never_changes(value) or description is KEY:
                self.kept.append(value)
            elif description is None:
                continue
            elif id(type(value)) in SEQUENCES or id(type(value)) in MAPPINGS:
                self.is_sized[at] = True
                sized.append(description)
                items += self._add_container(at, value, description)
            else:
                slots += self._add_instance(at, value, description)
        if sum(map(getsizeof, self.kept)) > MAX_KEPT_BYTES:
            raise UnreadableError
        self.is_last = len(self.kept) == len(parts)
        self.parts_below = items + slots

    def _add_container(self, at: int, value: Any, description: Description) -> list[Part]:
        shown = [child for _, _, child in description.get("children", ())]
        if "members" in description:
            raise UnreadableError
        if not shown:
            return []
        if id(type(value)) in SEQUENCES:
            return list(zip(self._add_items(at, value, iter, len(shown)), shown, strict=False))
        keys = self._add_items(at, value, iter, len(shown))
        if not are_plain(keys):
            raise UnreadableError
        values = self._add_items(at, value, dict.values, len(shown))
        return [*((key, KEY) for key in keys), *zip(values, shown, strict=False)]

    def _add_items(self, at: int, value: Any, read: Callable[[Any], Any], most: int) -> list[Any]:
        for column, entry in zip(self.item_reads, (at, read, most), strict=True):
            column.append(entry)  # type: ignore[attr-defined]
        return list(islice(read(value), most))

    def _add_instance(self, at: int, value: Any, description: Description) -> list[Part]:
        """Its `__dict__` stands for it, as a dict that is shown whole."""
        stored = self._add_slot(at, value, "__dict__") if shows_only_attributes(value) else None
        if type(stored) is not dict or len(stored) > MAX_ATTRIBUTES or not are_all(str, stored):
            raise UnreadableError
        rows = (*description.get("children", ()), *description.get("members", {}).get("children", ()))
        shown = {name: child for name, _, child in rows}
        if not shown.keys() <= stored.keys():
            raise UnreadableError
        children = [(name, None, shown.get(name)) for name in list(stored)]
        parts: list[Part] = [(stored, {"size": len(children), "children": children})]
        if class_attribute(type(value), "__pydantic_extra__") is not MISSING:
            if self._add_slot(at, value, "__pydantic_extra__") is not None:
                raise UnreadableError
            parts.append((None, None))
        return parts

    def _add_slot(self, at: int, value: Any, name: str) -> Any:
        field = class_attribute(type(value), name)
        if type(field) is not GetSetDescriptorType and type(field) is not MemberDescriptorType:
            raise UnreadableError
        self.slot_reads[0].append(at)
        self.slot_reads[1].append(field.__get__)
        return field.__get__(value)

    def read_below(self, objects: list[Any]) -> list[Any]:
        object_at = objects.__getitem__
        positions, reads, counts = self.item_reads
        if len(positions) == 1:
            below = list(islice(reads[0](objects[positions[0]]), counts[0]))
        else:
            below = list(chain.from_iterable(map(islice, map(call, reads, map(object_at, positions)), counts)))
        positions, reads = self.slot_reads
        if positions:
            below += map(call, reads, map(object_at, positions))
        return below


class Witness:
    def __init__(self, value: object, description: Description) -> None:
        #: The descriptions of its containers, whose sizes are left for the caller to compare.
        self.sized: list[Description] = []
        self.levels: list[Level] = []
        parts: list[Part] = [(value, description)]
        while parts:
            self.levels.append(level := Level(parts, self.sized))
            parts, level.parts_below = level.parts_below, []

    def sizes_in(self, value: object) -> list[int] | None:
        """In the order of `sized`. None if anything else has changed."""
        sizes: list[int] = []
        objects: list[Any] = [value]
        for level in self.levels:
            if len(objects) != len(level.ids):
                return None
            if level.is_last:
                return sizes if all(map(is_, objects, level.kept)) else None
            if len(objects) == 1:  # As is the top, where setting up the maps would be most of the work.
                if id(objects[0]) != level.ids[0] or type(objects[0]) is not level.kinds[0]:
                    return None
                if level.is_sized[0]:
                    sizes.append(len(objects[0]))
            elif list(map(id, objects)) == level.ids and all(map(is_, map(type, objects), level.kinds)):
                sizes += map(len, compress(objects, level.is_sized))
            else:
                return None
            objects = level.read_below(objects)
        return sizes


class Reusable:
    """A copy in pieces, some of which are the sizes of containers that it shows only the start of."""

    def __init__(self, value: object, description: Description, short_form: str | None) -> None:
        self.uses = 0
        self.witness = Witness(value, description)
        sized = self.witness.sized
        self.sizes: list[int] = [each["size"] for each in sized]
        self.shown = [len(each.get("children", ())) for each in sized]
        #: By position among the sizes, the piece that holds it.
        self.places: dict[int, int] = {}
        cut = [at for at, size in enumerate(self.sizes) if size > self.shown[at]]
        if short_form:
            self.pieces = ["[", str(self.sizes[0]), short_form[short_form.index(",") :]]
            self.places = dict.fromkeys(cut, 1)
        else:
            # Within a text, JSON would escape the quotes of this mark.
            for at in cut:
                sized[at]["size"] = [at]
            first, *others = encode(description).split('"size":[')
            self.pieces = [first]
            for other in others:
                position, _, rest = other.partition("]")
                self.places[int(position)] = len(self.pieces) + 1
                self.pieces += ('"size":', str(self.sizes[int(position)]), rest)
        sized.clear()

    def copy(self, value: object) -> str | None:
        """None from the first change of anything but those sizes."""
        try:
            sizes = self.witness.sizes_in(value)
        except AttributeError:  # A slot has been emptied.
            return None
        if sizes is None:
            return None
        pieces = self.pieces.copy()
        for at in compress(count(), map(ne, sizes, self.sizes)):
            if at not in self.places or sizes[at] < self.shown[at]:
                return None
            pieces[self.places[at]] = str(sizes[at])
        self.uses += 1
        return "".join(pieces)


def reusable_copy(value: object, description: Description, short_form: str | None) -> Reusable | None:
    """Takes over the description."""
    try:
        return Reusable(value, description, short_form)
    except (UnreadableError, AttributeError, TypeError):  # Or a slot is empty, or was borrowed from another class.
        return None


def _never_changes(value: Any) -> bool:
    kind = type(value)
    if id(kind) in FIXED_TYPES:
        return True
    return any(kind is loaded(*name) for name in UNCHANGING) and getattr(value, "tzinfo", None) is None
