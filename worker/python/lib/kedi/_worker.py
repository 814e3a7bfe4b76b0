"""Requests to the interpreter. `worker/interpreter/features/host/requests.ts` is the other side."""

from __future__ import annotations

from kedi_kernel import lanes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: As in `worker/python/bridge.ts`.
API_CALLBACK = -1


def is_reachable() -> bool:
    """False in a process that the program has started, which may well import the module that defines a query."""
    return lanes.MAIN in lanes.thread_idents and not lanes.is_forked()


def require_worker() -> None:
    if not is_reachable():
        raise RuntimeError("this debugger runs Kedi only in the program's own process; use threads instead")


def ask(name: str, *arguments: object) -> Any:
    """Takes and gives plain data, in which an object is what `wire.export` makes of it. Any thread may ask."""
    require_worker()
    return lanes.call_worker(API_CALLBACK, [[], name, *arguments])
