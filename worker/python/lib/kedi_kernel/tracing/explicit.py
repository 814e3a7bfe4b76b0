"""`breakpoint()` and `pdb.set_trace()` stop in this debugger. In a plain run they do nothing."""

from __future__ import annotations

import os
import sys

from .. import lanes
from ..import_hooks import after_import
from . import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any


def install() -> None:
    vars(sys).update(breakpointhook=_breakpoint, __breakpointhook__=_breakpoint)
    after_import("pdb", _adapt_pdb)


def _breakpoint(*_: object, **_options: object) -> None:
    if os.environ.get("PYTHONBREAKPOINT") != "0":
        _stop_at(sys._getframe(1))


def _adapt_pdb(pdb: Any) -> None:
    """The method too, since pytest puts a function of its own in place of `pdb.set_trace`, which calls that."""

    def set_trace(*_: object, **_options: object) -> None:
        _stop_at(sys._getframe(1))

    if hasattr(pdb, "Pdb"):
        pdb.set_trace = pdb.Pdb.set_trace = set_trace


def _stop_at(frame: FrameType) -> None:
    lane = lanes.this_thread.lane
    if events.Settings.callback and not (lane and lane.number == lanes.INSPECTOR) and not sys.is_finalizing():
        events.report(frame, None, {"isAsked": True})
