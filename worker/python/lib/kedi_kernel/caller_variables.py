"""Lets a prelude function read and rebind the variables of the fragment that calls it.

A function's globals are fixed when it is made, and lanes call the same function at once, so variables cannot be put
there. Instead, each use of a global that the prelude does not define is compiled as a lookup in `CallerVariables`.
All other names, and so nearly all preludes, run as plain Python.
"""

from __future__ import annotations

import builtins
from opcode import opmap

from . import lanes
from .compiling import Source, code_within
from .contracts import ANNOTATION_NAMES, annotation_name
from .tracing.code import ANNOTATE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType
    from typing import Any

LOAD_GLOBAL, STORE_GLOBAL, STORE_NAME = opmap["LOAD_GLOBAL"], opmap["STORE_GLOBAL"], opmap["STORE_NAME"]
LOAD_NAME = opmap["LOAD_NAME"]
LOOKUP_NAME = "__kedi_caller__"


class CallerVariables:
    def __init__(self, prelude: dict[str, Any]) -> None:
        self.prelude = prelude

    def __getitem__(self, name: str) -> object:
        for names in (self.prelude, lanes.calling_variables(), vars(builtins)):
            if name in names:
                return names[name]
        if name in ANNOTATION_NAMES:
            return annotation_name(name)
        raise NameError(f"name {name!r} is not defined", name=name)

    def __setitem__(self, name: str, value: object) -> None:
        variables = lanes.calling_variables()
        (variables if name in variables and name not in self.prelude else self.prelude)[name] = value


def link_to_callers(
    source: Source, code: CodeType, prelude: dict[str, Any], variable_names: set[str]
) -> tuple[CodeType, set[str]]:
    """Gives the prelude's code, and the names that it looks up in its callers."""
    own = {name for name, _ in _uses(code, (STORE_NAME, STORE_GLOBAL))}
    known = own | prelude.keys() | (vars(builtins).keys() - variable_names)
    uses = {
        (name, *list(part.co_positions())[at][::2])
        for part in code_within(code)
        if part is not code
        for name, at in _uses(part, (LOAD_GLOBAL, STORE_GLOBAL))
        if name not in known
    }
    if not uses:
        return code, set()

    import ast

    class Rewrite(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            if (node.id, node.lineno + source.line - 1, node.col_offset) not in uses:
                return node
            lookup = ast.Subscript(ast.Name(LOOKUP_NAME, ast.Load()), ast.Constant(node.id), node.ctx)
            return ast.fix_missing_locations(ast.copy_location(lookup, node))

        def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
            node.value = self.visit(node.value)  # Its target must stay a name.
            return node

    prelude[LOOKUP_NAME] = CallerVariables(prelude)
    return source.as_statements(Rewrite().visit(source.parse())), {str(use[0]) for use in uses}


def names_outside_functions(code: CodeType) -> set[str]:
    """The names that a prelude's classes and annotations read, which are never a caller's."""
    # From 3.14 annotations are computed on demand, by a function of their own.
    lazy = (part.co_names for part in code_within(code) if part.co_name == ANNOTATE)
    return {name for part in code_within(code) for name, _ in _uses(part, (LOAD_NAME,))}.union(*lazy)


def _uses(code: CodeType, opcodes: tuple[int, ...]) -> Iterator[tuple[str, int]]:
    """The name and index of each such instruction. Importing `dis` for this would slow every launch."""
    extension = 0
    for at, (opcode, argument) in enumerate(zip(code.co_code[::2], code.co_code[1::2], strict=True)):
        argument |= extension
        extension = argument << 8 if opcode == opmap["EXTENDED_ARG"] else 0
        if opcode in opcodes:
            yield code.co_names[argument >> 1 if opcode == LOAD_GLOBAL else argument], at
