"""Captures that a model has not filled in yet."""

from __future__ import annotations

from kedi.errors import KediPromiseLeak

from . import lanes, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


class KediPromise:
    __slots__ = ("_callback", "_value")

    def __init__(self, callback: int) -> None:
        self._callback = wire.Callback(callback)
        self._value: list[object] = []

    def __repr__(self) -> str:
        return "<KediPromise>"


def leak(*_: object) -> NoReturn:
    raise KediPromiseLeak("this is the promise of a capture, not its value: read the name itself, or use kedi.force")


for _use in [
    "str",
    "format",
    "bool",
    "int",
    "float",
    "index",
    "len",
    "iter",
    "contains",
    "getitem",
    "call",
    "eq",
    "ne",
    "lt",
    "le",
    "gt",
    "ge",
    "neg",
    "add",
    "radd",
    "sub",
    "rsub",
    "mul",
    "rmul",
    "truediv",
    "rtruediv",
    "floordiv",
    "mod",
]:
    setattr(KediPromise, f"__{_use}__", leak)
# Probes for protocols, such as copy's and Pydantic's, must still find nothing.
setattr(  # noqa: B010
    KediPromise, "__getattr__", lambda self, name: object.__getattribute__(self, name) if name[:1] == "_" else leak()
)


def resolve(value: Any) -> Any:
    """Waits for a promise, blocking this lane alone."""
    if type(value) is not KediPromise:
        return value
    if not value._value:
        value._value.append(lanes.call_worker(value._callback.number, []))
    return value._value[0]


class Deferred:
    """A variable that other lanes rebind too. The worker gives its value when it is first read, in this lane's turn."""

    __slots__ = ("callback", "read")

    def __init__(self, callback: int) -> None:
        self.callback = wire.Callback(callback)
        #: What the variable was when it was read.
        self.read: object = Deferred


class WaitingGlobals(dict[str, object]):
    """Globals in which reading a name waits for its capture, while `get` and `items` give the raw promise."""

    #: The Kedi variables. A raw promise that Python stores under a name of its own stays raw.
    variables: list[str]

    def __getitem__(self, name: str) -> Any:
        value = super().__getitem__(name)
        if type(value) is Deferred:
            read = lanes.call_worker(value.callback.number, [])
            if super().__getitem__(name) is value:  # Another of the program's threads may have come first.
                self[name] = value.read = read
            return super().__getitem__(name)
        return resolve(value) if type(value) is KediPromise and name in self.variables else value


wire.revivers.update({"$p": KediPromise, "$d": Deferred})
