"""Which global names a piece of Python uses, as its compiler sees it. Nothing here runs the code."""

from __future__ import annotations

import ast
import dis
import re
import warnings

from .compiling import QUERIES, REFLECTION, Source, code_within

LOCK_WORD = re.compile(r"(?<![bc])lock|Lock|[Mm]utex|[Ss]emaphore")
COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>")
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def of_fragment(text: str) -> dict[str, object]:
    """A fragment that does not compile uses nothing: its error comes when it is reached."""
    for attempt in (text.lstrip(" \t"), f"({text}\n)"):
        try:
            return _names(_parse(attempt), is_fragment=True)
        except (SyntaxError, ValueError):
            continue
    return _names(_parse(""), is_fragment=True)


def of_prelude(text: str) -> list[tuple[list[str], dict[str, object]]]:
    """For each top-level statement, the names that lead to its code, methods included, and what that code uses."""
    definitions = []
    for statement in _parse(text).body:
        nodes = list(ast.walk(statement))
        defined = [node.name for node in nodes if isinstance(node, DEFINITIONS)]
        if not isinstance(statement, DEFINITIONS):
            defined += [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
        if defined:
            definitions.append((defined, _names(ast.Module([statement], []), is_fragment=False)))
    return definitions


def _parse(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return Source(text, "<names>", 1).parse()


def _names(tree: ast.Module, is_fragment: bool) -> dict[str, object]:
    with warnings.catch_warnings(action="ignore"):
        top = Source("", "<names>", 1).as_statements(tree)
    reads: set[str] = set()
    writes: set[str] = set()
    captured: set[str] = set()
    for code in code_within(top):
        for instruction in dis.get_instructions(code):
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"):
                reads.add(instruction.argval)
                if is_fragment and code is not top and code.co_name not in COMPREHENSIONS:
                    captured.add(instruction.argval)
            elif instruction.opname == "STORE_GLOBAL" or (
                instruction.opname == "STORE_NAME" and code is top and is_fragment
            ):
                writes.add(instruction.argval)

    nodes = list(ast.walk(tree))
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    reflects = not REFLECTION.isdisjoint(reads | attributes)
    queries = not QUERIES.isdisjoint(reads | attributes)
    texts = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    quoted = set(re.findall(r"[A-Za-z_]\w*", " ".join(texts))) if reflects or queries else set()
    callees = [node.func for node in nodes if isinstance(node, ast.Call)]
    local = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    local |= {f".{node.attr}" for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)}
    defined = {node.name for node in nodes if isinstance(node, DEFINITIONS)}
    locked = [part for node in nodes if _may_lock(node) for part in ast.walk(node)]
    return {
        "reads": sorted(reads | quoted),
        "writes": sorted(writes | quoted if reflects and _stores_by_string(nodes, reads, attributes) else writes),
        "attributes": sorted(attributes),
        "callees": sorted({callee.id for callee in callees if isinstance(callee, ast.Name)}),
        "callsUnknown": _calls_any(nodes, local),
        "reflects": reflects,
        "captured": sorted(captured | quoted),
        "locked": sorted(
            {node.id for node in locked if isinstance(node, ast.Name)}
            | {node.attr for node in locked if isinstance(node, ast.Attribute)}
        ),
        "locksAnywhere": "acquire" in attributes
        or any(isinstance(node, ast.Yield) for node in locked)
        or _calls_any(locked, local | defined),
        "keepsLock": "acquire" in attributes and "release" not in attributes,
    }


def _stores_by_string(nodes: list[ast.AST], reads: set[str], attributes: set[str]) -> bool:
    return (
        "exec" in reads
        or "update" in attributes
        or any(
            isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store) and isinstance(node.value, ast.Call)
            for node in nodes
        )
    )


def _calls_any(nodes: list[ast.AST], names: set[str]) -> bool:
    """Or calls what has no name at all. An attribute's name starts with a dot."""
    return any(
        callee.id in names
        if isinstance(callee, ast.Name)
        else not isinstance(callee, ast.Attribute) or f".{callee.attr}" in names
        for callee in (node.func for node in nodes if isinstance(node, ast.Call))
    )


def _may_lock(node: ast.AST) -> bool:
    """`with open(...)` and its like enter an object of their own, which no other lane wants."""
    return isinstance(node, (ast.With, ast.AsyncWith)) and any(
        not isinstance(entered, ast.Call) or LOCK_WORD.search(ast.unparse(entered.func))
        for entered in (item.context_expr for item in node.items)
    )
