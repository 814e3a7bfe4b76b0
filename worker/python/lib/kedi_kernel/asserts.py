"""Makes a failed `assert` of a `.kedi` file show its values, while suites run.

An assert's test is compiled as `(seen := {}) is None or (test and not seen.clear()) or explain(...)`, where each part
of the test notes its value in `seen`. So it stays one statement, evaluates each part once, and raises the
exception that it always did. The explanation is kept aside until a report asks for it.
"""

from __future__ import annotations

import ast
import builtins
import re
import sys
from copy import deepcopy
from typing import Any

from .compiling import Source
from .suites import MAX_REPR_CHARS, repr_of

SEEN = "__kedi_seen__"
EXPLAIN = "__kedi_explain__"
RESULTS = (ast.Call, ast.Attribute, ast.Subscript, ast.Await, ast.BinOp)

#: Our own words, or a value's text with the position that a cut must keep and the names that lead to the value.
#: The worker masks a value before it cuts.
Part = str | tuple[str, int, list[str]]

#: The test of each rewritten assert, and its lines in the file.
_asserts: list[tuple[ast.expr, range]] = []
#: By the id of a frame: the code and lines of the assert that last failed there, and its explanation.
_explanations: dict[int, tuple[object, range, list[list[Part]]]] = {}


def explain_asserts() -> None:
    setattr(builtins, EXPLAIN, _explain)
    Source.rewrite = _rewrite


def explanation_of(error: BaseException) -> list[list[Part]]:
    """Its lines, or none if no rewritten assert raised the error."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    if not trace:
        return []
    code, lines, explanation = _explanations.get(id(trace.tb_frame), (None, range(0), []))
    return explanation if code is trace.tb_frame.f_code and trace.tb_lineno in lines else []


def _rewrite(source: Source, what: str | ast.Module) -> str | ast.Module:
    if "assert" not in source.text or source.path.startswith("<"):
        return what
    tree = ast.parse(what, source.path) if isinstance(what, str) else deepcopy(what)
    for node in list(ast.walk(tree)):
        # Python warns of a tuple, which is always true.
        if isinstance(node, ast.Assert) and not isinstance(node.test, (ast.Tuple, ast.Constant)):
            node.test = _explaining(node, source.line)
    return tree


def _explaining(node: ast.Assert, first_line: int) -> ast.expr:
    test = deepcopy(node.test)
    number = len(_asserts)
    _asserts.append((test, range(first_line + node.lineno - 1, first_line + (node.end_lineno or node.lineno))))
    whole: Any = _made(f"({SEEN} := {{}}) is None or (0 and not {SEEN}.clear()) or {EXPLAIN}({number}, {SEEN})", node)
    whole.values[1].values[0] = _noting(node.test, is_condition=True)
    placed: ast.expr = ast.copy_location(whole, test)
    return placed


def _made(text: str, at: ast.Assert | ast.expr) -> ast.expr:
    """An expression that stands where `at` starts."""
    made = ast.parse(text, mode="eval").body
    line, column = at.lineno, at.col_offset
    for node in ast.walk(made):
        vars(node).update(lineno=line, end_lineno=line, col_offset=column, end_col_offset=column)
    return made


def _key(node: ast.expr) -> tuple[object, ...]:
    return (node.lineno, node.col_offset, node.end_lineno, node.end_col_offset)


def _noting(node: ast.expr, is_condition: bool = False) -> ast.expr:
    if isinstance(node, (ast.Constant, ast.Lambda, ast.GeneratorExp, ast.Starred)):
        return node
    if isinstance(node, ast.BoolOp):
        node.values = [_noting(value, is_condition) for value in node.values]
    elif isinstance(node, ast.IfExp):
        node.body, node.orelse = _noting(node.body, is_condition), _noting(node.orelse, is_condition)
    else:
        _replace_operands(node, lambda operand: _noting(operand, is_condition and _is_logic(node)))
    if is_condition and _is_logic(node):  # As a value, its operands would be asked for their truth twice.
        return node
    call: Any = _made(f"{SEEN}.setdefault({_key(node)}, 0)", node)
    call.args[1] = node
    placed: ast.expr = ast.copy_location(call, node)
    return placed


def _is_logic(node: ast.expr) -> bool:
    return isinstance(node, (ast.BoolOp, ast.IfExp)) or (isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not))


def _replace_operands(node: ast.expr, replace: Any) -> None:
    """Those whose values help to explain it. A subscript or an attribute reads best as it was written."""
    if isinstance(node, ast.Compare):
        node.left, node.comparators = replace(node.left), [replace(each) for each in node.comparators]
    elif isinstance(node, ast.BinOp):
        node.left, node.right = replace(node.left), replace(node.right)
    elif isinstance(node, ast.UnaryOp):
        node.operand = replace(node.operand)
    elif isinstance(node, ast.Call):
        if isinstance(node.func, ast.Attribute):
            node.func.value = replace(node.func.value)
        node.args = [replace(each) for each in node.args]
        for keyword in node.keywords:
            keyword.value = replace(keyword.value)


def _explain(number: int, seen: dict[object, object]) -> bool:
    test, lines = _asserts[number]
    frame = sys._getframe(1)
    _explanations[id(frame)] = (frame.f_code, lines, Explanation(seen).of(test))
    seen.clear()
    return False


class Explanation:
    """Puts a numbered mark for each value into the tree, which `ast.unparse` then writes out."""

    def __init__(self, seen: dict[Any, Any]) -> None:
        self.seen = seen
        self.values: list[tuple[str, int, list[str]]] = []
        self.notes: list[str] = []
        self.differences: list[str] = []

    def of(self, test: ast.expr) -> list[list[Part]]:
        lines = [f"assert {ast.unparse(self._shown(deepcopy(test)))}", *reversed(self.notes), *self.differences]
        return [[self.values[int(p)] if at % 2 else p for at, p in enumerate(line.split("\0"))] for line in lines]

    def _mark(self, value: object, names: list[str], focus: int = 0) -> str:
        self.values.append((repr_of(value), focus, names))
        return f"\0{len(self.values) - 1}\0"

    def _value_of(self, node: ast.expr) -> object:
        return node.value if isinstance(node, ast.Constant) else self.seen.get(_key(node))

    def _has_run(self, node: ast.expr) -> bool:
        return any(isinstance(part, ast.expr) and _key(part) in self.seen for part in ast.walk(node))

    def _shown(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.BoolOp):
            last = max((at for at, value in enumerate(node.values) if self._has_run(value)), default=0)
            node.values = [self._shown(value) for value in node.values[: last + 1]]
            return node if last else node.values[0]
        if isinstance(node, ast.IfExp):
            node.body, node.orelse = self._shown(node.body), self._shown(node.orelse)
        if _is_logic(node):
            _replace_operands(node, self._shown)
            return node
        value = self.seen.get(_key(node), self)
        if value is self or (isinstance(node, (ast.Name, ast.Attribute)) and _is_definition(value)):
            return node
        if isinstance(node, ast.Compare) and value is False and [type(op) for op in node.ops] == [ast.Eq]:
            sides = (node.left, *node.comparators)
            self._compare([name for side in sides for name in _names_of(side)], *map(self._value_of, sides))
        written, names = ast.unparse(node), _names_of(node)
        _replace_operands(node, self._shown)
        if isinstance(node, (ast.UnaryOp, ast.Compare)):
            return node
        mark = self._mark(value, names)
        if isinstance(node, RESULTS) and written != self.values[-1][0]:
            self.notes.append(f"  where {mark} = {ast.unparse(node)}")
        return ast.Name(mark)

    def _compare(self, names: list[str], left: Any, right: Any) -> None:
        """Says where two unequal values part. An item's own `==` may fail, which leaves that unsaid."""
        try:
            path, left, right = _first_difference(left, right)
        except Exception:
            return
        names = [*names, *re.findall(r"[\w-]+", path)]
        focus = 0
        if type(left) is str and type(right) is str and max(len(left), len(right)) > 40:
            pairs = enumerate(zip(left, right, strict=False))
            same = left[: next((at for at, (one, other) in pairs if one != other), len(right))]
            focus = len(repr(same))
            focus = focus if focus < MAX_REPR_CHARS // 2 else 0
            path += f"{' ' if path else ''}character {len(same) + 1}"
        if path:
            sides = ["nothing" if each is _ABSENT else self._mark(each, names, focus) for each in (left, right)]
            self.differences.append(f"  first difference at {path}: {sides[0]} != {sides[1]}")


_ABSENT = object()


def _names_of(node: ast.expr) -> list[str]:
    """The variable, fields and keys that a value was read or made from, outermost first."""
    match node:
        case ast.Name(name):
            return [name]
        case ast.Attribute(owner, name):
            return [*_names_of(owner), name]
        case ast.Subscript(owner, key) | ast.Call(ast.Attribute(owner, "get" | "pop" | "getenv"), [key, *_]):
            return [*_names_of(owner), *([str(key.value)] if isinstance(key, ast.Constant) else [])]
        case ast.Call(ast.Attribute(owner)):
            return _names_of(owner)
    return []


def _is_definition(value: object) -> bool:
    return callable(value) or isinstance(value, type(sys))


def _first_difference(left: Any, right: Any, path: str = "") -> tuple[str, Any, Any]:
    if type(left) is type(right) and (ours := _items(left)) is not None and (theirs := _items(right)) is not None:
        for step in {**ours, **theirs}:
            one, other = ours.get(step, _ABSENT), theirs.get(step, _ABSENT)
            if one is not other and one != other:
                return _first_difference(one, other, path + step)
    return path, left, right


def _items(value: Any) -> dict[str, object] | None:
    if isinstance(value, (list, tuple)):
        return {f"[{at}]": item for at, item in enumerate(value)}
    if isinstance(value, dict):
        return {f"[{key!r}]": item for key, item in value.items()}
    fields = getattr(type(value), "model_fields", None) or getattr(type(value), "__dataclass_fields__", None)
    return {f".{name}": getattr(value, name) for name in fields} if fields else None
