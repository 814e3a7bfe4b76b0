"""Installs a trace function on a thread that is busy, using no signal."""

from __future__ import annotations

import sys
import threading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

#: On 3.11, the interpreter's state of each lane's thread but the main one. Those threads never end.
_states: dict[int, int] = {}
#: C holds these for as long as it likes.
_callbacks: dict[str, Any] = {}


def note_lane_thread() -> None:
    if sys.version_info < (3, 12) and (api := _c_api()):
        _states[threading.get_ident()] = api.PYFUNCTYPE(api.c_void_p)(("PyThreadState_Get", api.pythonapi))()


def install(ident: int, tracer: Any, installed: Callable[[int], None]) -> None:
    """`installed` is given the thread once the tracer is in place, which on 3.11 is later and on that thread."""
    if sys.version_info >= (3, 12):
        # Threads that have no use for it drop it at their next call.
        usual = threading.gettrace()
        threading.settrace_all_threads(tracer)
        threading.settrace(usual)  # type: ignore[arg-type, unused-ignore]
        sys.settrace(None)
        installed(ident)
    elif api := _c_api():

        def on_that_thread(*_: object) -> int:
            installed(threading.get_ident())
            sys.settrace(tracer)
            return 0

        pointer = api.c_void_p
        if ident in _states:
            kind = api.PYFUNCTYPE(api.c_int, pointer, pointer, api.c_int, pointer)
            callback = _callbacks.setdefault("trace", kind(on_that_thread))
            api.pythonapi._PyEval_SetTrace(pointer(_states[ident]), callback, None)
        else:
            callback = _callbacks.setdefault("pending", api.PYFUNCTYPE(api.c_int, pointer)(on_that_thread))
            api.pythonapi.Py_AddPendingCall(callback, None)


def _c_api() -> Any:
    try:
        import ctypes
    except ImportError:  # A Python built without it takes the tracer at its next request.
        return None
    return ctypes
