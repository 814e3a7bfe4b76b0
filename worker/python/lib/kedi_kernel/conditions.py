"""The operations that the worker's evaluator hands over. Only the methods of built-in types are ever called."""

from __future__ import annotations

import operator
from collections import OrderedDict, deque

from . import shapes, wire
from .storage import MISSING, lineage, namespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

#: A condition runs on every pass, so it may not build a number or a text larger than this.
MAX_BITS = MAX_CHARS = 1 << 20
SCALARS = {id(kind) for kind in (type(None), bool, int, float, str)}
SEQUENCES = {id(kind) for kind in (list, tuple, deque, range)}
CONTAINERS = SEQUENCES | {id(kind) for kind in (dict, OrderedDict, set, frozenset)}
SIZED = CONTAINERS | {id(str), id(bytes)}
ON_SCALARS: dict[str, Callable[[Any, Any], object]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "negative": lambda value, _: -value,
    "positive": lambda value, _: +value,
    "bigint": lambda digits, _: int(digits),
}


class RefusedError(Exception):
    """Python could give an answer, but not safely."""


def operate(operation: str, left: object, right: object) -> wire.Wire:
    try:
        return wire.Wire(value=wire.export(apply(operation, received(left), received(right))))
    except RefusedError as refusal:
        return wire.Wire(problem=str(refusal))
    except (ArithmeticError, LookupError, TypeError, ValueError, RuntimeError) as error:
        return wire.Wire(problem=f"{type(error).__name__}: {error}")


def received(operand: Any) -> Any:
    kind, content = operand
    return content if kind == "value" else (list if kind == "list" else tuple)(map(received, content))


def apply(operation: str, left: Any, right: Any) -> object:
    if operation == "==":
        return equal(left, right)
    if operation == "in":
        return contains(right, left)
    if operation == "len":
        return length(left)
    if operation == "truth":
        return truth(left)
    if operation in ("item", "field"):
        return child(left, right, operation)
    return calculate(operation, left, right)


def name_of(value: object) -> str:
    return wire.type_name(type(value))


def defining_class(value: object, method: str, allowed: set[int]) -> Any:
    """The built-in class whose `method` Python would call, or None if there is no such method."""
    owner = next((base for base in lineage(type(value)) if method in namespace(base)), None)
    if owner is None or id(owner) in allowed:
        return owner
    raise RefusedError(f"it would have to run {name_of(value)}.{method}")


def calculate(operation: str, left: Any, right: Any) -> object:
    for value in (left, right):
        if id(type(value)) not in SCALARS:
            raise RefusedError(f"'{operation}' takes only numbers and strings here, not a {name_of(value)}")
    if operation == "%" and type(left) is str:
        raise RefusedError("'%' does not format strings here")
    if operation == "**" and type(left) is type(right) is int and (abs(left) >> 1).bit_length() * right > MAX_BITS:
        raise RefusedError("the power is too large")
    for text, times in ((left, right), (right, left)):
        if operation == "*" and type(text) is str and type(times) is int and len(text) * times > MAX_CHARS:
            raise RefusedError("the repeated string is too long")
    result = ON_SCALARS[operation](left, right)
    if type(result) is complex:
        raise RefusedError("the power is a complex number")
    return result


def length(value: object) -> int:
    if (size := shapes.size_of(value)) is not None:
        return size
    owner = defining_class(value, "__len__", SIZED)
    if owner is None:
        raise TypeError(f"object of type '{name_of(value)}' has no len()")
    return int(owner.__len__(value))


def truth(value: object) -> bool:
    if owner := defining_class(value, "__bool__", SCALARS | SEQUENCES):
        return bool(owner.__bool__(value))
    return defining_class(value, "__len__", SIZED) is None or length(value) > 0


def equal(left: Any, right: Any) -> bool:
    if id(type(left)) in SCALARS and id(type(right)) in SCALARS:
        return bool(left == right)
    ours, theirs = (defining_class(each, "__eq__", SCALARS | SIZED | {id(object)}) for each in (left, right))
    if ours is theirs and ours in (list, tuple, deque):
        mine, yours = list(ours.__iter__(left)), list(ours.__iter__(right))
        return len(mine) == len(yours) and all(a is b or equal(a, b) for a, b in zip(mine, yours, strict=True))
    if ours is theirs is dict and all(are_scalars(dict.keys(each)) for each in (left, right)):
        return dict.keys(left) == dict.keys(right) and equal(
            list(dict.values(left)), [dict.__getitem__(right, key) for key in dict.keys(left)]
        )
    if ours in (dict, OrderedDict, set, frozenset, deque) and theirs in (dict, OrderedDict, set, frozenset):
        if {ours, theirs} <= {set, frozenset} and are_scalars([*ours.__iter__(left), *theirs.__iter__(right)]):
            return ours.__eq__(left, right) is True
        raise RefusedError(f"this {name_of(left)} and {name_of(right)} cannot be compared whole; compare their items")
    return ours.__eq__(left, right) is True or theirs.__eq__(right, left) is True


def are_scalars(values: Any) -> bool:
    return set(map(id, map(type, values))) <= SCALARS


def contains(container: Any, item: Any) -> bool:
    if id(type(container)) in SCALARS and id(type(item)) in SCALARS:
        return item in container
    owner = defining_class(container, "__contains__", CONTAINERS)
    if owner is None:
        raise RefusedError(f"a {name_of(container)} cannot be searched")
    if owner is range and type(item) is int:
        return item in container
    if owner is range and len(container) > MAX_CHARS:
        raise RefusedError("so long a range can be searched only for an int")
    # Even a lookup by hash could call the `__eq__` of a key that collides.
    items = list(owner.__iter__(container))
    if id(type(item)) in SCALARS and are_scalars(items):
        return item in items
    return any(each is item or equal(each, item) for each in items)


def child(container: Any, key: Any, operation: str) -> object:
    if id(type(key)) not in SCALARS:
        raise RefusedError(f"a {name_of(key)} cannot be a key here")
    if id(type(container)) in SCALARS | SEQUENCES and operation == "item":
        return container[key]
    shape = shapes.shape_of(container)
    found = MISSING if shape is None else shape.child(key)
    if found is MISSING:
        raise RefusedError(f"this {name_of(container)} shows no {operation} {key!r}")
    return found
