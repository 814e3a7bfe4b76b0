"""Releases the objects that the worker has let go of, before any more of the program's Python runs.

A batch of handles comes with the worker's next message, whichever lane that is for. Batches are numbered, and a lane
waits for those that went to other threads before its own message.
"""

from __future__ import annotations

from threading import Condition

from . import wire

#: The callback that does nothing, so that its answer can bring the next batch.
NEXT_BATCH = 0


class _State:
    #: Every batch up to this one is over.
    over = 0


_over_early: set[int] = set()
_progress = Condition()


def wait_for(batch: int) -> None:
    if _State.over < batch:
        with _progress:
            _progress.wait_for(lambda: _State.over >= batch)


def release(handles: list[int]) -> bool:
    """Whether a callback went with them, such as a nested procedure, whose variables the worker still holds."""
    before = wire.Callback.returned
    wire.release(handles)
    return wire.Callback.returned != before


def finish(batch: int) -> None:
    """Lets the lanes that wait for this batch go on."""
    with _progress:
        if batch > _State.over:
            _over_early.add(batch)
        while _State.over + 1 in _over_early:
            _State.over += 1
            _over_early.remove(_State.over)
        _progress.notify_all()
