"""Runs fragments, each in fresh globals, and reports the variables that they rebound."""

from __future__ import annotations

import builtins
import sys
from _contextvars import ContextVar
from types import CodeType, ModuleType

from . import lanes, leftovers
from .compiling import Source, code_within, local_names
from .contracts import ANNOTATION_NAMES, Contract, supply_annotation_names
from .iteration import Iteration, bounds_of
from .promises import Deferred, WaitingGlobals
from .tracing.code import Breakpoints, register, register_inline
from .wire import FIXED_TYPES, History, export, hold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Arguments(dict[str, object]):
    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.get(name)


program_arguments = Arguments()
#: As they were before the program could replace any.
FIRST_BUILT_INS = dict(vars(builtins))


class File:
    """A `.kedi` file. Its prelude lives in a real module, which dataclasses, Pydantic and pickle look for."""

    def __init__(self, path: str, is_for_one_call: bool = False, name: str | None = None) -> None:
        self.is_for_one_call = is_for_one_call
        module = ModuleType(name or f"__kedi_{_numbers.setdefault((path, is_for_one_call), len(_numbers))}__")
        sys.modules[module.__name__] = module
        self.globals = vars(module)
        self.globals.update(__builtins__=builtins, __file__=path, args=program_arguments)
        #: What the prelude was given, as opposed to what it made.
        self.given = dict(self.globals)

    def prelude_names(self) -> dict[str, object]:
        return {
            name: value
            for name, value in self.globals.copy().items()
            if type(name) is str and not name.startswith("__") and self.given.get(name, self) is not value
        }


class Fragment:
    """Compiled once. `form` is `expression`, `statements` or `function`."""

    def __init__(self, path: str, line: int, form: str, text: str, is_fence: bool) -> None:
        self.source = Source(text, path, line)
        expression = self.source.as_expression() if form == "expression" else None
        self.lacks_value = form == "expression" and not expression
        self.code = expression or (self.source.as_function(()) if form == "function" else self.source.as_statements())
        #: What a function body assigns. Those that exist outside it are declared global, so the code may vary.
        self.assigned = sorted(local_names(self.code)) if form == "function" else []
        self.variants: dict[tuple[str, ...], CodeType] = {(): self.code}
        self.annotation_names = annotation_names_in(self.code)
        self.is_fence = is_fence
        #: Whether it makes functions, classes or generators, which can keep its globals after it has run.
        self.has_inner_code = any(isinstance(constant, CodeType) for constant in self.code.co_consts)
        self._register(self.code)

    def code_for(self, scope: dict[str, Any]) -> CodeType:
        outside = tuple(name for name in self.assigned if name in scope)
        if outside not in self.variants:
            self.variants[outside] = self.source.as_function(outside)
            self._register(self.variants[outside])
        return self.variants[outside]

    def _register(self, code: CodeType) -> None:
        if self.is_fence:
            register(code, self.source)
        else:
            register_inline(code)


_files: dict[str, File] = {}
_numbers: dict[tuple[str, bool], int] = {}
#: The files of the program that Python is running here. Each such run has preludes of its own.
_own_files: ContextVar[dict[str, File] | None] = ContextVar("kedi_files", default=None)
#: By the name of its module: each prelude's file, line and text, for a child process.
preludes: dict[str, tuple[str, int, str]] = {}
_fragments: dict[int, Fragment] = {}
_prelude_code: dict[tuple[str, str, CodeType], CodeType] = {}
#: The globals of each fragment that is running, and the names and values that it was given.
under_way: dict[int, tuple[dict[str, Any], list[str], list[object]]] = {}


def with_own_preludes(run_program: Callable[..., Any], *arguments: object) -> Any:
    token = _own_files.set(dict(_own_files.get() or {}))
    try:
        return run_program(*arguments)
    finally:
        _own_files.reset(token)


def file_at(path: str) -> File:
    if (own := _own_files.get()) and path in own:
        return own[path]
    if path not in _files:
        _files[path] = File(path)
    return _files[path]


def adopt_file(path: str, file: File) -> None:
    _files[path] = file


def share_file(owner_path: str, path: str) -> None:
    """Lets the fragments at `path` run as if they stood in the owner, with its prelude."""
    (_own_files.get() or _files)[path] = file_at(owner_path)


def annotation_names_in(code: CodeType) -> set[str]:
    return {name for part in code_within(code) for name in part.co_names if name in ANNOTATION_NAMES}


def run(
    number: int,
    definition: tuple[str, int, str, str, bool] | None,
    purpose: str,
    names: list[str],
    values: list[object],
    variable_count: int,
    has_promises: bool,
    running: int,
) -> list[object]:
    """Gives the result, then the index and new value of each rebound variable. Variables come first in `names`.

    For the history, an object that was not rebound but may have changed gives its inverted index and a copy.
    """
    fragment = _fragments.get(number)
    if fragment is None:
        assert definition
        fragment = _fragments[number] = Fragment(*definition)
    file = file_at(fragment.source.path)
    scope: dict[str, Any] = file.globals.copy()
    if has_promises:
        scope = WaitingGlobals(scope)
        scope.variables = names
    scope.update(zip(names, values))  # noqa: B905
    code = fragment.code_for(scope) if fragment.assigned else fragment.code
    if fragment.annotation_names:
        supply_annotation_names(scope, fragment.annotation_names)

    lane = lanes.this_thread.lane
    assert lane
    outer, lane.variables = lane.variables, scope
    under_way[running] = (scope, names, values)
    try:
        if Breakpoints.ever_traced:
            lanes.Tracing.settle(code)
        result = eval(code, scope)
        if fragment.lacks_value:
            result = ""
        reply = [export(result) if purpose == "value" else _result_for(purpose, result, scope)]
    except BaseException:
        if fragment.has_inner_code:
            # The traceback keeps this frame for as long as anyone can look at the fragment's variables.
            _with_traceback = leftovers.Later(scope, code, file.globals)
            del scope
        raise
    finally:
        lane.variables = outer
        del under_way[running]

    require_own_arguments(scope)
    for at in range(variable_count):
        given = values[at]
        value = scope.get(names[at], given)
        if type(given) is Deferred:
            if value is given:
                continue
            given = given.read
        if value is not given:
            reply += (at, export(value))
        elif History.copy and id(type(value)) not in FIXED_TYPES:
            reply += (~at, History.copy(value))
    # An error that the fragment caught and kept leads to this frame, which must keep no variable alive.
    values.clear()
    result = given = value = None
    leftovers.discard([scope], code, file.globals)
    return reply


def replace_variable(running: int, at: int, value: object) -> bool:
    """The fragment goes on as if it had been given this value, so that alone is not reported as a rebinding."""
    given = under_way.get(running)
    if given is None:
        return False
    scope, names, values = given
    scope[names[at]] = values[at] = value
    return True


def require_own_arguments(scope: dict[str, Any]) -> None:
    if scope.get("args", program_arguments) is not program_arguments:
        raise ValueError("'args' is reserved for the program's arguments and cannot be rebound")


def _result_for(purpose: str, result: object, scope: dict[str, Any]) -> object:
    if purpose == "iteration":
        return bounds_of(result) or hold(Iteration(result, scope))
    if purpose == "contract":
        return hold(Contract(result))
    return None


def run_prelude(
    path: str, line: int, text: str, names: list[str], values: list[object], variable_names: list[str]
) -> dict[str, list[str]]:
    """Gives the names that it made, and those that its functions will look for in the fragment that calls them."""
    if (own := _own_files.get()) is not None:
        own[path] = File(path, is_for_one_call=True)
        if path not in _files or _files[path].is_for_one_call:
            _files[path] = own[path]  # The debugger's thread sees the latest.
    file = file_at(path)
    preludes[file.globals["__name__"]] = path, line, text
    file.globals.update(zip(names, values, strict=True))
    source = Source(text, path, line)
    code = source.as_statements()
    supply_annotation_names(file.globals, ANNOTATION_NAMES.keys() & code.co_names)
    file.given.update(file.globals)
    caller_names: set[str] = set()
    if any(isinstance(constant, CodeType) for constant in code.co_consts):
        from .caller_variables import link_to_callers, names_outside_functions

        supply_annotation_names(file.globals, ANNOTATION_NAMES.keys() & names_outside_functions(code))
        file.given.update(file.globals)
        code, caller_names = link_to_callers(source, code, file.globals, set(variable_names))
    leftovers.caller_names.update(caller_names)
    if file.is_for_one_call:  # What is registered is kept for good, which must not grow with each call.
        code = _prelude_code.setdefault((path, text, code), code)
    register(code, source, {} if file.is_for_one_call else file.globals)
    if Breakpoints.ever_traced:
        lanes.Tracing.settle(code)
    eval(code, file.globals)
    require_own_arguments(file.globals)
    made = file.prelude_names()
    return {"names": list(made), "callerNames": [name for name in caller_names if name not in made]}


def prelude_value(path: str, name: str) -> list[object]:
    """A list of one value, or an empty one if the prelude has no such name."""
    file = file_at(path)
    value = file.globals.get(name, file)
    return [] if value is file or value is file.given.get(name, file) else [export(value)]
