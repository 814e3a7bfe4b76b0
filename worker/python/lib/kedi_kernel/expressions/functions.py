"""The rules for the built-in functions and constructors."""

from __future__ import annotations

import operator
from functools import reduce

from ..storage import MISSING
from .attributes import attribute
from .budget import spend, spend_bits, spend_chars
from .calls import callee, on_data, rule
from .checks import ANY, HASH, LOOKUP, NUMBER, ORDER, REPR, STR, require, require_all, tested
from .classes import TEXTS, profile_of
from .containers import length
from .formatting import formatted
from .iteration import all_of, each, entries_of, in_reverse, made, own, pairs_of
from .operands import require_own_class, require_present
from .operators import add, calculate, unary
from .refusals import name_of, would
from .shield import shielded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Function = Callable[..., Any]

#: Any other name is looked up by functions that the program may have registered.
_ENCODINGS = {"utf8", "utf8sig", "utf16", "utf16le", "utf16be", "utf32", "ascii", "latin1", "iso88591", "cp1252"}
_ERROR_HANDLERS = {"strict", "ignore", "replace", "backslashreplace", "xmlcharrefreplace", "surrogateescape"}

rule("builtins", "bin chr hex oct ord")(on_data)
rule("class", "range")(on_data)
rule("class", "slice")(lambda function, /, *bounds: function(*bounds))
rule("builtins", "callable id")(lambda function, value, /: function(require_present(value)))
rule("builtins", "len")(lambda _, value, /: length(value))
rule("builtins", "repr ascii")(lambda function, value, /: function(require(value, REPR)))
rule("builtins", "hash")(lambda _, value, /: hash(require(value, HASH)))
rule("builtins", "format")(lambda _, value, spec="", /: formatted(value, spec))
rule("builtins", "divmod")(lambda _, left, right, /: calculate(divmod, left, right))
rule("builtins", "dir")(lambda _, value, /: shielded(dir, require_own_class(value)))
rule("builtins", "vars")(lambda _, value, /: attribute(value, "__dict__"))
rule("builtins", "any all")(lambda function, values, /: function(map(tested, each(values))))
rule("builtins", "iter")(lambda _, values, /: own(iter(each(values))))
rule("class", "reversed")(lambda _, values, /: own(in_reverse(values)))
rule("class", "bool")(lambda _, value=False, /: bool(tested(value)))
rule("class", "type")(lambda _, value, /: type(require_own_class(value)))
rule("class", "list tuple")(lambda kind, values=(), /: kind(all_of(values)))
_absolute = unary(operator.abs)
rule("builtins", "abs")(lambda _, value, /: _absolute(value))


@rule("class", "int float complex")
def _number(kind: type, /, *positional: Any, **named: Any) -> Any:
    for value in (*positional, *named.values()):
        require(require(value, NUMBER), ("__buffer__",))
        if profile_of(value).store in TEXTS:
            require(value, REPR)  # For its error.
    return kind(*positional, **named)


@rule("builtins", "round")
def _round(_: Function, /, number: Any, ndigits: Any = None) -> Any:
    require(number, ("__round__", *LOOKUP))
    if issubclass(type(require(ndigits, NUMBER)), int) and issubclass(type(number), int):
        spend_bits(-4 * int.__index__(ndigits))
    return round(number, ndigits)


@rule("builtins", "pow")
def _pow(_: Function, /, base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return calculate(operator.pow, base, exp)
    require_all((base, exp, mod), ANY)
    if isinstance(exp, int) and isinstance(mod, int):
        spend(exp.bit_length() * (1 + (mod.bit_length() >> 8)) ** 2)
    return pow(base, exp, mod)


def require_codec(encoding: Any = "utf-8", errors: Any = "strict") -> None:
    require_all((encoding, errors), ANY)
    if isinstance(encoding, str) and encoding.lower().replace("-", "").replace("_", "") not in _ENCODINGS:
        raise would(f"run the codec {encoding}")
    if isinstance(errors, str) and errors not in _ERROR_HANDLERS:
        raise would(f"run the error handler {errors}")


@rule("class", "str")
def _str(_: type, /, object: Any = "", *codec: Any, **named: Any) -> str:
    require_codec(*codec, **named)
    return str(require(object, ANY if codec or named else STR), *codec, **named)


@rule("class", "bytes bytearray")
def _bytes(kind: type, /, source: Any = b"", *codec: Any, **named: Any) -> Any:
    require_codec(*codec, **named)
    source = require(all_of(source) if id(source) in made or type(source) is range else source, ANY)
    spend_chars(source if isinstance(source, int) else 0)
    return kind(source, *codec, **named)


@rule("class", "set frozenset")
def _set(kind: type, values: Any = (), /) -> Any:
    return kind(hashed_members(values))


def hashed_members(values: Any) -> list[Any]:
    require_all(members := all_of(values), HASH)
    return members


def is_mapping(value: Any) -> bool:
    return profile_of(value).find("keys") is not MISSING


@rule("class", "dict OrderedDict")
def _dict(kind: type, source: Any = (), /, **named: Any) -> Any:
    if id(source) not in made and not profile_of(source).adapter:
        profile_of(source).require(("__getattr__",))  # Python asks it for `keys`.
    return kind(entries_of(source) if is_mapping(source) else pairs_of(source), **named)


@rule("class", "Counter")
def _counter(kind: type, source: Any = (), /) -> Any:
    return kind(require(entries_of(source), ANY) if is_mapping(source) else hashed_members(source))


@rule("class", "enumerate")
def _enumerate(_: type, /, iterable: Any, start: Any = 0) -> Any:
    return own(enumerate(each(iterable), require(start, NUMBER)))


@rule("class", "zip")
def _zip(_: type, /, *iterables: Any, strict: Any = False) -> Any:
    return own(zip(*map(each, iterables), strict=tested(strict)))


@rule("class", "map")
def _map(_: type, function: Any, /, *iterables: Any) -> Any:
    return own(map(callee(function), *(each(values, 8) for values in iterables)))


@rule("class", "filter")
def _filter(_: type, function: Any, values: Any, /) -> Any:
    test = tested if function is None else callee(function)
    return own(filter(lambda value: tested(test(value)), each(values, 8)))


@rule("builtins", "next")
def _next(_: Function, iterator: Any, /, *default: Any) -> Any:
    if id(require_present(iterator)) in made:
        return next(iterator, *default)
    if profile_of(iterator).find("__next__") is MISSING:
        raise TypeError(f"'{name_of(iterator)}' object is not an iterator")
    raise would(f"use up this {name_of(iterator)}")


@rule("builtins", "sum")
def _sum(_: Function, values: Any, /, start: Any = 0) -> Any:
    members = all_of(values)
    if {*map(id, map(type, members)), id(type(start))} <= {id(int), id(float), id(bool)}:
        require_all(members, NUMBER)
        return sum(members, require(start, NUMBER))
    return reduce(add, members, sum((), start))


def _keys_of(members: list[Any], key: Any) -> list[Any]:
    spend(0 if key is None else 4 * len(members))
    keys = members if key is None else list(map(callee(key), members))
    require_all(keys, ORDER)
    return keys


@rule("builtins", "sorted")
def _sorted(_: Function, values: Any, /, *, key: Any = None, reverse: Any = False) -> list[Any]:
    members = all_of(values)
    spend(len(members) * len(members).bit_length() >> 3)
    keys, reverse = _keys_of(members, key), require(reverse, ANY)
    if key is None:
        return sorted(members, reverse=reverse)
    return [members[at] for at in sorted(range(len(members)), key=keys.__getitem__, reverse=reverse)]


@rule("builtins", "min max")
def _extreme(function: Function, /, *values: Any, key: Any = None, **default: Any) -> Any:
    if not values or (default and len(values) > 1):
        return function(*[0] * len(values), **default)  # For the error in Python's words.
    members = all_of(values[0]) if len(values) == 1 else list(values)
    keys = _keys_of(members, key)
    if key is None or not members:
        return function(members, **default)
    return members[function(range(len(members)), key=keys.__getitem__, **default)]


@rule("builtins", "isinstance issubclass")
def _is_of_class(function: Function, value: Any, classes: Any, /) -> Any:
    kinds = classes if type(classes) is tuple else (classes,)
    if function is isinstance and all(type(kind) is type for kind in kinds):
        profile = profile_of(require_present(value))
        if any(issubclass(type(value), kind) for kind in kinds):
            return True
        if not profile.adapter and profile.find("__next__") is MISSING:
            profile.require(LOOKUP)
            return isinstance(value, classes)
    spend(32)
    return shielded(function, require_own_class(value), classes)


@rule("builtins", "getattr")
def _getattr(_: Function, value: Any, name: Any, /, *default: Any) -> Any:
    if type(name) is not str or len(default) > 1:
        raise TypeError("getattr() takes an object, a string, and perhaps a default")
    try:
        return attribute(value, require(name, HASH))
    except AttributeError:
        if default:
            return default[0]
        raise


rule("builtins", "hasattr")(lambda _, value, name, /: _getattr(_, value, name, MISSING) is not MISSING)
