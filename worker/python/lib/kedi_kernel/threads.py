"""Tells a thread that the program starts, and each task of a thread pool, which lane it works for."""

from __future__ import annotations

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import wraps

from .lanes import starter_here, this_thread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from concurrent.futures import Future
    from typing import Any

_start = threading.Thread.start
_submit: Callable[..., Future[Any]] = ThreadPoolExecutor.submit


def _for_this_lane(function: Callable[..., Any]) -> Callable[..., Any]:
    starter = starter_here()

    def task(*arguments: Any, **keywords: Any) -> Any:
        this_thread.starter = starter
        try:
            return function(*arguments, **keywords)
        finally:
            this_thread.starter = None

    return task


@wraps(_start)
def start(self: threading.Thread) -> None:
    # A pool's thread outlives the task that it was started for, and must keep none of its variables alive.
    if not this_thread.is_submitting and self.ident is None:
        run = _for_this_lane(self.run)

        def run_once() -> None:
            del self.run
            run()

        vars(self)["run"] = run_once
    _start(self)


@wraps(_submit)
def submit(self: ThreadPoolExecutor, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
    this_thread.is_submitting = True
    try:
        return _submit(self, _for_this_lane(function), *arguments, **keywords)
    finally:
        this_thread.is_submitting = False


setattr(threading.Thread, "start", start)  # noqa: B010
setattr(ThreadPoolExecutor, "submit", submit)  # noqa: B010
