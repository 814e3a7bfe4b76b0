"""Copies, as an error is raised, of the variables that a `finally` or a handler may change before the error goes on.

They hold none of the program's objects, since the error may well be caught.
"""

from __future__ import annotations

import ast
import tokenize

from ..wire import FIXED_TYPES, SHORT_TEXT_CHARS, History, export, type_name
from .variables import DEFINITIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

    from .code import OwnCode
    from .statements import Text

    #: The lines that it guards, and the names that it mentions.
    Cleanup = tuple[range, frozenset[str]]
    #: A small value as it is. Of any other, its id, type and copy. None for a name that is unbound.
    Kept = tuple[object] | tuple[int, str, str | None] | None

#: An error passes few frames that clean up, so only the latest are kept.
KEPT_FRAMES = 256

_cleanups: dict[Text, list[Cleanup]] = {}
#: By the ids of a frame and its code, and the line at which an error reached it.
_kept: dict[tuple[int, int, int | None], dict[str, Kept]] = {}


def keep(frame: FrameType, code: OwnCode) -> None:
    if code.text not in _cleanups:
        _cleanups[code.text] = _cleanups_in(code.text)
    line = frame.f_lineno
    names = {name for lines, mentioned in _cleanups[code.text] if line in lines for name in mentioned}
    if not names:
        return
    local = frame.f_locals
    if type(local) is not dict and not frame.f_code.co_flags & 1:  # A metaclass's mapping.
        return
    copies: dict[str, Kept] = {}
    for name in names:
        value = local[name] if name in local else dict.get(frame.f_globals, name, copies)
        if not issubclass(type(value), DEFINITIONS):
            copies[name] = None if value is copies else _kept_of(value)
    key = id(frame), id(frame.f_code), line
    _kept.pop(key, None)
    _kept[key] = copies
    if len(_kept) > 2 * KEPT_FRAMES:
        for old in list(_kept)[:-KEPT_FRAMES]:
            _kept.pop(old, None)


def as_raised(
    names: dict[str, object], left: list[tuple[FrameType, int | None]], is_globals: bool
) -> list[list[object]]:
    """The worker's `FrameVariable`s for the locals or globals of the frames that an error `left`, outermost first."""
    earliest: dict[str, Kept] = {}
    for frame, line in left:
        code = frame.f_code
        local_names = (*code.co_varnames, *code.co_cellvars, *code.co_freevars)
        copies = _kept.get((id(frame), id(code), line), {})
        earliest.update((name, kept) for name, kept in copies.items() if (name in local_names) != is_globals)
    variables = {name: [name, export(value)] for name, value in names.items()}
    for name, kept in earliest.items():
        if kept is None:
            variables.pop(name, None)
        elif len(kept) == 1:
            variables[name] = [name, export(kept[0])]
        elif name not in names or kept != _kept_of(names[name]):
            variables[name] = [name, None, *kept[1:]]
    return list(variables.values())


def _kept_of(value: object) -> Kept:
    if id(type(value)) in FIXED_TYPES and value.__sizeof__() <= SHORT_TEXT_CHARS:
        return (value,)
    return id(value), type_name(type(value)), History.copy(value) if History.copy else None


def _cleanups_in(text: Text) -> list[Cleanup]:
    try:
        if text.source:
            tree = text.source.parse()
        else:
            with tokenize.open(text.path) as file:
                tree = ast.parse(file.read())
    except (OSError, SyntaxError, ValueError):  # The file has changed since Python compiled it.
        return []
    cleanups: list[Cleanup] = []
    for node in ast.walk(tree):
        if isinstance(node, (ast.Try, ast.TryStar)):
            raising = [each for each in node.handlers if _raises_again(each)]
            cleanups.append((range(node.lineno, (node.body[-1].end_lineno or 0) + 1), _names_in(raising)))
            if node.finalbody:
                cleanups.append((range(node.lineno, node.finalbody[0].lineno), _names_in(node.finalbody)))
    return cleanups


def _raises_again(handler: ast.ExceptHandler) -> bool:
    raised = (part.exc for part in ast.walk(handler) if isinstance(part, ast.Raise))
    return any(each is None or (isinstance(each, ast.Name) and each.id == handler.name) for each in raised)


def _names_in(nodes: list[ast.stmt] | list[ast.ExceptHandler]) -> frozenset[str]:
    return frozenset(part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name))
