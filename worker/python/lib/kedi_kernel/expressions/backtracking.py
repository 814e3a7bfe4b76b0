"""Pays for a regular expression's search before it starts, since nothing can stop one that runs away.

The matcher tries every way in which a start of the pattern fits a part of the text, at worst. Those ways are counted,
for all positions at once, which takes little time even when they are astronomically many.
"""

from __future__ import annotations

import re
import warnings
from functools import lru_cache
from re import _compiler, _parser  # type: ignore[attr-defined]

from .budget import Budget, spend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    #: For each position of the text, the number of ways to get there.
    Ways = dict[int, int]
    #: A kind (`char`, `start`, `repeat`, `branch` or `peek`) and its details.
    Step = tuple[Any, ...]

#: The matcher makes about this many tries in the time of one of our steps.
_TRIES_PER_STEP = 16
#: A repeat with a larger bound is counted as if it had none.
_MAX_COUNTED_REPEATS = 16
_ANY_TEXT: Step = ("repeat", 0, _parser.MAXREPEAT, [("char", lambda text, at: at < len(text))])


def pay_for_search(pattern: re.Pattern[Any], text: Any, is_anchored: bool, must_reach_end: bool) -> None:
    steps = _steps_of(pattern, must_reach_end)
    starts = 1 if is_anchored or (steps and steps[0][0] == "start") else len(text) + 1
    # Where the worst of all texts is affordable, the time that counting takes is saved.
    worst = starts * _worst_tries(steps, len(text)) // _TRIES_PER_STEP
    if worst <= max(4 * len(text), Budget.left >> 11):
        return spend(worst + (len(text) >> 3))
    spend(starts)
    _advance(steps, text, dict.fromkeys(range(starts), 1))


@lru_cache(64)
def _steps_of(pattern: re.Pattern[Any], must_reach_end: bool) -> list[Step]:
    with warnings.catch_warnings(action="ignore"):
        tree = _parser.parse(pattern.pattern, pattern.flags)
    steps = _translate(tree, tree.state.flags)
    if steps and steps[-1][0] == "repeat" and not must_reach_end and _is_one_char(steps[-1][3]):
        # Once the last repeat has its least, the match is made, and the search goes on behind it.
        _, least, _, body = steps.pop()
        steps.append(("repeat", least, least, body))
    return steps


def _translate(tree: Any, flags: int) -> list[Step]:
    """What only rules ways out, such as `\\b` or an atomic group, is left out."""
    steps: list[Step] = []
    for code, details in tree:
        name = str(code)
        if name in ("LITERAL", "NOT_LITERAL", "ANY", "IN"):
            state = _parser.State()
            state.flags = flags
            steps.append(("char", _compiler.compile(_parser.SubPattern(state, [(code, details)])).match))
        elif name == "SUBPATTERN":
            steps += _translate(details[3], _compiler._combine_flags(flags, details[1], details[2]))
        elif name == "ATOMIC_GROUP":
            steps += _translate(details, flags)
        elif name.endswith("_REPEAT"):
            steps.append(("repeat", details[0], details[1], _translate(details[2], flags)))
        elif name == "BRANCH":
            steps.append(("branch", [_translate(branch, flags) for branch in details[1]]))
        elif name == "GROUPREF_EXISTS":
            steps.append(("branch", [_translate(branch or [], flags) for branch in details[1:]]))
        elif name == "GROUPREF":
            steps.append(_ANY_TEXT)
        elif name.startswith("ASSERT"):
            behind = details[1].getwidth()[0] if details[0] < 0 else 0
            steps.append(("peek", behind, _translate(details[1], flags)))
        elif details is _parser.AT_BEGINNING_STRING or (details is _parser.AT_BEGINNING and not flags & re.MULTILINE):
            steps.append(("start",))
    return steps


def _is_one_char(steps: list[Step]) -> bool:
    return len(steps) == 1 and steps[0][0] == "char"


def _worst_tries(steps: list[Step], size: int) -> int:
    """From one position of any text of this size. It is no estimate for a repeated group, only very large."""
    tries = 1
    for step in reversed(steps):
        if step[0] == "repeat":
            _, least, most, body = step
            if _is_one_char(body):
                tries = min(least, size) + tries * (min(most - least, size) + 1)
            else:
                tries = (_worst_tries(body, size) + 1) * (tries + 1) if most == 1 else 1 << 64
        elif step[0] == "branch":
            tries *= sum(_worst_tries(branch, size) for branch in step[1])
        else:
            tries += _worst_tries(step[2], size) if step[0] == "peek" else 1
    return tries


def _advance(steps: list[Step], text: Any, ways: Ways) -> Ways:
    for step in steps:
        if not ways:
            break
        spend(1 + 2 * len(ways) + sum(ways.values()) // _TRIES_PER_STEP)
        if step[0] == "char":
            fits = step[1]
            ways = {at + 1: count for at, count in ways.items() if fits(text, at)}
        elif step[0] == "start":
            ways = {0: ways[0]} if 0 in ways else {}
        elif step[0] == "repeat":
            ways = _repeat(step, text, ways)
        elif step[0] == "branch":
            ways = _sum([_advance(branch, text, ways) for branch in step[1]])
        else:
            _advance(step[2], text, {at - step[1]: count for at, count in ways.items() if at >= step[1]})
    spend(sum(ways.values()) // _TRIES_PER_STEP)
    return ways


def _repeat(step: Step, text: Any, ways: Ways) -> Ways:
    _, least, most, body = step
    for _ in range(least):
        spend(1)
        if not (ways := _advance(body, text, ways)):
            return ways
    choices = body[0][1] if len(body) == 1 and body[0][0] == "branch" else [body]
    if most - least > _MAX_COUNTED_REPEATS and all(map(_is_one_char, choices)):
        return _run([choice[0][1] for choice in choices], text, ways)
    rounds = [ways]
    # A pass that takes no character is the last.
    for _ in range(min(most - least, len(text) + 1)):
        if not (ways := _advance(body, text, ways)):
            break
        rounds.append(ways)
    return _sum(rounds)


def _run(choices: list[Callable[[Any, int], object]], text: Any, ways: Ways) -> Ways:
    """Any number of single characters. Each position is visited once, with all the ways that are still going there."""
    after: Ways = {}
    for start in sorted(ways):
        at, count = start, 0
        while at not in after:
            count = after[at] = count + ways.get(at, 0)
            fitting = 0
            for fits in choices:
                if fits(text, at):
                    fitting += 1
            if not fitting:
                break
            if fitting > 1:
                count *= fitting
                spend(count // _TRIES_PER_STEP)
            at += 1
        spend((at - start) * len(choices))
    return after


def _sum(parts: list[Ways]) -> Ways:
    total: Ways = {}
    for part in parts:
        for at, count in part.items():
            total[at] = total.get(at, 0) + count
    return total
