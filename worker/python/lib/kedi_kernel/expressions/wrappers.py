"""The adapters of the standard classes that only wrap a container or a text, and of an enum's class."""

from __future__ import annotations

from gc import get_referents

from ..storage import MISSING, attributes
from . import reads
from .adapters import Adapter, adapt
from .attributes import own_attribute
from .calls import callee, method
from .checks import EQUAL, require, tested
from .containers import contains, field, item, length
from .iteration import all_of, each, entries_of
from .operators import equal
from .refusals import would_run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_READING = ("get", "keys", "values", "items", "count", "index")


class Wrapper(Adapter):
    def __init__(self, unwrap: Callable[[Any], Any]) -> None:
        self.unwrap = unwrap

    def inner(self, value: Any) -> Any:
        return reads.stand_for(value, self.unwrap(value))

    def length(self, value: Any) -> int:
        return length(self.inner(value))

    def item(self, value: Any, key: Any) -> object:
        return item(self.inner(value), key)

    def attribute(self, value: Any, name: str) -> object:
        if name in attributes(value):
            return reads.stand_for(value, own_attribute(value, name))
        return field(self.inner(value), name)

    def method(self, value: Any, name: str) -> Callable[..., object]:
        return method(self.inner(value), name) if name in _READING else super().method(value, name)

    def members(self, value: Any) -> Iterable[object]:
        return each(self.inner(value))

    def contains(self, value: Any, member: Any) -> bool:
        return contains(self.inner(value), member)

    def operate(self, value: Any, function: Callable[..., object], *operands: Any) -> object:
        if function.__name__ not in ("eq", "ne"):
            return super().operate(value, function, *operands)
        same = equal(*(self.inner(value) if operand is value else operand for operand in operands))
        return same if function.__name__ == "eq" else not tested(same)

    def check_truth(self, value: Any) -> None:
        self.length(value)
        tested(self.inner(value))


def _merged(chain: object) -> dict[object, object]:
    merged: dict[object, object] = {}
    for mapping in reversed(all_of(attributes(chain).get("maps"))):
        if type(mapping) is not dict:
            raise would_run(mapping, "__getitem__")
        merged |= entries_of(mapping)
    return merged


class Enumeration(Adapter):
    """Of the class, not of its members."""

    def by_name(self, kind: Any) -> dict[str, Any]:
        members: dict[str, Any] = own_attribute(kind, "__members__")
        return members

    def length(self, value: Any) -> int:
        return len(own_attribute(value, "_member_names_"))

    def item(self, value: Any, key: Any) -> object:
        return item(self.by_name(value), key)

    def attribute(self, value: Any, name: str) -> object:
        return own_attribute(value, name)

    def method(self, value: Any, name: str) -> Callable[..., object]:
        return callee(own_attribute(value, name))

    def members(self, value: Any) -> Iterable[object]:
        return map(self.by_name(value).get, own_attribute(value, "_member_names_"))

    def contains(self, value: Any, member: Any) -> bool:
        values = (own_attribute(each, "_value_") for each in self.members(value))
        return type(member) is value or any(tested(equal(each, member)) for each in values)

    def operate(self, value: Any, function: Callable[..., object], *operands: Any) -> object:
        if function.__name__ not in ("eq", "ne"):
            return super().operate(value, function, *operands)
        return function(*(require(operand, EQUAL) for operand in operands))

    def check(self, value: Any, hooks: tuple[str, ...]) -> None:
        if "__iter__" in hooks:
            super().check(value, hooks)

    def check_truth(self, value: Any) -> None:
        return


for _name in ("UserDict", "UserList", "UserString"):
    adapt("collections", _name, Wrapper(lambda value: attributes(value).get("data", MISSING)))
adapt("collections", "ChainMap", Wrapper(_merged))
adapt("types", "MappingProxyType", Wrapper(lambda proxy: get_referents(proxy)[0]), own_name="mappingproxy")
adapt("enum", "EnumType", Enumeration())
