"""Gets the attention of busy threads on Python 3.11, which has no function for that, using no signal."""

from __future__ import annotations

import gc
from itertools import chain, repeat, takewhile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

#: `PyTrace_CALL` and `PyTrace_LINE`.
EVENTS = {0: "call", 2: "line"}
#: C holds these for as long as it likes.
_callbacks: dict[object, Any] = {}


def call_on_all_threads(function: Callable[[FrameType, str | None], None]) -> None:
    """Makes `function` the trace function of every thread, so it must put another in its place."""
    try:
        from ctypes import PYFUNCTYPE, c_int, c_void_p, py_object, pythonapi
    except ImportError:  # A Python built without it takes up the settings at its next request.
        return

    def on_event(_: object, frame: FrameType, what: int, _argument: object) -> int:
        function(frame, EVENTS.get(what))
        return 0

    kind = PYFUNCTYPE(c_int, c_void_p, py_object, c_int, c_void_p)
    callback = _callbacks.setdefault(function, kind(on_event))
    interpreter = PYFUNCTYPE(c_void_p)(("PyInterpreterState_Get", pythonapi))()
    first_state = PYFUNCTYPE(c_void_p, c_void_p)(("PyInterpreterState_ThreadHead", pythonapi))
    next_state = PYFUNCTYPE(c_void_p, c_void_p)(("PyThreadState_Next", pythonapi))
    set_trace = PYFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)(("_PyEval_SetTrace", pythonapi))

    # A thread that ends frees its state. So all of this is one call, in which no bytecode lets another thread run.
    states: list[int] = []
    steps = chain(
        map(states.append, map(first_state, [interpreter])),
        map(states.append, takewhile(bool, map(next_state, states))),
        map(set_trace, states, repeat(callback), repeat(None)),
    )
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        list(steps)
    finally:
        if was_collecting:
            gc.enable()
