"""Turns a fragment into code whose file and line numbers are those of the `.kedi` file."""

from __future__ import annotations

import _ast
from types import CodeType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

FENCE_NAME = "<fence>"

#: Through these, code reaches a global by a string.
REFLECTION = frozenset({"globals", "locals", "vars", "eval", "exec", "f_globals", "__globals__"})
#: Libraries whose functions of these names look up the words of a string in their caller's globals.
QUERIES = frozenset({"query", "sql"})


class Source:
    #: Changes statements before they are compiled.
    rewrite: Callable[[Source, str | _ast.Module], str | _ast.Module] | None = None

    def __init__(self, text: str, path: str, line: int) -> None:
        self.text = text
        self.path = path
        self.line = line

    def compile(self, what: str | _ast.Module, mode: str, flags: int = 0) -> Any:
        """Lines are moved afterwards: padding the text would make a long program quadratic."""
        try:
            if Source.rewrite and mode == "exec" and not flags:
                what = Source.rewrite(self, what)
            compiled = compile(what, self.path, mode, flags, dont_inherit=True)
        except SyntaxError as error:
            error.lineno = (error.lineno or 1) + self.line - 1
            # As in "expected an indented block after 'if' statement on line 2".
            words, found, rest = (error.msg or "").rpartition(" line ")
            if found and (number := rest.removesuffix(")")).isdecimal():
                error.msg = f"{words}{found}{int(number) + self.line - 1}{rest[len(number) :]}"
            raise
        return _moved(compiled, self.line - 1) if isinstance(compiled, CodeType) else compiled

    def parse(self) -> _ast.Module:
        tree: _ast.Module = self.compile(self.text, "exec", _ast.PyCF_ONLY_AST)
        return tree

    def as_expression(self) -> CodeType | None:
        """None if the text is not an expression."""
        for text in (self.text, f"({self.text}\n)") if "\n" in self.text.strip() else (self.text,):
            try:
                code: CodeType = self.compile(text, "eval")
            except SyntaxError:
                continue
            return code
        return None

    def as_statements(self, tree: _ast.Module | None = None) -> CodeType:
        """Code for `exec`. A `return` ends it, which takes a function whose names are all global."""
        try:
            code: CodeType = self.compile(tree or self.text, "exec")
        except SyntaxError as error:
            if error.msg != "'return' outside function":
                raise
            tree = tree or self.parse()
            return self.as_function(local_names(self.as_function((), tree)), tree)
        return code

    def as_function(self, global_names: Iterable[str], tree: _ast.Module | None = None) -> CodeType:
        """The code of a function without parameters. `eval` runs it and gives what it returns."""
        module: Any = compile("def _():\n global _", self.path, "exec", _ast.PyCF_ONLY_AST)
        function = module.body[0]
        function.name = FENCE_NAME
        function.body[0].names = ["__name__", *global_names]
        function.body += (tree or self.parse()).body
        _allow_annotated_globals(function)
        return next(code for code in self.compile(module, "exec").co_consts if isinstance(code, CodeType))


def local_names(function: CodeType) -> set[str]:
    return {name for name in (*function.co_varnames, *function.co_cellvars) if name.isidentifier()}


def code_within(code: CodeType) -> Iterator[CodeType]:
    """`code`, and all the code nested in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_within(constant)


def _moved(code: CodeType, lines: int) -> CodeType:
    constants = tuple(_moved(each, lines) if isinstance(each, CodeType) else each for each in code.co_consts)
    return code.replace(co_firstlineno=code.co_firstlineno + lines, co_consts=constants)


def _allow_annotated_globals(block: object) -> None:
    """Python refuses `n: int = 1` for a global `n`, but takes `(n): int = 1`."""
    for part in ("body", "orelse", "finalbody", "handlers", "cases"):
        for statement in getattr(block, part, ()):
            if isinstance(statement, _ast.AnnAssign):
                statement.simple = 0
            elif not isinstance(statement, (_ast.FunctionDef, _ast.AsyncFunctionDef, _ast.ClassDef)):
                _allow_annotated_globals(statement)
