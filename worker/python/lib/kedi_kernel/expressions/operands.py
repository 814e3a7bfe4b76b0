"""The names of an expression. The worker sends each as an operand, which becomes a value only when it is read."""

from __future__ import annotations

import builtins
from importlib import import_module

from ..promises import KediPromise
from ..storage import MISSING
from . import reads
from .adapters import Adapter, adapt
from .refusals import Refused, name_of, would

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    #: A kind of `REVIVERS`, and its content.
    Operand = list[Any]

#: What can be used without an import, unless the program has a name of its own for something else.
_MODULES = {"re", "json", "math", "statistics", "datetime", "decimal", "pathlib", "collections"}
_CLASSES = {"Decimal": "decimal", "Path": "pathlib", "Counter": "collections"}


class Unresolved(BaseException):
    """The worker knows more: about a `pending` capture or a `promise`, by number, or about an `unknown` name."""


class Unavailable:
    """Stands for a value that is not to be had. It may sit in a container, but any use of it is refused."""

    def __init__(self, why: str) -> None:
        self.why = why


class StandIn:
    """What is left of a value that was only copied. `kept.py` makes these."""


class _OfUnavailable(Adapter):
    def refusal(self, value: Any, method: str) -> BaseException:
        return Refused("unavailable", value.why)


class _OfPromise(Adapter):
    def refusal(self, value: Any, method: str) -> BaseException:
        return Refused("unavailable", "it uses the promise of a capture, not its value")


adapt(__name__, "Unavailable", _OfUnavailable())
adapt(KediPromise.__module__, "KediPromise", _OfPromise())


def require_present(value: Any) -> Any:
    if type(value) is Unavailable:
        raise Refused("unavailable", value.why)
    return value


def require_own_class(value: Any) -> Any:
    if issubclass(type(value), StandIn):
        raise Refused("unavailable", f"the class of this {name_of(value)} was not captured")
    return require_present(value)


def revive(operand: Operand) -> Any:
    kind, *content = operand
    return REVIVERS[kind](*content)


def _pending(number: int) -> None:
    raise Unresolved("pending", number)


def _procedure(name: str) -> None:
    raise would(f"call the procedure {name}")


def _sensitive(sensitivity: str, operand: Operand) -> object:
    reads.reach((sensitivity,), value := revive(operand))
    return value


REVIVERS: dict[str, Callable[..., object]] = {
    "value": lambda value: value,
    "list": lambda members: [revive(member) for member in members],
    "dict": lambda entries: {key: revive(value) for key, value in entries},
    "sensitive": _sensitive,
    "pending": _pending,
    "procedure": _procedure,
    "unavailable": Unavailable,
}


class Names(dict[str, object]):
    """The expression's globals."""

    def __init__(self, operands: dict[str, Operand], prelude: dict[str, Any], promised: dict[int, Operand]) -> None:
        super().__init__(__builtins__={})
        self.operands, self.prelude, self.promised = operands, prelude, promised

    def has_variable(self, name: str) -> bool:
        return name in self.operands or name in self.prelude

    def __missing__(self, name: str) -> object:
        if not self.has_variable(name):
            return self.setdefault(name, _required(name))
        value = require_present(revive(self.operands[name])) if name in self.operands else self.prelude[name]
        if type(value) is KediPromise:  # A Python frame holds a capture so, if it was pending when the fragment began.
            number = value._callback.number
            if number not in self.promised:
                raise Unresolved("promise", number)
            value = require_present(revive(self.promised[number]))
        return self.setdefault(name, reads.take(None, name, value))

    def close(self) -> None:
        """A lambda that is left in the result must keep no variable alive."""
        self.clear()
        self.operands, self.prelude, self.promised = {}, {}, {}


def _required(name: str) -> object:
    if (value := standard(name)) is MISSING:
        raise Unresolved("unknown", name)
    return value


def standard(name: str) -> object:
    if name in vars(builtins):
        return vars(builtins)[name]
    if name in _MODULES:
        return import_module(name)
    if name in _CLASSES:
        return getattr(import_module(_CLASSES[name]), name)
    return MISSING
