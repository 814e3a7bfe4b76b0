"""Evaluates one expression for the worker. `worker/inspector/evaluation/` is the other side."""

from __future__ import annotations

import gc
from _thread import RLock
from contextlib import contextmanager
from types import FunctionType

from ..fragments import file_at
from ..shapes import shape_of
from ..storage import MISSING, loaded
from ..wire import FIXED_TYPES, export
from . import attributes, calls, checks, classes, containers, iteration, operators, patterns, reads

from . import arrays, kept, libraries, methods, wrappers  # noqa: F401 - They register their rules and adapters.  # isort: skip
from .budget import Budget, spend
from .operands import Names, Unresolved, require_present
from .refusals import Refused, would
from .rewriting import compiled
from .shield import Shield

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from contextvars import Context
    from typing import Any

    from .operands import Operand

#: What the guards remember, some of which would keep the program's objects alive.
_NOTES = (
    calls.guarded,
    classes.profiles,
    checks.passed,
    attributes.readers,
    containers.searched,
    iteration.made,
    patterns.compiled,
)
#: The guards' notes serve one thread at a time: the inspector's, or one that meets a condition.
_turn = RLock()


def evaluate(source: str, operands: list[tuple[str, Operand]], options: dict[str, Any]) -> dict[str, Any]:
    """The outcome, and what was read on the way to it."""
    prelude = file_at(options["prelude"]).globals if options["prelude"] else {}
    names = Names(dict(operands), prelude, dict(options["promised"]))
    with guarding(options):
        try:
            value = run(source, names)
            value = bool(checks.tested(value)) if options["asTruth"] else _finished(value)
            outcome: list[object] = ["value", export(value), [list(route) for route in reads.routes_to(value)]]
        except Refused as refusal:
            outcome = ["refused", refusal.reason, refusal.message]
        except Unresolved as unresolved:
            outcome = list(unresolved.args)
        except Exception as error:
            outcome = ["refused", "error", containers.error_text(error)]
        finally:
            names.close()
        if sum(map(len, reads.texts)) > options["textChars"]:
            message = f"it would look into more than {options['textChars']:,} characters of text"
            return {"outcome": ["refused", "budget", message], "texts": [], "found": []}
        found = [[list(route), list(samples)] for route, samples in reads.found.items()]
        return {"outcome": outcome, "texts": list(reads.texts), "found": found}


@contextmanager
def guarding(options: dict[str, Any], can_shield: bool = True) -> Iterator[None]:
    """The guards work only within this."""
    with _turn:
        Shield.works = can_shield
        yield from _guarding(options)


def _guarding(options: dict[str, Any]) -> Iterator[None]:
    # A collection would run the finalizers of the program's garbage.
    was_collecting = gc.isenabled()
    gc.disable()
    Budget.steps = Budget.left = options["steps"]
    reads.begin(options["stem"], options["ofNumbers"])
    _adopt_decimal_context(options["context"])
    try:
        yield
    finally:
        Budget.left = 0
        operators.middle()
        reads.forget()
        for notes in _NOTES:
            notes.clear()
        if was_collecting:
            gc.enable()


def run(source: str, names: Names) -> Any:
    expression = compiled(source)
    for name in expression.assigned:
        if names.has_variable(name):
            raise would(f"assign to {name}")
    return require_present(eval(expression.code, names)(*expression.guards))


def _adopt_decimal_context(variables: Context | None) -> None:
    """Decimals are rounded as on the lane, in a copy of its context, since every operation sets flags there."""
    kind = loaded("_decimal", "Context")
    if kind is not MISSING:
        found = [value for value in (variables.values() if variables else ()) if type(value) is kind]
        loaded("_decimal", "setcontext")((found[0] if found else loaded("_decimal", "DefaultContext")).copy())


def _finished(value: Any) -> Any:
    """What is lazy becomes a list, since it could not be read later."""
    if type(value) is FunctionType and type(value.__globals__) is Names:
        raise Refused("error", "a lambda has no use outside the expression")
    if id(value) in iteration.made or classes.profile_of(value).store in classes.VIEWS:
        value = iteration.all_of(value)
    if reads.marks and id(value) not in reads.marks:
        _take_from_marked(value)
    return value


def _take_from_marked(result: object) -> None:
    """A container that the result holds apart from its name would show what that name hides, so it counts as read."""
    waiting, seen = [result], set()
    while waiting:
        container = waiting.pop()
        state = (id(container), id(container) in reads.marks)
        if state in seen or (shape := shape_of(container)) is None:
            continue
        seen.add(state)
        spend(8 + shape.size)
        for key, child in shape.entries(0, shape.size):
            if state[1]:
                reads.take(container, key, child)
            # Under its own name, a child is hidden in the result as it is in any view.
            if id(type(child)) not in FIXED_TYPES and (state[1] or not reads.is_reached_only_by(key, child)):
                waiting.append(child)
