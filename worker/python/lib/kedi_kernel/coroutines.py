"""Runs an `async` tool or handler to its end, on the thread of the lane that calls it.

On that thread its frames stand above Kedi's, and a step goes into it and back. When an async query waits for it, it is
also a task of that query's event loop, so it can use the application's clients and locks: a stand-in there hands each
of its turns to the lane, and the loop waits meanwhile, as it would for any task.
"""

from __future__ import annotations

import asyncio
import sys
import threading
import types
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from queue import Empty, SimpleQueue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Coroutine, Generator, Iterator
    from typing import Any

    #: The stand-in's task, and what to throw into the coroutine. None once that task is over.
    Turn = tuple[asyncio.Task[Any] | None, BaseException | None] | None

#: A loop that is left with unfinished tasks tells nobody, so a lane that waits for a turn looks this often.
LOOK_SECONDS = 0.2
_ENDED = object()

#: Of the async query that this code works for. None within a turn, since the loop then waits for this very code.
callers_loop: ContextVar[CallersLoop | None] = ContextVar("kedi_callers_loop", default=None)
#: Also in the tasks that the coroutine starts, which run on the loop's thread.
is_in_tool = ContextVar("kedi_is_in_tool", default=False)


class CallersLoop:
    """The running event loop, as one async query lends it."""

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.stand_ins: set[asyncio.Task[None]] = set()
        self.is_lent = True
        self._generator_hooks = sys.get_asyncgen_hooks()

    def run(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        turns: SimpleQueue[Turn] = SimpleQueue()
        awaited: SimpleQueue[object] = SimpleQueue()
        with suppress(RuntimeError):  # It is closed, as the wait will find.
            self.loop.call_soon_threadsafe(self._start, turns, awaited)
        while turn := self._next_of(turns):
            task, thrown = turn
            outcome = _ENDED
            try:
                with self._as_running(task):
                    outcome = coroutine.send(None) if thrown is None else coroutine.throw(thrown)
            except StopIteration as end:
                return end.value
            finally:
                awaited.put(outcome)
        coroutine.close()
        raise asyncio.CancelledError

    def _start(self, turns: SimpleQueue[Turn], awaited: SimpleQueue[object]) -> None:
        task = self.loop.create_task(_stand_in(turns, awaited))
        self.stand_ins.add(task)
        task.add_done_callback(self.stand_ins.discard)
        task.add_done_callback(lambda _: turns.put(None))

    def _next_of(self, turns: SimpleQueue[Turn]) -> Turn:
        """Once the loop is given up nobody waits for the query, so that ends as by `sys.exit`, which is no failure."""
        while self.loop.is_running() or not (self.loop.is_closed() or vars(threading)["_SHUTTING_DOWN"]):
            with suppress(Empty):
                return turns.get(timeout=LOOK_SECONDS)
        raise SystemExit

    @contextmanager
    def _as_running(self, task: asyncio.Task[Any] | None) -> Iterator[None]:
        # In its debug mode asyncio's loop refuses calls from other threads.
        fields = getattr(self.loop, "__dict__", {})
        owner, hooks = fields.get("_thread_id"), sys.get_asyncgen_hooks()
        if owner:
            fields["_thread_id"] = threading.get_ident()
        sys.set_asyncgen_hooks(*self._generator_hooks)
        try:
            with _running(self.loop, task):
                yield
        finally:
            sys.set_asyncgen_hooks(*hooks)
            if owner:
                fields["_thread_id"] = owner


async def _stand_in(turns: SimpleQueue[Turn], awaited: SimpleQueue[object]) -> None:
    thrown: BaseException | None = None
    while True:
        turns.put((asyncio.current_task(), thrown))
        if (future := awaited.get()) is _ENDED:
            return
        try:
            thrown = None
            await _suspended_on(future)
        except (Exception, asyncio.CancelledError) as error:
            thrown = error


@types.coroutine
def _suspended_on(future: object) -> Generator[object, None, None]:
    yield future


@contextmanager
def _running(loop: asyncio.AbstractEventLoop | None, task: asyncio.Task[Any] | None) -> Iterator[None]:
    """A coroutine may have made the Kedi call that led here. Its loop is blocked until that returns."""
    blocked = asyncio._get_running_loop()
    # From 3.14 a thread has one current task, not one for each loop.
    is_per_thread = sys.version_info >= (3, 14)
    blocked_task = asyncio.current_task(blocked) if blocked and is_per_thread else None
    if blocked and blocked_task:
        asyncio._leave_task(blocked, blocked_task)
    asyncio._set_running_loop(loop)
    if loop and task and is_per_thread:
        asyncio._enter_task(loop, task)
    try:
        yield
    finally:
        if loop and task and is_per_thread:
            asyncio._leave_task(loop, task)
        asyncio._set_running_loop(blocked)
        if blocked and blocked_task:
            asyncio._enter_task(blocked, blocked_task)


def run_to_end(coroutine: Coroutine[Any, Any, Any]) -> Any:
    lender = callers_loop.get()
    tokens = callers_loop.set(None), is_in_tool.set(True)
    try:
        if lender and lender.is_lent:
            return lender.run(coroutine)
        # With a factory, the thread's own loop stays set.
        with _running(None, None), asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            return runner.run(coroutine)
    finally:
        callers_loop.reset(tokens[0])
        is_in_tool.reset(tokens[1])
