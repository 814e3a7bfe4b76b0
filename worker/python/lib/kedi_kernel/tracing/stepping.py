"""Which threads step or are to pause, and in which frames a step ends."""

from __future__ import annotations

import threading

from .. import lanes
from .code import own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

#: The worker's `ANY_DEPTH`.
ANY_DEPTH = 1 << 30


class Steps:
    #: By lane: its step may end in a frame with at most this many of the program's Python frames around it.
    depths: dict[int, int] = {}  # noqa: RUF012
    pausing: frozenset[int] = frozenset()


class _Thread(threading.local):
    #: Replaces the lane's step depth until its next request.
    step_depth: int | None = None


this_thread = _Thread()


def step_depth() -> int:
    if this_thread.step_depth is not None:
        return this_thread.step_depth
    lane = lanes.this_thread.lane
    return Steps.depths.get(lane.number, 0) if lane else 0


def is_pausing() -> bool:
    lane = lanes.this_thread.lane
    return lane is not None and lane.number in Steps.pausing and step_depth() > 0


def ends_step(innermost: FrameType) -> bool:
    """For a frame of the program's own."""
    room = step_depth()
    if not room:
        return False
    frame: FrameType | None = innermost
    while frame and 0 <= room < ANY_DEPTH:
        room -= own(frame.f_code) is not None
        frame = frame.f_back
    return room >= 0
