"""Runs the call of an `async` query on a thread, so that the event loop goes on."""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context

from kedi_kernel.coroutines import CallersLoop, callers_loop, is_in_tool

from . import _worker

__tracebackhide__ = True  # For pytest.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

#: Further calls wait their turn. The loop's own pool has only a few threads, and needs those itself.
THREADS = 256

#: How many such calls wait for this one, through their tools. Each depth has a pool, so none waits for its own threads.
_depth = ContextVar("kedi_async_depth", default=0)
_pools: dict[int, ThreadPoolExecutor] = {}
#: One for each call in progress.
_lenders: set[CallersLoop] = set()


async def beside_loop(call: Callable[[], object], number: int | None) -> object:
    """Cancelling the task cancels the worker's call of that `number`, and its tools."""
    depth, context, lender = _depth.get(), copy_context(), CallersLoop()
    context.run(callers_loop.set, lender)
    context.run(_depth.set, depth + 1)
    pool = _pools.get(depth) or _pools.setdefault(depth, ThreadPoolExecutor(THREADS, "kedi-query"))
    running = pool.submit(context.run, call)
    _lenders.add(lender)
    try:
        return await asyncio.wrap_future(running)
    except asyncio.CancelledError:
        if number and not running.cancel() and not running.done():
            _worker.ask("cancel", number)
            if tools := [task for task in lender.stand_ins if task.cancel()]:
                await asyncio.wait(tools)
        raise
    finally:
        lender.is_lent = False
        _lenders.discard(lender)


def holds_up_tools() -> bool:
    """Whether model calls may be waiting for this code in their tools. They keep their slots and turns meanwhile."""
    loop = asyncio._get_running_loop()
    return is_in_tool.get() or (loop is not None and any(each.loop is loop for each in tuple(_lenders)))
