"""Kedi procedures as Python functions."""

from __future__ import annotations

import builtins

from . import wire
from .tracing.frames import call_from_frames


def define_procedure(
    callback_number: int, name: str, docstring: str | None, annotations: list[list[str]], defaults: list[object]
) -> object:
    """Makes a real function, so that Python itself binds keywords and defaults and `inspect` finds a signature.

    `annotations` pairs each parameter, and last `return`, with its type as it was written.
    """
    callback = wire.Callback(callback_number)

    def call(exported: list[object], *_: None) -> object:
        return call_from_frames(callback.number, exported)

    parameters = tuple(parameter for parameter, _ in annotations[:-1])
    # Compiled under other names, since Kedi's may be Python keywords.
    slots, exports, clearings = (
        ", ".join(form.format(f"_{at}") for at in range(len(parameters))) for form in ("{}", "export({})", "{} := None")
    )
    # The function lets go of its arguments, so that they last only as long as the procedure's variables.
    code = compile(f"lambda {slots}: call([{exports}], {clearings})", "<kedi>", "eval")
    function = eval(code, {"call": call, "export": wire.export, "__name__": "kedi"})
    function.__code__ = function.__code__.replace(co_varnames=parameters, co_name=name, co_qualname=name)
    function.__name__ = function.__qualname__ = name
    function.__doc__ = docstring
    function.__defaults__ = tuple(defaults)
    function.__annotations__ = {slot: getattr(builtins, written, written) for slot, written in annotations}
    return wire.hold(function)
