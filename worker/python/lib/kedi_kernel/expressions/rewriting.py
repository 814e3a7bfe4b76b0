"""Compiles an expression with each of its operations turned into a call of that operation's guard."""

from __future__ import annotations

import ast
import operator
import warnings
from functools import lru_cache

from . import operators
from .budget import spend
from .calls import callee, method
from .checks import hashed, tested
from .containers import field, item
from .formatting import converted, formatted
from .functions import hashed_members
from .iteration import all_of, each, each_of_all, entries_of, keywords_of, own
from .refusals import Refused, would

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    from .iteration import Pattern

_OPERATORS: dict[type, Callable[..., Any]] = {
    **{
        getattr(ast, node): operators.binary(getattr(operator, name))
        for node, name in {
            **{"Add": "add", "Sub": "sub", "Mult": "mul", "MatMult": "matmul", "Div": "truediv", "Mod": "mod"},
            **{"FloorDiv": "floordiv", "Pow": "pow", "LShift": "lshift", "RShift": "rshift"},
            **{"BitOr": "or_", "BitXor": "xor", "BitAnd": "and_"},
        }.items()
    },
    **{
        getattr(ast, node): operators.comparison(getattr(operator, name))
        for node, name in {"Eq": "eq", "NotEq": "ne", "Lt": "lt", "LtE": "le", "Gt": "gt", "GtE": "ge"}.items()
    },
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: operators.is_in,
    ast.NotIn: operators.is_not_in,
    ast.USub: operators.unary(operator.neg),
    ast.UAdd: operators.unary(operator.pos),
    ast.Invert: operators.unary(operator.invert),
}
#: These do nothing to a value that could run its code. Any other node needs a `visit_` method, or is refused.
_HARMLESS = (ast.Constant, ast.Name, ast.List, ast.Tuple, ast.Slice, ast.JoinedStr, ast.arguments, ast.arg)
#: Those that take more time or memory than one step.
_STEPS: dict[type, int] = {
    **dict.fromkeys((ast.Call, ast.List, ast.Tuple, ast.ListComp, ast.FormattedValue), 8),
    **dict.fromkeys((ast.Dict, ast.Set, ast.DictComp, ast.SetComp, ast.Lambda), 20),
}


class Compiled:
    def __init__(self, code: CodeType, guards: list[object], assigned: list[str]) -> None:
        #: Gives a function that takes the guards and evaluates the expression.
        self.code, self.guards = code, guards
        #: The names that it binds with `:=`.
        self.assigned = assigned


@lru_cache(256)
def compiled(source: str) -> Compiled:
    try:
        with warnings.catch_warnings(action="ignore"):
            rewriter = _Rewriter()
            body = rewriter.visit(_parse(source.strip()))
            # No source can spell the parameters' names, so none can reach a guard.
            parameters = ast.arguments([], [ast.arg(name) for name in rewriter.guards.values()], None, [], [], None, [])
            tree = ast.fix_missing_locations(ast.Expression(ast.Lambda(parameters, body)))
            code = compile(tree, "<expression>", "eval", dont_inherit=True)
    except SyntaxError as error:
        raise Refused("syntax", f"SyntaxError: {error.msg}") from None
    except (ValueError, MemoryError, RecursionError):
        raise Refused("syntax", "SyntaxError: Python cannot read this expression") from None
    return Compiled(code, list(rewriter.guards), rewriter.assigned)


def _parse(source: str) -> ast.expr:
    try:
        return ast.parse(source, mode="eval").body
    except SyntaxError:
        if not ast.parse(source).body:
            raise SyntaxError("there is no expression") from None
    raise would("run a statement")


def _size(*nodes: ast.AST) -> int:
    """The steps that one evaluation of these takes, apart from what their guards pay."""
    found = [node for root in nodes for node in ast.walk(root) if isinstance(node, ast.expr)]
    return sum(_STEPS.get(type(node), 1) for node in found)


class _Rewriter(ast.NodeTransformer):
    def __init__(self) -> None:
        self.guards: dict[object, str] = {}
        self.assigned: list[str] = []

    def name_of(self, guard: object) -> ast.expr:
        return ast.Name(self.guards.setdefault(guard, f"${len(self.guards)}"), ast.Load())

    def call(self, guard: object, *arguments: ast.expr) -> ast.expr:
        return ast.Call(self.name_of(guard), list(arguments), [])

    def through(self, guard: object, *nodes: ast.expr) -> ast.expr:
        return self.call(guard, *map(self.visit, nodes))

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, (*_HARMLESS, ast.expr_context)):
            return super().generic_visit(node)
        raise Refused("syntax", f"an expression of the debugger cannot hold a {type(node).__name__} node")

    def visit_Await(self, _: ast.AST) -> None:
        raise would("run a coroutine")

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        return self.through(field, node.value, ast.Constant(node.attr))

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        return self.through(item, node.value, node.slice)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if isinstance(node.func, ast.Attribute):
            function = self.through(method, node.func.value, ast.Constant(node.func.attr))
        else:
            function = self.through(callee, node.func)
        # A template reads its keywords by their names, and only those that it mentions.
        spread = entries_of if getattr(node.func, "attr", None) == "format" else keywords_of
        named = [
            ast.keyword(each.arg, self.visit(each.value) if each.arg else self.through(spread, each.value))
            for each in node.keywords
        ]
        return ast.Call(function, list(map(self.visit, node.args)), named)

    def visit_Starred(self, node: ast.Starred) -> ast.expr:
        return ast.Starred(self.through(all_of, node.value), ast.Load())

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        return self.through(_OPERATORS[type(node.op)], node.left, node.right)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        if isinstance(node.op, ast.Not):
            return ast.UnaryOp(node.op, self.through(tested, node.operand))
        return self.through(_OPERATORS[type(node.op)], node.operand)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        *first, last = node.values
        return ast.BoolOp(node.op, [*(self.through(tested, value) for value in first), self.visit(last)])

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        return ast.IfExp(self.through(tested, node.test), self.visit(node.body), self.visit(node.orelse))

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        left, links = self.visit(node.left), []
        for comparison, right in zip(node.ops[:-1], node.comparators, strict=False):
            links.append(self.call(operators.link, self.name_of(_OPERATORS[type(comparison)]), left, self.visit(right)))
            left = self.call(operators.middle)
        last = self.call(_OPERATORS[type(node.ops[-1])], left, self.visit(node.comparators[-1]))
        return ast.BoolOp(ast.And(), [*links, last]) if links else last

    def visit_Set(self, node: ast.Set) -> ast.expr:
        return ast.Set([ast.Starred(self.through(hashed_members, ast.List(node.elts, ast.Load())), ast.Load())])

    def visit_Dict(self, node: ast.Dict) -> ast.expr:
        keys = [key and self.through(hashed, key) for key in node.keys]
        values = [
            self.visit(value) if key else self.through(entries_of, value)
            for key, value in zip(node.keys, node.values, strict=True)
        ]
        return ast.Dict(keys, values)

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.expr:
        value = self.visit(node.value)
        if node.conversion >= 0:
            value = self.call(converted, value, ast.Constant(chr(node.conversion)))
        spec = self.visit(node.format_spec or ast.Constant(""))
        return ast.FormattedValue(self.call(formatted, value, spec), -1, None)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
        self.assigned.append(node.target.id)
        return ast.NamedExpr(node.target, self.visit(node.value))

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        payment = self.call(spend, ast.Constant(_size(node.body)))
        return ast.Lambda(self.visit(node.args), ast.BoolOp(ast.Or(), [payment, self.visit(node.body)]))

    def visit_ListComp(self, node: ast.ListComp) -> ast.expr:
        loops = self.loops(each_of_all, node.generators, node.elt)
        return ast.ListComp(self.visit(node.elt), loops)

    def visit_SetComp(self, node: ast.SetComp) -> ast.expr:
        loops = self.loops(each_of_all, node.generators, node.elt)
        return ast.SetComp(self.through(hashed, node.elt), loops)

    def visit_DictComp(self, node: ast.DictComp) -> ast.expr:
        loops = self.loops(each_of_all, node.generators, node.key, node.value)
        return ast.DictComp(self.through(hashed, node.key), self.visit(node.value), loops)

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.expr:
        loops = self.loops(each, node.generators, node.elt)
        return self.call(own, ast.GeneratorExp(self.visit(node.elt), loops))

    def loops(self, guard: object, generators: list[ast.comprehension], *results: ast.expr) -> list[ast.comprehension]:
        loops = []
        for loop, following in zip(generators, [*([inner.iter] for inner in generators[1:]), results], strict=True):
            if loop.is_async:
                raise would("run a coroutine")
            steps, pattern = _size(*loop.ifs, *following), _pattern(loop.target)
            members = self.through(guard, loop.iter, ast.Constant(steps), ast.Constant(pattern))  # type: ignore[arg-type]
            loops.append(ast.comprehension(loop.target, members, [self.through(tested, test) for test in loop.ifs], 0))
        return loops


def _pattern(target: ast.expr) -> Pattern | None:
    if isinstance(target, ast.Name):
        return None
    if not isinstance(target, (ast.Tuple, ast.List)):
        raise would(f"assign to {ast.unparse(target)}")
    is_rest = [isinstance(part, ast.Starred) and isinstance(part.value, ast.Name) for part in target.elts]
    return tuple(... if rest else _pattern(part) for part, rest in zip(target.elts, is_rest, strict=True))
