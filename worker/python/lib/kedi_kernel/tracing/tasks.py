"""Keeps a step in the asyncio task in which it began, while other tasks run on the same thread."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import Task
    from collections.abc import MutableMapping
    from typing import Any


class _Known:
    #: By id, the tasks that the worker has been told of.
    tasks: MutableMapping[int, Task[Any]] | None = None


def _current() -> Task[Any] | None:
    asyncio = sys.modules.get("asyncio")
    if not hasattr(asyncio, "current_task"):  # It may be halfway through its import.
        return None
    assert asyncio
    loop = asyncio._get_running_loop()
    task: Task[Any] | None = loop and asyncio.current_task(loop)
    return task


def number_here() -> int | None:
    """By which the worker can name this thread's running task for a step."""
    task = _current()
    if task is None:
        return None
    if _Known.tasks is None:
        from weakref import WeakValueDictionary

        _Known.tasks = WeakValueDictionary()
    _Known.tasks[id(task)] = task
    return id(task)


class FollowedTask:
    """It holds no task, so that a step delays no finalizer and no "never retrieved" warning."""

    def __init__(self, number: int) -> None:
        from weakref import ref

        self.number = number
        task = _Known.tasks.get(number) if _Known.tasks else None
        waiter = task and _waiter_of(task)
        self._task, self._waiter = task and ref(task), waiter and ref(waiter)
        #: As the one of `asyncio.run` does.
        self._ends_loop = any(getattr(each, "__name__", "") == "_run_until_complete_cb" for each in _callbacks_of(task))

    def ends_step(self) -> bool | None:
        """None within the task, where depth decides. Once it is over, its waiter ends the step, or else anything."""
        task, waiter = self._task and self._task(), self._waiter and self._waiter()
        if task and not task.done():
            return None if _current() is task else False
        if self._ends_loop:
            return _current() is None
        return not waiter or waiter.done() or _current() is waiter


def _callbacks_of(task: Task[Any] | None) -> list[object]:
    return [callback for callback, _ in getattr(task, "_callbacks", None) or ()]


def _waiter_of(task: Task[Any]) -> Task[Any] | None:
    """The task that awaits it: directly, through `gather`, or as the owner of its `TaskGroup`."""
    import asyncio

    for other in asyncio.all_tasks(task.get_loop()):
        awaited = getattr(other, "_fut_waiter", None)
        if awaited is task or task in getattr(awaited, "_children", ()):
            return other
    for callback in _callbacks_of(task):
        if isinstance(group := getattr(callback, "__self__", None), asyncio.TaskGroup):
            return getattr(group, "_parent_task", None)
    return None
