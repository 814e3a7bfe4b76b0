"""Makes values again from their copies, for the past and for a run that is over.

Built-in values that were copied whole become what they were. Any other becomes a stand-in, which answers from the
children that were kept and refuses the rest.
"""

from __future__ import annotations

import collections
import re
from importlib import import_module
from operator import attrgetter
from types import ModuleType

from ..fragments import file_at
from ..storage import MISSING
from . import reads
from .adapters import Adapter, adapt
from .budget import spend
from .checks import tested
from .containers import contains, entry, item
from .iteration import each
from .operands import REVIVERS, StandIn, Unavailable, revive, standard
from .operators import equal
from .refusals import Refused, name_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from .operands import Operand


#: By type: the function that reads back the text that `describe.py` wrote. Its module is imported on first use.
_READERS = {
    **dict.fromkeys(("NoneType", "bool", "bytes"), ("ast", "literal_eval")),
    **{kind: ("builtins", kind) for kind in ("int", "float", "complex")},
    # NumPy's numbers come back as Python's own, since it is never imported here.
    **{f"{sign}int{bits}": ("builtins", "int") for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{f"float{bits}": ("builtins", "float") for bits in (16, 32, 64)},
    **{kind: ("datetime", f"{kind}.fromisoformat") for kind in ("date", "time", "datetime")},
    **dict.fromkeys(("PosixPath", "WindowsPath"), ("pathlib", "Path")),
    **{kind: ("pathlib", kind) for kind in ("PurePosixPath", "PureWindowsPath")},
    "Decimal": ("decimal", "Decimal"),
    "UUID": ("uuid", "UUID"),
    "timedelta": (__name__, "_duration"),
}
_SEQUENCES: dict[str, Callable[..., object]] = {
    "list": list,
    "tuple": tuple,
    "deque": collections.deque,
    "set": set,
    "frozenset": frozenset,
}
_MAPPINGS: dict[str, Callable[..., object]] = {
    "dict": dict,
    "OrderedDict": collections.OrderedDict,
    "Counter": collections.Counter,
    "defaultdict": lambda entries: collections.defaultdict(None, entries),
}


class Kept(StandIn):
    """Each has a class of its own, which bears the name of the real one, so that it is shown as that was."""

    #: How many items the value had. None for a record.
    size: int | None
    #: By position or by key.
    items: list[object] | dict[object, object]
    is_whole: bool


class _OfKept(Adapter):
    def refusal(self, value: Any, method: str) -> BaseException:
        return Refused("unavailable", f"it needs a part of this {name_of(value)} that was not captured")

    def items(self, value: Any) -> Any:
        return reads.stand_for(value, type(value).items)

    def whole(self, value: Any) -> Any:
        if not type(value).is_whole or type(value).size is None:
            raise self.refusal(value, "")
        return self.items(value)

    def length(self, value: Any) -> int:
        size: int | None = type(value).size
        if size is None:
            raise self.refusal(value, "")
        return size

    def item(self, value: Any, key: Any) -> object:
        if type(key) is str and key in vars(value):
            return self.attribute(value, key)
        items = self.items(value)
        if type(items) is dict:
            if (found := entry(items, key)) is not MISSING:
                return found
        elif type(key) in (int, slice):
            positions = range(self.length(value))[key]
            ends = [positions] if type(key) is int else [*positions[:1], *positions[-1:]]
            if max(ends, default=0) < len(items):
                if type(key) is int:
                    return item(items, positions)
                return _SEQUENCES.get(name_of(value), list)(item(items, at) for at in positions)
        return item(self.whole(value), key)

    def attribute(self, value: Any, name: str) -> object:
        if name in vars(value):
            return reads.take(value, name, vars(value)[name])
        items = self.items(value)
        if type(items) is dict and (found := entry(items, name)) is not MISSING:
            return found
        raise self.refusal(value, name)

    def method(self, value: Any, name: str) -> Callable[..., object]:
        if name != "get" or type(type(value).items) is not dict:
            raise self.refusal(value, name)
        return lambda key, default=None: self.item(value, key) if self.contains(value, key) else default

    def members(self, value: Any) -> Iterable[object]:
        """Refuses only once the kept ones are used up, since `any` or `next` may need no more."""
        yield from each(self.items(value))
        self.whole(value)

    def contains(self, value: Any, member: Any) -> bool:
        if type(items := self.items(value)) is dict:
            return contains(items, member) or contains(self.whole(value), member)
        return any(tested(equal(other, member)) for other in self.members(value))

    def check_truth(self, value: Any) -> None:
        if not self.length(value):
            raise self.refusal(value, "")


adapt(__name__, "Kept", _OfKept())


def _not_kept(kind: str) -> Unavailable:
    return Unavailable(f"it needs a part of this {kind} that was not captured")


def _duration(text: str) -> object:
    *days, hours, minutes, seconds = re.split(r" days?, |:", text)
    timedelta = import_module("datetime").timedelta
    return timedelta(int(days[0]) if days else 0, float(seconds), hours=int(hours), minutes=int(minutes))


def _written(kind: str, text: str) -> object:
    try:
        module, function = _READERS[kind]
        return attrgetter(function)(import_module(module))(text)
    except (KeyError, ValueError, SyntaxError, ArithmeticError):
        return _not_kept(kind)


def _copied(kind: str, form: str, size: int, children: list[tuple[str | int | None, Operand]]) -> object:
    spend(8 + len(children))
    entries = [(key, revive(operand)) for key, operand in children]
    values = [value for _, value in entries]
    keyed: dict[object, object] = {key: value for key, value in entries if key is not None}
    is_ordered = form in ("items", "positional")
    is_whole = len(values if is_ordered else keyed) == size
    is_set = kind in ("set", "frozenset")
    if is_whole and form == "items" and kind in _SEQUENCES:
        if not (is_set and any(isinstance(value, (StandIn, Unavailable)) for value in values)):
            return _SEQUENCES[kind](values)
    elif is_whole and form == "keys" and kind in _MAPPINGS:
        return _MAPPINGS[kind](keyed)
    items = values if is_ordered else {} if form == "fields" else keyed
    names = {"size": None if form == "fields" else size, "items": items, "is_whole": is_whole}
    stand_in = type(kind, (Kept,), names)()
    if form in ("fields", "positional"):
        vars(stand_in).update(keyed)
    return stand_in


def _unchanging(path: str, name: str) -> object:
    """Of the prelude's names, only modules and classes can be taken to be what they were."""
    value = file_at(path).globals.get(name)
    if issubclass(type(value), (type, ModuleType)):
        return value
    return Unavailable("the history has not captured the values of the prelude")


def _imported(kind: str, name: str) -> object:
    """After the run, a module or class of the prelude is known only by its name."""
    if kind == "type" and name in ("date", "time", "datetime", "timedelta", "timezone"):
        return getattr(import_module("datetime"), name)
    value = standard(name)
    return value if type(value).__name__ == kind else _not_kept(kind)


REVIVERS.update(written=_written, copied=_copied, unchanging=_unchanging, imported=_imported)
