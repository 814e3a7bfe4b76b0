"""The values that a launch hands to a program, in place of the Python host that would inject them."""

from __future__ import annotations

import json
import os
import sys

from .wire import export


def from_json(text: str) -> object:
    return export(json.loads(text))


def read_literal(text: str) -> dict[str, object] | None:
    import ast

    try:
        value = ast.literal_eval(text.strip())
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return None
    try:
        as_json = json.dumps(value)
        is_data = json.loads(as_json) == value  # A tuple would come back as a list.
    except (TypeError, ValueError):
        is_data = False
    return {"value": export(value), "json": as_json if is_data else None}


def public_names(path: str) -> list[list[object]]:
    """Runs a Python file as a module, and gives the names that `import *` would take from it."""
    from importlib.machinery import SourceFileLoader
    from types import ModuleType

    module = sys.modules["__kedi_globals__"] = ModuleType("__kedi_globals__")
    module.__file__ = path
    sys.path.append(os.path.dirname(path))
    loader = SourceFileLoader(module.__name__, path)
    exec(loader.source_to_code(loader.get_data(path), path), vars(module))
    names = getattr(module, "__all__", [name for name in vars(module) if not name.startswith("_")])
    return [[name, export(getattr(module, name))] for name in names]
