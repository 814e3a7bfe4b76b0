"""A `sys.stdin` that asks the worker. The terminal is read only when the program reads, so a debugger can share it."""

from __future__ import annotations

import io
import sys

from . import lanes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class RelayedInput(io.RawIOBase):
    name = "<stdin>"

    def __init__(self, callback: int) -> None:
        self._callback = callback
        self._unread = b""

    def readable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return True

    def readinto(self, buffer: WriteableBuffer, /) -> int:
        if not self._unread:
            self._unread = (lanes.call_worker(self._callback, []) or "").encode(errors="replace")
        room = memoryview(buffer)
        given, self._unread = self._unread[: len(room)], self._unread[len(room) :]
        room[: len(given)] = given
        return len(given)


def relay_input(callback: int) -> None:
    stream = io.TextIOWrapper(io.BufferedReader(RelayedInput(callback)), "utf-8")
    vars(sys).update(stdin=stream, __stdin__=stream)
