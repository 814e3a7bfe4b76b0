"""Lets a thread pass a breakpoint without a trip to the worker, if its condition or hit count rules a stop out.

The worker alone stops a thread, and judges the breakpoint again when it does. So any doubt or error here means a trip.
"""

from __future__ import annotations

import operator
from _thread import allocate_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    #: Whether a condition holds in a frame, or None if only the worker can tell.
    Test = Callable[[FrameType], bool | None]

_IS_DUE: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "%": lambda hits, count: hits % count == 0,
}


class Gate:
    """`settings` are the worker's `Gate`, or None for a breakpoint that it must always hear of."""

    def __init__(self, settings: dict[str, Any] | None) -> None:
        self.settings = settings or {}
        self.test: Test | None = None
        #: None without a hit condition, and once the worker has had to take over the counting.
        self.hits: int | None = 0 if self.settings.get("hitCondition") else None
        self.counting = allocate_lock()

    def may_stop(self, frame: FrameType, marks: dict[str, Any]) -> bool:
        """Ask once for each pass. It notes in `marks` how many hits came before this one."""
        holds: bool | None = True
        if "condition" in self.settings:
            if not self.test:
                from .conditions import compile_test

                self.test = compile_test(self.settings["condition"], self.settings.get("numbers"))
            holds = self.test(frame)
            if holds is False:
                return False
        with self.counting:
            before = self.hits
            if before is None:
                return True
            self.hits = before + 1 if holds else None
        marks.setdefault("hits", []).append([self.settings["id"], before])
        due = self.settings["hitCondition"]
        return not holds or _IS_DUE[due["operator"]](before + 1, due["count"])


class Gates:
    #: The worker's `PythonBreakpoints.guards`.
    guards: dict[str, Any]
    #: By the breakpoint's id, so that one keeps its hits when others change.
    known: dict[int, Gate] = {}  # noqa: RUF012


def read_gates(breakpoints: dict[str, Any]) -> tuple[dict[str, dict[int, Gate]], dict[str, Gate]]:
    """By path and line, and by the name of a function."""
    before, known = Gates.known, dict[int, Gate]()

    def gate(settings: dict[str, Any] | None) -> Gate:
        if not settings:
            return Gate(None)
        old = before.get(settings["id"])
        known[settings["id"]] = old if old and old.settings == settings else Gate(settings)
        return known[settings["id"]]

    lines = {path: {line: gate(each) for line, each in gates} for path, gates in breakpoints["lines"]}
    functions = {name: gate(each) for name, each in breakpoints["functions"]}
    Gates.known = known
    if breakpoints["guards"]:  # The last ones stay, for a thread that is within a condition.
        Gates.guards = breakpoints["guards"]
    return lines, functions
