"""Runs a Python program, a file or a module, as `python FILE` and `python -m MODULE` would."""

from __future__ import annotations

import atexit
import builtins
import os
import sys
import threading
from _frozen_importlib_external import SourceFileLoader  # type: ignore[import-not-found, unused-ignore]
from types import ModuleType

from . import lanes
from .failures import without_our_frames
from .tracing.files import is_own_file
from .wire import export

LIBRARY = os.path.dirname(os.path.dirname(__file__))
INTERRUPTED_EXIT_CODE = 130


class State:
    main: ModuleType
    #: Copies of standard output and error from before the program could capture them, as pytest does.
    descriptors: tuple[int, ...] = ()


def run_main(kind: str, target: str, folder: str, words: list[str]) -> None:
    """`kind` is `file` or `module`. `folder` is where its imports are looked for first. `words` follow `python`."""
    _arrange_path(folder)
    sys.orig_argv = [sys.executable, *words, *sys.argv[1:]]
    sys.argv[0] = words[0]
    State.descriptors = os.dup(1), os.dup(2)
    main = State.main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__builtins__=builtins)
    try:
        if kind == "file":
            _run_file(target, main)
        else:
            import runpy

            runpy._run_module_as_main(target)  # type: ignore[attr-defined]
    except BaseException as error:
        if not lanes.is_forked():
            raise
        os._exit(end_main(error))
    if lanes.is_forked():
        os._exit(end_main(None))


def end_main(error: BaseException | None) -> int:
    """Reports what ended the program, waits for its threads, runs `atexit` and gives the exit code.

    Python would do this as it shuts down, but by then nobody serves the calls into Kedi that these may make.
    """
    exit_code = 0 if error is None else _report(error)
    try:
        threading._shutdown()  # type: ignore[attr-defined]
    except BaseException as late:  # Ctrl-C ends the wait.
        _report(late)
    atexit._run_exitfuncs()
    lanes.flush_output()
    return exit_code


def main_globals() -> list[object] | None:
    names = dict(vars(State.main))
    path = names.get("__file__")
    if type(path) is not str or not is_own_file(path):
        return None
    return [path, [[name, export(value)] for name, value in names.items() if type(name) is str and name[:2] != "__"]]


def write_output(text: str) -> None:
    """What Kedi shows goes where the program's `print` does, so that pytest and `redirect_stdout` catch it."""
    print(text, end="")


def _arrange_path(folder: str) -> None:
    """Our own folder stays ahead of the installed packages, so that a spawned child finds the same `kedi`."""
    sys.path.remove(LIBRARY)
    sys.path[sys.path.index(folder)] = LIBRARY
    if not sys.flags.safe_path:
        sys.path.insert(0, folder)


def _run_file(path: str, main: ModuleType) -> None:
    loader = SourceFileLoader("__main__", path)
    vars(main).update(__file__=path, __cached__=None, __loader__=loader)
    code = compile(loader.get_data(path), path, "exec", dont_inherit=True)
    exec(code, vars(main))


def _report(error: BaseException) -> int:
    if isinstance(error, SystemExit):
        if error.code is None or isinstance(error.code, int):
            return int(error.code or 0)
        print(error.code, file=sys.stderr)
        return 1
    _hide_our_frames(error)
    try:
        sys.excepthook(type(error), error, error.__traceback__)
    except SystemExit as leaving:
        return _report(leaving)
    except BaseException as failure:
        _hide_our_frames(failure)
        failure.__context__ = error
        sys.__excepthook__(type(failure), failure, failure.__traceback__)
    return INTERRUPTED_EXIT_CODE if isinstance(error, KeyboardInterrupt) else 1


def _hide_our_frames(error: BaseException) -> None:
    """In its own traceback, and in those of the errors that are printed with it."""
    waiting: list[BaseException | None] = [error]
    seen: set[int] = set()
    while waiting:
        each = waiting.pop()
        if each is None or id(each) in seen:
            continue
        seen.add(id(each))
        each.__traceback__ = without_our_frames(each.__traceback__)
        waiting += (each.__cause__, each.__context__)
        if isinstance(each, BaseExceptionGroup):
            waiting += each.exceptions
