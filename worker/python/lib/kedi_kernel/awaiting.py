"""Lets a tool or a handler be `async`."""

from __future__ import annotations

from types import CoroutineType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def finished(result: Any) -> Any:
    """The result of a function that may have been `async`."""
    if not isinstance(result, CoroutineType):
        return result
    import asyncio

    return asyncio.run(result)
