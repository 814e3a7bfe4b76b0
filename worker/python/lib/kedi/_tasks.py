"""Runs the call of an `async` query on a thread, so that the event loop goes on."""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context

from . import _worker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

#: Further calls wait their turn. The loop's own pool has only a few threads, and needs those itself.
THREADS = 256

#: How many such calls wait for this one, through their tools. Each depth has a pool, so none waits for its own threads.
_depth = ContextVar("kedi_async_depth", default=0)
_pools: dict[int, ThreadPoolExecutor] = {}


async def beside_loop(call: Callable[[], object], number: int | None) -> object:
    """Cancelling the task cancels the worker's call of that `number`."""
    depth, context = _depth.get(), copy_context()
    context.run(_depth.set, depth + 1)
    pool = _pools.get(depth) or _pools.setdefault(depth, ThreadPoolExecutor(THREADS, "kedi-query"))
    running = pool.submit(context.run, call)
    try:
        return await asyncio.wrap_future(running)
    except asyncio.CancelledError:
        if number and not running.cancel() and not running.done():
            _worker.ask("cancel", number)
        raise
