"""Takes over the process: its streams, its import path and its main thread."""

from __future__ import annotations

import io
import os
import sys

from . import fragments, lanes, signals, wire
from .import_hooks import after_import
from .operations import OPERATIONS, on_first_use
from .tracing import control

# The descriptors that the worker opens for us. Each goes one way, since Windows cannot read and write a pipe at once.
MAIN_IN, MAIN_OUT, SIDE_IN, SIDE_OUT, STDOUT, STDERR = range(3, 9)


def main() -> None:
    if sys.platform == "win32":
        from .windows_job import hold_descendants

        hold_descendants()
    adopt_output()
    signals.guard_handlers()
    lanes.operations.update(
        OPERATIONS, configure=configure, raisePending=signals.raise_pending, interruptLanes=signals.interrupt_lanes
    )
    control.install()
    after_import("multiprocessing.spawn", on_first_use("children", "provide_for_children"))
    lanes.serve(wire.Channel(MAIN_IN, MAIN_OUT), wire.Channel(SIDE_IN, SIDE_OUT))


def adopt_output() -> None:
    """Python started with its output discarded, so that a broken one cannot pass for the program."""
    for ours, standard, stream in ((STDOUT, 1, sys.stdout), (STDERR, 2, sys.stderr)):
        os.dup2(ours, standard)
        os.close(ours)
        # The old stream remembers that it could seek, and would try to.
        raw = io.FileIO(standard, "w", closefd=False)
        raw.name = stream.name
        fresh = io.TextIOWrapper(raw, "utf-8", "backslashreplace", newline="\n", write_through=True)
        name = stream.name.strip("<>")
        setattr(sys, name, fresh)
        setattr(sys, f"__{name}__", fresh)


def report_environment_changes(callback: int) -> None:
    """A key that the program sets must reach its model calls, and the masker before the program can print it."""
    put, unset = os.putenv, os.unsetenv

    def putenv(name: str | bytes, value: str | bytes, /) -> None:
        put(name, value)  # type: ignore[arg-type, unused-ignore]
        wire.notes.append(["environment", os.fsdecode(name), os.fsdecode(value)])
        lane = lanes.this_thread.lane
        # The inspector's thread reads the answers of the others, and cannot wait for one.
        if not (lanes.is_forked() or sys.is_finalizing() or (lane and lane.number == lanes.INSPECTOR)):
            lanes.call_worker(callback, [])

    def unsetenv(name: str | bytes, /) -> None:
        unset(name)  # type: ignore[arg-type, unused-ignore]
        wire.notes.append(["environment", os.fsdecode(name), None])

    vars(os).update(putenv=putenv, unsetenv=unsetenv)


def configure(
    program: str,
    words: list[str],
    options: list[list[object]],
    max_message_bytes: int,
    signal_callback: int,
    masking_callback: int,
) -> None:
    sys.argv = [program, *words]
    fragments.program_arguments.update((str(name), value) for name, value in options)
    signals.State.callback = signal_callback
    report_environment_changes(masking_callback)
    wire.Channel.max_message_bytes = max_message_bytes
    # Behind the standard library, so that a json.py beside the program breaks neither us nor the packages it uses.
    packages = (at for at, entry in enumerate(sys.path) if entry.endswith(("site-packages", "dist-packages")))
    sys.path.insert(next(packages, len(sys.path)), os.path.dirname(program))
