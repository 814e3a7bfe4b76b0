"""Counts work before it is done. A step is about one simple operation, or one item or 8 characters of memory."""

from __future__ import annotations

from .refusals import Refused

#: Below this, arithmetic on an int is one step.
SMALL_INT = 1 << 255


class Budget:
    steps = 0
    #: Nothing between two evaluations, so that a generator which was left in a result can do no more.
    left = 0


def spend(steps: int) -> None:
    Budget.left -= steps
    if Budget.left < 0:
        raise Refused("budget", f"it would take more than {Budget.steps:,} steps of work or memory")


def spend_chars(chars: int) -> None:
    if chars > 0:
        spend(chars >> 3)


def spend_bits(bits: int) -> None:
    """For an int of that size. Division and printing take quadratic time."""
    if bits > 0:
        spend((bits >> 8) ** 2)
