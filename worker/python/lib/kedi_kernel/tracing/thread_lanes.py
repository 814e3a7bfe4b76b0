"""Makes each thread of the program's a lane from its start, to be listed and paused, and hears how it ends."""

from __future__ import annotations

import sys
import threading

from .. import lanes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_bootstrap: Callable[[threading.Thread], None] = vars(threading.Thread)["_bootstrap_inner"]


def install() -> None:
    """A wrapper of `run` would show in tracebacks, and programs and pytest replace `threading.excepthook`."""
    setattr(threading.Thread, "_bootstrap_inner", _run_as_lane)  # noqa: B010


def _run_as_lane(thread: threading.Thread) -> None:
    if lanes.is_forked() or thread.name.startswith(lanes.OUR_THREADS):
        return _bootstrap(thread)
    print_error = vars(thread)["_invoke_excepthook"]

    def on_error(failed: threading.Thread) -> None:
        from .raises import report_uncaught

        try:
            if (error := sys.exception()) is not None:
                report_uncaught(error)
        finally:
            print_error(failed)

    vars(thread)["_invoke_excepthook"] = on_error
    lanes.this_thread.program_thread = lanes.ProgramThread(thread.name)
    try:
        return _bootstrap(thread)
    finally:
        lanes.this_thread.program_thread = None
