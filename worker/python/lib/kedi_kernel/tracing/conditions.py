"""Evaluates a breakpoint's condition on the thread that meets it, in the same guards as any expression."""

from __future__ import annotations

from _contextvars import copy_context

from ..promises import Deferred
from .code import CO_OPTIMIZED, own_code
from .gates import Gates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from .gates import Test

_ABSENT = object()


def compile_test(source: str, numbers: list[str] | None) -> Test:
    """`numbers` are the names of a condition that needs no guards for as long as they all are exact numbers."""
    guarded: list[Test] = []

    def in_guards(frame: FrameType) -> bool | None:
        if not guarded:
            guarded.append(_guarded_test(source))
        return guarded[0](frame)

    if numbers is None:
        return in_guards
    function = eval(f"lambda {', '.join(numbers)}: ({source}\n)", {"__builtins__": {}})

    def on_numbers(frame: FrameType) -> bool | None:
        values = _values(frame, numbers)
        for value in values:
            kind = type(value)
            if (kind is not int and kind is not float) or Gates.guards["ofNumbers"]:
                return in_guards(frame)
        try:
            return bool(function(*values))
        except Exception:
            return None

    return on_numbers


def _values(frame: FrameType, names: list[str]) -> list[object]:
    code, local = frame.f_code, frame.f_locals
    # A class body may have a mapping whose methods are the program's.
    if type(local) is not dict and not code.co_flags & CO_OPTIMIZED:
        return [_ABSENT] * len(names)
    values = []
    for name in names:
        value = local.get(name, _ABSENT)
        # A Kedi variable comes before a prelude's name, and a local that is not bound yet hides a global.
        if value is _ABSENT and not own_code[id(code)].prelude and name not in code.co_varnames:
            value = dict.get(frame.f_globals, name, _ABSENT)
        values.append(value)
    return values


def _guarded_test(source: str) -> Test:
    import re

    from ..expressions import checks, evaluation, reads
    from ..expressions.operands import Names, Unresolved, standard
    from ..expressions.refusals import Refused
    from ..storage import MISSING

    names = sorted(set(re.findall(r"[^\W\d]\w*", source)))
    # Beside a fence, a name such as `input` may be a Kedi variable that only the worker has, unless it is called.
    uncalled = set(re.findall(r"(?<![\w.])[^\W\d]\w*+(?!\s*[(.])", source))
    doubtful = [name for name in names if name in uncalled and name not in ("True", "False", "None")]
    doubtful = [name for name in doubtful if standard(name) is not MISSING]

    def judge(variables: dict[str, object], guards: dict[str, Any]) -> bool | None:
        scope = Names({}, variables, {})
        with evaluation.guarding(guards, can_shield=False):
            try:
                holds = bool(checks.tested(evaluation.run(source, scope)))
            except (Refused, Unresolved, Exception):
                return None
            finally:
                scope.close()
            # Only the worker can tell a secret, so it hears of whatever has a sign of one.
            parts, shape = guards["signs"]["parts"], guards["signs"]["shape"]
            for text in reads.texts:
                if any(map(text.__contains__, parts)) or re.search(shape, text, re.ASCII):
                    return None
            return None if reads.found else holds

    def test(frame: FrameType) -> bool | None:
        pairs = zip(names, _values(frame, names), strict=True)
        variables = {name: value for name, value in pairs if value is not _ABSENT}
        if any(type(value) is Deferred for value in variables.values()):
            return None
        if own_code[id(frame.f_code)].source and not all(name in variables for name in doubtful):
            return None
        context = copy_context()  # The guards set a decimal context.
        return context.run(judge, variables, {**Gates.guards, "context": context})

    return test
