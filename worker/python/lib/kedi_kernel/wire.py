"""Messages are lines of JSON. Small exact values cross by value, and all others stay here behind a handle."""

from __future__ import annotations

import os
from _json import encode_basestring_ascii, make_encoder, make_scanner
from _thread import allocate_lock
from collections import deque
from itertools import count
from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Message = list[Any]

MAX_SAFE_INTEGER = 2**53 - 1
SHORT_TEXT_CHARS = 2048
# By id: hashing a class would run its metaclass.
EXACT_TYPES = {id(kind) for kind in (str, int, bytes, list, tuple, dict, set, frozenset)}

#: By id, the types whose values never change.
FIXED_TYPES = {id(kind) for kind in (str, int, float, bool, bytes, type(None))}

type_name: Callable[[type], str] = vars(type)["__name__"].__get__

#: What the worker must hear before our next message.
notes: deque[Message] = deque()
#: Builds the object for each tag that the worker sends in place of a value.
revivers: dict[str, Callable[[Any], object]] = {}

_objects: dict[int, object] = {}
_handles = count(1)


class Wire(dict[str, object]):
    """A value that is ready to send."""


class History:
    #: Set while the debugger keeps a history.
    copy: Callable[[object], str] | None = None


class Callback:
    """Something of the worker's, which it keeps for as long as this object lives."""

    #: How many have been given back.
    returned = 0

    def __init__(self, number: int) -> None:
        self.number = number

    def __del__(self, note: Callable[[Message], None] = notes.append) -> None:
        note(["returned", self.number])
        type(self).returned += 1


def hold(value: object) -> Wire:
    handle = next(_handles)
    _objects[handle] = value
    return Wire({"$h": handle, "type": type_name(type(value)), "exact": id(type(value)) in EXACT_TYPES})


def hold_with_copy(value: object) -> Wire:
    tag = hold(value)
    if History.copy:
        tag["copy"] = History.copy(value)
    return tag


def held(handle: int | None) -> Any:
    """None once it has been released."""
    return _objects.get(handle or 0)


def copies_of(values: list[object]) -> list[object]:
    """For the history, of objects that may have been changed."""
    return [History.copy(each) if History.copy and id(type(each)) not in FIXED_TYPES else None for each in values]


def export(value: Any) -> object:
    kind = type(value)
    if kind is int:
        return value if -MAX_SAFE_INTEGER <= value <= MAX_SAFE_INTEGER else hold_with_copy(value)
    if kind is str:
        return value if len(value) <= SHORT_TEXT_CHARS else hold_with_copy(value)
    if kind is bool or value is None:
        return value
    if kind is float:
        return {"$f": repr(value)}
    return hold_with_copy(value)


def release(handles: list[int]) -> None:
    """The worker's collector may name a handle that has been released already."""
    for handle in handles:
        _objects.pop(handle, None)


def _revive(record: dict[str, Any]) -> object:
    if len(record) == 1:
        ((tag, content),) = record.items()
        if tag in revivers:
            return revivers[tag](content)
    return record


revivers.update({"$h": _objects.__getitem__, "$f": float})

# The C core of `json`, whose own import brings in `re` and `enum`, and would be a third of the kernel's start.
_reading: Any = SimpleNamespace(
    strict=True, object_hook=_revive, object_pairs_hook=None, parse_float=float, parse_int=int, parse_constant=float
)
_scan = make_scanner(_reading)


def _refuse(value: object) -> None:
    raise TypeError(f"a {type_name(type(value))} cannot be sent to the worker")


_chunks_of = make_encoder(None, _refuse, encode_basestring_ascii, None, ":", ",", False, False, True)


def encode(data: object) -> str:
    return "".join(_chunks_of(data, 0))


def require_stack_room() -> None:
    """Raises RecursionError now, in the program's call, rather than halfway through a message, which would be lost."""
    _scan("[" * 32 + "]" * 32, 0)


class Channel:
    """One thread receives; any may send."""

    max_message_bytes = MAX_SAFE_INTEGER

    def __init__(self, incoming: int, outgoing: int) -> None:
        os.set_inheritable(incoming, False)
        os.set_inheritable(outgoing, False)
        self._read_line = open(incoming, "rb", closefd=False).readline  # noqa: SIM115
        self._writer = open(outgoing, "wb", closefd=False)  # noqa: SIM115
        self._lock = allocate_lock()

    def receive(self) -> Message | None:
        """The next message, or None once the worker is gone."""
        try:
            line = self._read_line()
        except ConnectionError:
            return None
        message: Message | None = _scan(line.decode(), 0)[0] if line.endswith(b"\n") else None
        return message

    def send(self, message: Message) -> None:
        line = encode(message)
        if len(line) > self.max_message_bytes:
            raise ValueError(
                f"this value is too large to leave Python: the limit is {self.max_message_bytes >> 20} MiB"
            )
        with self._lock:
            while notes:
                try:
                    note = notes.popleft()
                except IndexError:  # The other channel took it.
                    break
                self._writer.write(encode([0, "note", *note]).encode() + b"\n")
            self._writer.write(line.encode() + b"\n")
            self._writer.flush()
