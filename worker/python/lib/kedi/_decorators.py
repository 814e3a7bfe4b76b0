"""`query`, `bind` and `type`: Python gives the signature and the classes, and Kedi the body."""

from __future__ import annotations

import builtins
import inspect
import os
from functools import partial, wraps
from itertools import count

from kedi_kernel.tracing.frames import Awaiting

from . import _calls
from ._programs import Program
from .configuration import Options

__tracebackhide__ = True  # For pytest.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

#: The classes that the queries of each module see, by the module's name and their own.
_types: dict[str, dict[str, object]] = {}
_numbers = count(1)


def query(fn: Callable[..., Any] | None = None, **options: object) -> Any:
    """Makes a function of the Kedi in its docstring, which starts with a line `kedi`. The Python body never runs."""
    checked = Options.of_callable("query", options)

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        path, line = _place_of(function, "query")
        docstring = function.__doc__ or ""
        if docstring.lstrip().partition("\n")[0].rstrip() != "kedi":
            raise ValueError(f"the docstring of the query {function.__name__} must start with a line of only 'kedi'")
        program = Program(docstring, path, function.__name__, line)
        return _in_place_of(function, lambda: program, checked)

    return decorate if fn is None else decorate(fn)


def bind(*, file: str | os.PathLike[str], reload: bool = False, **options: object) -> Any:
    """Makes a function of a `.kedi` file, which is named from the function's own. Its arguments are the variables."""
    checked = Options.of_callable("bind", options)

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        path = os.path.abspath(os.path.join(os.path.dirname(_place_of(function, "bind")[0]), file))

        def read() -> Program:
            with open(path, encoding="utf-8-sig", newline="") as stream:
                return Program(stream.read(), path)

        first = read()
        return _in_place_of(function, read if reload else lambda: first, checked)

    return decorate


def type(cls: Any = None, *, inject: bool = True) -> Any:
    """Lets the queries and bound files of the same module name a class. A plain class becomes a dataclass."""

    def decorate(kind: Any) -> Any:
        if not isinstance(kind, builtins.type):
            raise TypeError(f"@kedi.type takes a class, not a {builtins.type(kind).__name__}")
        # A model, an enum, a TypedDict and the like have a metaclass or are tuples, and need no conversion.
        if builtins.type(kind) is builtins.type and not issubclass(kind, tuple) and not _is_dataclass(kind):
            from dataclasses import dataclass

            kind = dataclass(kind)
        known = _types.setdefault(kind.__module__, {})
        if inject:
            known[kind.__name__] = kind
        else:
            known.pop(kind.__name__, None)
        return kind

    return decorate if cls is None else decorate(cls)


def _is_dataclass(kind: Any) -> bool:
    """A subclass of one has yet to get its own fields."""
    return "__dataclass_fields__" in vars(kind)


def _place_of(function: Callable[..., Any], decorator: str) -> tuple[str, int]:
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None:
        raise TypeError(f"@kedi.{decorator} takes a function, not a {builtins.type(function).__name__}")
    return os.path.abspath(code.co_filename), code.co_firstlineno


def _in_place_of(
    function: Callable[..., Any], program_now: Callable[[], Program], options: Options
) -> Callable[..., Any]:
    signature = inspect.signature(function)
    types = _types.setdefault(function.__module__, {})

    def prepare(positional: tuple[object, ...], keywords: dict[str, object], *rest: Any) -> Callable[[], object]:
        try:
            bound = signature.bind(*positional, **keywords)
        except TypeError as error:
            raise TypeError(f"{function.__qualname__}() {error}") from None
        bound.apply_defaults()
        settings, program = options.in_effect(), program_now()
        names = settings.names(bound.arguments, types)
        run = partial(_calls.run, program, function.__name__, names, bound.arguments, settings, *rest)
        return partial(settings.cached, program.source, names, run)

    def call(*positional: object, **keywords: object) -> object:
        return prepare(positional, keywords)()

    async def call_beside_loop(*positional: object, **keywords: object) -> object:
        from ._tasks import beside_loop

        # Other callers may be waiting for a cached call, so none can cancel it.
        number = None if options.given.get("cache") else next(_numbers)
        # A frame that waits no longer knows its caller, so the stack is taken now.
        callers = Awaiting()
        return await beside_loop(prepare(positional, keywords, callers, number), number)

    return wraps(function)(call_beside_loop if inspect.iscoroutinefunction(function) else call)
