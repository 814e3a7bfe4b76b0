"""Asks pytest or unittest where the tests of a name are, and runs none. Arguments: RUNNER NAME FILE..."""

import ast
import inspect
import json
import os
import sys
import tokenize
import traceback
import unittest
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

# Options that keep a test in the debugged process, and its trace function ours.
PLUGIN_OPTIONS = {"xdist": "-n0", "pytest_cov": "--no-cov"}


class KediStandIn:
    """Serves `import kedi` with mocks, so that loading a test's module asks no model."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True) if name.partition(".")[0] == "kedi" else None

    def create_module(self, spec: ModuleSpec) -> MagicMock:
        return MagicMock(__path__=[], __spec__=spec)

    def exec_module(self, _: object) -> None:
        pass


def first_line(function: Callable[..., object]) -> tuple[str, int]:
    """Gives the place of the first statement that runs code."""
    code = inspect.unwrap(function).__code__
    with tokenize.open(code.co_filename) as source:
        tree = ast.parse(source.read())
    lines = {line for _, _, line in code.co_lines() if line}
    for node in ast.walk(tree):
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            continue
        if [*node.decorator_list, node][0].lineno == code.co_firstlineno:
            return code.co_filename, min((n for n in lines if n >= node.body[0].lineno), default=node.lineno)
    return code.co_filename, code.co_firstlineno


class Finder:
    def __init__(self, name: str) -> None:
        self.name = name
        self.tests: dict[str, dict[str, object]] = {}
        self.has_failed = False

    def add(self, name: str, function: Callable[..., object], cwd: Path, args: list[str]) -> None:
        path, line = first_line(function)
        self.tests[name] = {"name": name, "path": path, "line": line, "cwd": str(cwd), "args": args}

    def ask_pytest(self, files: list[str]) -> None:
        options = ["--collect-only", "-qq", "--continue-on-collection-errors", "-p", "no:cacheprovider"]
        code = import_module("pytest").main([*options, *files], plugins=[self])
        self.has_failed = code not in (0, 5)

    def pytest_itemcollected(self, item: Any) -> None:
        inner = item.nodeid.partition("::")[2]
        if "[" not in self.name:
            inner = inner.partition("[")[0]
        if f"::{inner}".endswith(f"::{self.name}") and getattr(item, "function", None):
            name = f"{os.path.relpath(item.path)}::{inner}"
            has_plugin = item.config.pluginmanager.hasplugin
            options = [option for plugin, option in PLUGIN_OPTIONS.items() if has_plugin(plugin)]
            self.add(name, item.function, Path.cwd(), ["pytest", name, "-s", *options])

    def ask_unittest(self, files: list[str]) -> None:
        here = Path.cwd()
        for file in map(Path, files):
            # As discovery does, it imports from the folder above the packages, unless the name starts higher.
            depth = max(self.name.count(".") - 2, 0)
            root = next(folder for folder in list(file.parents)[depth:] if not (folder / "__init__.py").exists())
            module = ".".join(file.relative_to(root).with_suffix("").parts)
            sys.path.insert(0, str(root))
            try:
                suite = unittest.defaultTestLoader.loadTestsFromModule(import_module(module))
            except Exception:
                traceback.print_exc()
                self.has_failed = True
                continue
            for case in cases_in(suite):
                if f".{case.id()}".endswith(f".{self.name}"):
                    # Discovery keeps the working directory, where the tested code is.
                    start = ["discover", "-s", str(file.parent), "-t", str(root), "-p", file.name]
                    args = [case.id()] if root == here else [*start, "-k", f"*{case.id()}"]
                    self.add(case.id(), getattr(case, case.id().rpartition(".")[2]), here, ["unittest", *args])


def cases_in(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for each in suite:
        yield from cases_in(each) if isinstance(each, unittest.TestSuite) else [each]


def main(runner: str, name: str, *files: str) -> None:
    # As under `python -m`.
    sys.path[0] = os.getcwd()
    sys.meta_path.insert(0, KediStandIn())
    finder = Finder(name)
    if runner == "pytest" and find_spec("pytest"):
        finder.ask_pytest(list(files))
    else:
        finder.ask_unittest(list(files))
        if runner == "pytest" and not finder.tests:
            sys.exit("pytest is not installed, and unittest has no test of that name.")
    answer = {
        "tests": list(finder.tests.values()),
        "importsKedi": "kedi" in sys.modules,
        "hasFailed": finder.has_failed,
    }
    print("\nfound tests", json.dumps(answer))


if __name__ == "__main__":
    main(*sys.argv[1:])
