"""Runs a line that the user typed at a stop, on the thread of the stopped lane, and interrupts it on request."""

from __future__ import annotations

import ast
import io
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from types import FrameType
from typing import Any

from . import fragments, lanes, program, signals
from .compiling import Source
from .contracts import supply_annotation_names
from .promises import WaitingGlobals
from .wire import export

FILE_NAME = "<console>"
#: Ends a blocking call on the main thread. Programs seldom handle it, and by default it is ignored.
WAKING_SIGNAL: int | None = getattr(signal, "SIGURG", None)

#: The lines under way that have not been interrupted yet, each with its thread.
_threads: dict[int, int] = {}
_cancelled: set[int] = set()


def run_line(number: int, path: str, text: str, names: list[str], values: list[object]) -> dict[str, object]:
    """Gives the names that it `assigned`, and its `result` if it ends in an expression."""
    source = Source(text, FILE_NAME, 1)
    tree = source.parse()
    last = tree.body[-1] if tree.body else None
    result = source.compile(ast.Expression(last.value), "eval") if isinstance(last, ast.Expr) else None  # type: ignore[arg-type]
    statements = source.compile(ast.Module(tree.body[: -1 if result else None], []), "exec")

    scope = WaitingGlobals(fragments.file_at(path).globals)
    scope.variables = names
    scope.update(zip(names, values, strict=True))
    for code in filter(None, (statements, result)):
        supply_annotation_names(scope, fragments.annotation_names_in(code))
    given = dict(scope.items())
    with _running(number, scope), _past_capture():
        exec(statements, scope)
        results = [eval(result, scope)] if result else []

    if "args" not in names:  # A Python frame may have a variable of that name.
        fragments.require_own_arguments(scope)
    if deleted := given.keys() - scope.keys():
        raise ValueError(f"{min(deleted)} cannot be deleted at a stop; give it another value")
    assigned = [
        [name, export(value)]
        for name, value in scope.items()
        if given.get(name, given) is not value and name[:2] != "__"
    ]
    return {"assigned": assigned, "result": [export(each) for each in results if each is not None]}


def interrupt_line(number: int) -> None:
    """Raises KeyboardInterrupt in the line once, as soon as it is in code that may fail. It may not have begun yet."""
    _cancelled.add(number)
    threading.Thread(name="kedi-interrupt", target=_interrupt, args=(number,), daemon=True).start()


def _interrupt(number: int) -> None:
    while ident := _threads.get(number):
        if WAKING_SIGNAL and ident == threading.main_thread().ident:
            signal.pthread_kill(ident, WAKING_SIGNAL)
        elif _is_in_line(sys._current_frames().get(ident)) and signals.interrupt_thread(ident):
            return
        time.sleep(signals.POLL_SECONDS)


def _is_in_line(frame: FrameType | None) -> bool:
    if not signals.may_raise_in(frame):
        return False
    while frame and frame.f_code.co_filename != FILE_NAME:
        frame = frame.f_back
    return frame is not None


@contextmanager
def _past_capture() -> Iterator[None]:
    """What a line prints is for the user, and no part of the output that a Python program is capturing."""
    with ExitStack() as stack:
        streams = ((sys.stdout, sys.__stdout__, redirect_stdout), (sys.stderr, sys.__stderr__, redirect_stderr))
        for ours, (stream, first, redirect) in zip(program.State.descriptors, streams, strict=False):
            if stream is not first:
                raw = io.FileIO(ours, "w", closefd=False)
                direct = io.TextIOWrapper(raw, "utf-8", "backslashreplace", newline="\n", write_through=True)
                stack.enter_context(redirect(direct))
        yield


@contextmanager
def _running(number: int, scope: dict[str, Any]) -> Iterator[None]:
    def on_signal(_: int, frame: FrameType | None) -> None:
        if number in _cancelled and _is_in_line(frame) and _threads.pop(number, 0):
            raise KeyboardInterrupt

    lane = lanes.this_thread.lane
    assert lane
    waking = WAKING_SIGNAL if threading.current_thread() is threading.main_thread() else None
    usual = signal.signal(waking, on_signal) if waking else None
    outer, lane.variables = lane.variables, scope
    _threads[number] = threading.get_ident()
    try:
        if number in _cancelled:
            raise KeyboardInterrupt
        yield
    finally:
        _threads.pop(number, None)
        lane.variables = outer
        if waking:
            signal.signal(waking, usual or signal.SIG_DFL)
