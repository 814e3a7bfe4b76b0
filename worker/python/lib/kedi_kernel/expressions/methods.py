"""The rules for the methods of built-in types that change nothing."""

from __future__ import annotations

from operator import indexOf

from . import reads
from .budget import spend, spend_chars
from .calls import TEXT_METHODS, on_data, rule
from .checks import ANY, EQUAL, HASH, NUMBER, require, require_all
from .classes import profile_of
from .containers import entry
from .formatting import fill
from .functions import hashed_members, require_codec
from .iteration import all_of, entries_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Method = Callable[..., Any]

_TEXTS = "str bytes bytearray"

rule("int", "bit_length bit_count as_integer_ratio conjugate is_integer")(on_data)
rule("float", "is_integer as_integer_ratio conjugate hex fromhex")(on_data)
rule("complex", "conjugate")(on_data)
rule("str", "maketrans")(on_data)
rule("bytes", "fromhex")(on_data)
rule("str", "format")(lambda _, text, /, *positional, **named: fill(text, positional, named))
rule("str", "format_map")(lambda _, text, named, /: fill(text, (), named))
rule("dict OrderedDict", "keys values items")(lambda method, mapping, /: method(mapping))


def _exact(text: Any) -> Any:
    """These methods call nothing that a subclass overrides, so they can as well be given its data."""
    return require(profile_of(text).store.__getitem__(text, slice(None)), ANY)


@rule(_TEXTS, " ".join([*sorted(TEXT_METHODS), "hex"]))
def _of_text(method: Method, text: Any, /, *positional: Any, **named: Any) -> Any:
    return on_data(method, _exact(text), *positional, **named)


@rule(_TEXTS, "split rsplit splitlines")
def _split(method: Method, text: Any, /, *positional: Any, **named: Any) -> Any:
    spend(len(text := _exact(text)) >> 2)
    return on_data(method, text, *positional, **named)


@rule(_TEXTS, "center ljust rjust zfill")
def _padded(method: Method, text: Any, width: Any, /, *fill_char: Any) -> Any:
    spend_chars(width if isinstance(require(width, ANY), int) else 0)
    return on_data(method, _exact(text), width, *fill_char)


@rule(_TEXTS, "expandtabs")
def _expandtabs(method: Method, text: Any, /, tabsize: Any = 8) -> Any:
    text = _exact(text)
    spend_chars(
        text.count("\t" if type(text) is str else b"\t") * tabsize if isinstance(require(tabsize, ANY), int) else 0
    )
    return method(text, tabsize)


@rule(_TEXTS, "replace")
def _replace(method: Method, text: Any, old: Any, new: Any, /, *count: Any, **named: Any) -> Any:
    require_all((old, new), ANY)
    text = _exact(text)
    method(text[:0], old, new, *require(count, ANY), **require(named, ANY))  # For the errors.
    spend_chars(text.count(old) * len(new))
    return method(text, old, new, *count, **named)


@rule(_TEXTS, "join")
def _join(method: Method, separator: Any, parts: Any, /) -> Any:
    require_all(members := all_of(parts), ("__buffer__",))
    spend_chars(len(separator := _exact(separator)) * len(members))
    return method(separator, members)


@rule("str", "translate")
def _translate(method: Method, text: Any, table: Any, /) -> Any:
    if type(table) is not dict:
        raise TypeError("translate() takes a plain dict here, as str.maketrans() makes")
    longest = max((len(each) for each in require(table, ANY).values() if isinstance(each, str)), default=1)
    spend_chars(len(text := _exact(text)) * max(8, longest))
    return method(text, table)


@rule(_TEXTS, "encode decode")
def _recode(method: Method, text: Any, /, *codec: Any, **named: Any) -> Any:
    require_codec(*codec, **named)
    return method(_exact(text), *codec, **named)


@rule("int", "to_bytes")
def _to_bytes(method: Method, number: Any, /, length: Any = 1, *rest: Any, **named: Any) -> Any:
    spend_chars(length if isinstance(require(length, ANY), int) else 0)
    return on_data(method, number, length, *rest, **named)


def _members(sequence: Any) -> list[Any]:
    store = profile_of(sequence).store
    if store is range:
        return all_of(sequence)
    spend(store.__len__(sequence))
    reads.take_members(sequence, members := list(store.__iter__(sequence)))
    return members


@rule("list tuple deque range", "count")
def _count(_: Method, sequence: Any, member: Any, /) -> int:
    require_all(members := _members(sequence), EQUAL)
    return members.count(require(member, EQUAL))


@rule("list tuple deque range", "index")
def _index(_: Method, sequence: Any, member: Any, start: Any = 0, stop: Any = None, /) -> int:
    """Python's own takes the `repr` of what it does not find."""
    members = _members(sequence)
    span = require(slice(start, stop), NUMBER)
    require_all(members[span], EQUAL)
    return int(range(len(members))[span][indexOf(members[span], require(member, EQUAL))])


rule("list", "copy")(lambda _, members, /: _members(members))
rule("dict", "copy")(lambda _, mapping, /: entries_of(mapping))


rule("dict", "get")(lambda _, mapping, key, default=None, /: entry(mapping, key, default))


@rule("dict", "fromkeys")
def _fromkeys(method: Method, keys: Any, value: Any = None, /) -> Any:
    return method(hashed_members(keys), value)


@rule("set frozenset", "union intersection difference symmetric_difference issubset issuperset isdisjoint copy")
@rule("dict_keys dict_items", "isdisjoint")
def _of_set(method: Method, members: Any, /, *others: Any) -> Any:
    return method(require(members, HASH), *map(hashed_members, others))


@rule("collections", "most_common total")
def _of_counter(method: Method, counter: Any, /, *positional: Any, **named: Any) -> Any:
    if "Counter" not in profile_of(counter).bases:
        raise TypeError(f"{method.__name__}() needs a Counter")
    require_all((*positional, *named.values()), ANY)
    return method(require(counter, HASH), *positional, **named)
