"""Releases the objects that the worker has let go of, before any more of the program's Python runs.

A batch of handles rides on the worker's next message, whichever lane that is for. Batches are numbered, and a lane
waits for those that went to other threads before its own message.
"""

from __future__ import annotations

from threading import Condition

from . import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

#: The loan that does nothing, so that its answer can bring the next batch.
NEXT_BATCH = 0


class _State:
    procedures_freed = 0
    #: Every batch up to this one is over.
    over = 0


_over_early: set[int] = set()
_progress = Condition()


class ProcedureLoan(wire.Loan):
    def __del__(self, note: Callable[[wire.Message], None] = wire.notes.append, state: type[_State] = _State) -> None:
        note(["returned", self.number])
        state.procedures_freed += 1


def wait_for(batch: int) -> None:
    if _State.over < batch:
        with _progress:
            _progress.wait_for(lambda: _State.over >= batch)


def release(handles: list[int]) -> bool:
    """Whether a nested procedure went with them, whose variables the worker can let go of only once it knows."""
    before = _State.procedures_freed
    wire.release(handles)
    return _State.procedures_freed != before


def finish(batch: int) -> None:
    """Lets the lanes that wait for this batch go on."""
    with _progress:
        if batch > _State.over:
            _over_early.add(batch)
        while _State.over + 1 in _over_early:
            _State.over += 1
            _over_early.remove(_State.over)
        _progress.notify_all()
