"""Which threads step or are to pause, and in which frames a step ends."""

from __future__ import annotations

import threading

from .. import lanes
from .code import own
from .tasks import FollowedTask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

#: The worker's `ANY_DEPTH`.
ANY_DEPTH = 1 << 30


class Steps:
    #: By lane: its step may end in a frame with at most this many of the program's Python frames around it.
    #: Below zero it ends in none, until its task is over.
    depths: dict[int, int] = {}  # noqa: RUF012
    #: By lane: the task that its step stays in.
    tasks: dict[int, FollowedTask] = {}  # noqa: RUF012
    pausing: frozenset[int] = frozenset()


class _Thread(threading.local):
    #: Replaces the lane's step depth until its next request.
    step_depth: int | None = None


this_thread = _Thread()


def configure(steps: list[tuple[int, int, int | None]], pausing: list[int]) -> None:
    """Each step is its lane, depth and task."""
    known = {followed.number: followed for followed in Steps.tasks.values()}
    Steps.tasks = {lane: known.get(task) or FollowedTask(task) for lane, _, task in steps if task}
    Steps.depths = {lane: depth for lane, depth, _ in steps}
    Steps.pausing = frozenset(pausing)


def step_depth() -> int:
    if this_thread.step_depth is not None:
        return this_thread.step_depth
    return Steps.depths.get(lanes.known_number(), 0) if Steps.depths else 0


def is_pausing() -> bool:
    return lanes.known_number() in Steps.pausing and step_depth() != 0


def verdict_of_task() -> bool | None:
    """Whether this thread's step ends here, if it has left its task. Otherwise None."""
    followed = Steps.tasks.get(lanes.known_number()) if Steps.tasks else None
    return followed.ends_step() if followed else None


def ends_step(innermost: FrameType) -> bool:
    """For a frame of the program's own."""
    room = step_depth()
    if not room:
        return False
    if (verdict := verdict_of_task()) is not None:
        return verdict
    frame: FrameType | None = innermost
    while frame and 0 <= room < ANY_DEPTH:
        room -= own(frame.f_code) is not None
        frame = frame.f_back
    return room >= 0
