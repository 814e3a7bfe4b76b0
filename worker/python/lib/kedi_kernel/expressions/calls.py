"""Calls. A function or method runs only through its rule, and whatever has no rule is refused."""

from __future__ import annotations

import enum
import types

from ..storage import lineage, loaded, namespace
from . import reads
from .attributes import attribute
from .budget import spend
from .checks import ANY, EQUAL, REPR, require, require_all
from .classes import known_name, origin, profile_of
from .containers import entry
from .operands import Names
from .refusals import class_name, name_of, would

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    #: Takes the real function, then the call's arguments. A method's first argument is its instance.
    Rule = Callable[..., Any]

#: By owner and name: `builtins.len`, `str.lower`, `re.search`, and `class.dict` for a constructor.
RULES: dict[str, Rule] = {}
#: By id, the functions that this evaluation has called, and what it calls in their place.
guarded: dict[int, tuple[object, Callable[..., Any]]] = {}
_MAX_GUARDED = 256

_CHANGING = {
    *("append", "appendleft", "extend", "extendleft", "insert", "remove", "pop", "popleft", "popitem", "clear"),
    *("sort", "reverse", "rotate", "add", "discard", "update", "setdefault", "subtract", "move_to_end"),
    *("difference_update", "intersection_update", "symmetric_difference_update"),
}
_CLASS_MODULES = ("builtins", "collections", "pathlib", "uuid")
#: The methods of a text that take texts and small numbers, and whose result is no larger than a few copies of it.
TEXT_METHODS = frozenset(
    [
        "capitalize",
        "casefold",
        "count",
        "endswith",
        "find",
        "index",
        "isalnum",
        "isalpha",
        "isascii",
        "isdecimal",
        "isdigit",
        "isidentifier",
        "islower",
        "isnumeric",
        "isprintable",
        "isspace",
        "istitle",
        "isupper",
        "lower",
        "lstrip",
        "partition",
        "removeprefix",
        "removesuffix",
        "rfind",
        "rindex",
        "rpartition",
        "rstrip",
        "startswith",
        "strip",
        "swapcase",
        "title",
        "upper",
    ]
)


def rule(owners: str, names: str) -> Callable[[Rule], Rule]:
    """Registers a rule for each of these names of each of these owners."""

    def register(function: Rule) -> Rule:
        function.__qualname__ = names.split()[0]  # For the error of a wrong call.
        RULES.update({f"{owner}.{name}": function for owner in owners.split() for name in names.split()})
        return function

    return register


def on_data(function: Callable[..., Any], /, *positional: Any, **named: Any) -> Any:
    """The rule for a function that calls nothing but its arguments' methods, and whose result is about their size."""
    require_all((*positional, *named.values()), ANY)
    return function(*positional, **named)


def method(value: Any, name: str) -> Callable[..., Any]:
    """What `value.name(...)` calls."""
    if type(value) is str and name in TEXT_METHODS:
        reads.use_text(value)
        bound = getattr(value, name)
        return lambda *positional, **named: on_data(bound, *positional, **named) if positional or named else bound()
    if type(value) is dict and name == "get":
        return lambda key, default=None, /: entry(value, key, default)
    if adapter := profile_of(value).adapter:
        return adapter.method(value, name)
    return callee(attribute(value, name))


def callee(function: Any) -> Callable[..., Any]:
    """A function that is safe to call in place of this one, also for a library to call back."""
    if known := guarded.get(id(function)):
        return known[1]
    if type(function) is types.FunctionType and type(function.__globals__) is Names:  # One of the expression's lambdas.
        own: Callable[..., Any] = function
        return own
    spend(16)
    found = _guard_for(function)
    if len(guarded) < _MAX_GUARDED:
        guarded[id(function)] = function, found
    return found


def _guard_for(function: Any) -> Callable[..., Any]:
    kind = type(function)
    if issubclass(kind, types.BuiltinFunctionType):
        return _native(function)
    if kind is types.MethodDescriptorType:
        return _unbound(function)
    if kind is types.MethodType and type(function.__func__) is types.FunctionType:
        return _by_rule(*_python_names(function.__func__), function.__func__, function.__self__)
    if kind is types.FunctionType:
        return _by_rule(*_python_names(function), function)
    if issubclass(kind, type):
        return _constructor(function)
    if adapter := profile_of(function).adapter:
        return adapter.method(function, "__call__")
    if kind is types.MethodWrapperType or kind is types.WrapperDescriptorType:
        raise would(f"call {function.__name__} directly; use the operator or the built-in function")
    if callable(function):
        raise would(f"run {name_of(function)}.__call__")

    def fail(*_: object, **__: object) -> None:
        raise TypeError(f"'{name_of(function)}' object is not callable")

    return fail


def _bound(function: Callable[..., Any], *first: object) -> Callable[..., Any]:
    """Not a `partial`, whose `repr`, with that of its arguments, Python would put into some errors."""
    return lambda *positional, **named: function(*first, *positional, **named)


def _by_rule(key: str, shown: str, function: object, *first: object) -> Callable[..., Any]:
    if key in RULES:
        return _bound(RULES[key], function, *first)
    owner, _, name = key.partition(".")
    if first and name in _CHANGING and profile_of(first[0]).store and owner != "":
        raise would(f"change this {name_of(first[0])} by {name}()")
    raise would(f"run {shown}")


def _python_names(function: types.FunctionType) -> tuple[str, str]:
    code = function.__code__
    if code.co_filename == "<kedi>":
        raise would(f"call the procedure {code.co_name}")
    package = origin(code, function.__globals__).partition(".")[0]
    return f"{'' if package.startswith('__') else package}.{code.co_name}", code.co_qualname


def _native(function: Any) -> Callable[..., Any]:
    holder, name = function.__self__, function.__name__
    if holder is None:
        return _by_rule(function.__qualname__, function.__qualname__, function)
    if type(holder) is types.ModuleType:
        key = f"{holder.__name__}.{name}"
        return _by_rule(key, key.removeprefix("builtins."), function)
    if issubclass(type(holder), type):
        return _by_rule(f"{known_name(holder)}.{name}", f"{class_name(holder)}.{name}", function)
    for base in lineage(type(holder)):
        declared = namespace(base).get(name)
        if type(declared) is types.MethodDescriptorType and declared.__get__(holder, type(holder)) == function:
            return _unbound(declared, holder)
    raise would(f"run {name_of(holder)}.{name}")


def _unbound(declared: Any, *first: object) -> Callable[..., Any]:
    owner, name = declared.__objclass__, declared.__name__
    ruled = _by_rule(f"{known_name(owner)}.{name}", f"{class_name(owner)}.{name}", declared, *first)

    def call(*positional: Any, **named: Any) -> Any:
        if not (positional and issubclass(type(positional[0]), owner)):
            raise TypeError(f"{class_name(owner)}.{name}() needs a '{class_name(owner)}' object")
        return ruled(*positional, **named)

    return ruled if first else call


def _constructor(kind: type) -> Callable[..., Any]:
    if issubclass(type(kind), enum.EnumType):
        return _bound(_member_with_value, kind)
    name = class_name(kind)
    is_standard = known_name(kind) or any(
        loaded(module, name) is kind and _is_from(kind, module) for module in _CLASS_MODULES
    )
    return _by_rule(f"class.{name}" if is_standard else "", f"the constructor of {name}", kind)


def _is_from(kind: type, module: str) -> bool:
    """False for a class that the program has put in the place of the module's own."""
    home = vars(type)["__module__"].__get__(kind)
    return type(home) is str and home.partition(".")[0] == module


def _member_with_value(kind: Any, value: Any) -> Any:
    profile_of(kind).require(("__call__",))
    for member in attribute(kind, "__members__").values():
        if member is value or require(attribute(member, "_value_"), EQUAL) == require(value, EQUAL):
            return member
    if any("_missing_" in namespace(base) and base is not enum.Enum for base in lineage(kind)):
        raise would(f"run {class_name(kind)}._missing_")
    raise ValueError(f"{require(value, REPR)!r} is not a valid {class_name(kind)}")
