"""What a stop shows of a Python frame: its variables, its module's, and the libraries that called it."""

from __future__ import annotations

from types import BuiltinFunctionType, FunctionType, ModuleType

from .. import fragments
from ..contracts import supplied
from ..failures import OUR_FILES
from ..promises import Deferred
from ..wire import export
from .code import own
from .frames import frames_of_request, waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import FrameType

    Names = dict[str, object]

CO_OPTIMIZED = 1
#: Of the names that Python itself gives a module, those that programs read.
MODULE_NAMES = ("__name__", "__file__")
DEFINITIONS = (ModuleType, FunctionType, BuiltinFunctionType, type)
#: As the worker's `budgets.frames`.
MAX_CALLERS = 256


def read_frames(wanted: list[tuple[int, bool]]) -> list[dict[str, object] | None]:
    """None for a frame that has run on."""
    return [_contents(frame, is_globals) if (frame := waiting.get(number)) else None for number, is_globals in wanted]


def _contents(frame: FrameType, is_globals: bool) -> dict[str, object]:
    names = globals_of(frame) if is_globals else locals_of(frame)
    return {
        "variables": [[name, export(value)] for name, value in names.items()],
        "callers": library_frames(frame, ((each, each.f_lineno) for each in frames_of_request(frame.f_back))),
    }


def is_in_file(frame: FrameType) -> bool:
    """Whether it is a frame of a `.py` file, as against a fence or a prelude."""
    code = own(frame.f_code)
    return code is not None and not code.is_top and not frame.f_code.co_filename.endswith(".kedi")


def library_frames(frame: FrameType, callers: Iterable[tuple[FrameType, int | None]]) -> list[dict[str, object]]:
    """Those of `callers`, which come innermost first with their lines, up to the user's next frame."""
    found: list[dict[str, object]] = []
    for caller, line in callers if is_in_file(frame) else ():
        code = caller.f_code
        if own(code) or len(found) == MAX_CALLERS:
            break
        # A lambda or comprehension is part of its statement, and a name in angle brackets is no file.
        if code.co_name[0] != "<" and not code.co_filename.startswith(("<", *OUR_FILES)):
            found.append({"name": code.co_name, "path": code.co_filename, "line": line or code.co_firstlineno})
    return found


def globals_of(frame: FrameType) -> Names:
    """Its data comes first, and then what it imports and defines."""
    names = _shown(frame.f_globals)
    data = {name: value for name, value in names.items() if not issubclass(type(value), DEFINITIONS)}
    own_names = {name: dict.get(frame.f_globals, name) for name in MODULE_NAMES}
    return {**data, **names, **own_names}


def locals_of(frame: FrameType) -> Names:
    names: Names = {}
    local = frame.f_locals  # First, since before 3.13 this copies a fence's locals into its globals.
    code = own(frame.f_code)
    if code and code.is_top:
        file = fragments.file_at(frame.f_code.co_filename)
        given = file.given if frame.f_globals is file.globals else file.globals
        for name, value in _shown(frame.f_globals).items():
            if given.get(name, given) is not value and not _is_supplied(name, value):
                names[name] = value
    # A metaclass may give a class body a mapping whose methods are the program's.
    if local is not frame.f_globals and (type(local) is dict or frame.f_code.co_flags & CO_OPTIMIZED):
        names.update(_shown(local if type(local) is dict else dict(local.items())))
    return names


def _shown(names: Names) -> Names:
    """Leaves out Python's own names, and those that are none, such as the ones pytest makes for an `assert`."""
    return {
        name: value
        for name, value in list(dict.items(names))
        if type(name) is str and name[:2] != "__" and name.isidentifier()
    }


def _is_supplied(name: str, value: object) -> bool:
    """Procedures and the names of annotations are in a fence's globals without being its variables.

    A shared variable that it has not read yet shows in the Kedi scope around it.
    """
    if type(value) is Deferred or supplied.get(name, supplied) is value:
        return True
    return type(value) is FunctionType and value.__code__.co_filename == "<kedi>"
