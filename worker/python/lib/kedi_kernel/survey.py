"""Where the other threads stand at this moment, for the worker to judge whether a model's answer may go on."""

from __future__ import annotations

import os
import sys

from . import lanes
from .failures import OUR_FILES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

IMPORTING = "<frozen importlib"
PYDANTIC = f"{os.sep}pydantic"


def survey() -> tuple[list[int], int]:
    """The lanes that are in the program's code, and how many threads of the program's own are in a call to the worker.

    We hold the interpreter's lock, so each of those lanes has blocked or has run for a whole time slice.
    """
    frames = sys._current_frames()
    slow = [lane for lane, ident in list(lanes.thread_idents.items()) if lane > 0 and _is_in_program(frames.get(ident))]
    frames.clear()  # Ours is among them, and would hold the others in a cycle.
    return slow, sum(number < 0 for number in list(lanes._inboxes))


def _is_in_program(frame: FrameType | None) -> bool:
    """Judges by the outermost frame of the request that is not ours. Our imports, and Pydantic, count as our work."""
    outermost = None
    while frame and frame.f_globals is not vars(lanes):
        path = frame.f_code.co_filename
        if path.startswith(IMPORTING) or not path.startswith(OUR_FILES):
            outermost = path
        frame = frame.f_back
    return outermost is not None and not outermost.startswith(IMPORTING) and PYDANTIC not in outermost
