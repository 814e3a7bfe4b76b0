"""Which `.py` files are the user's own."""

from __future__ import annotations

import os

from ..failures import OUR_FILES

_STANDARD_LIBRARY = os.path.normcase(os.path.dirname(os.__file__)) + os.sep
_PACKAGE_FOLDERS = frozenset({"site-packages", "dist-packages"})


class Files:
    just_my_code = True
    #: A breakpoint makes a library's file count as the user's.
    with_breakpoints: frozenset[str] = frozenset()
    #: Whether the run has met a `.py` file of the user's.
    any_own = False


#: By `co_filename`: the file's key, and whether it is a library's. None for what is no `.py` file, or is ours.
_files: dict[str, tuple[str, bool] | None] = {}


def key_of(path: str) -> str:
    """The same for every spelling of a file's path."""
    return os.path.normcase(os.path.realpath(path))


def is_own_file(path: str) -> bool:
    file = _files[path] if path in _files else _judge(path)
    return file is not None and not (file[1] and Files.just_my_code and file[0] not in Files.with_breakpoints)


def is_library_file(path: str) -> bool:
    file = _files[path] if path in _files else _judge(path)
    return file is not None and file[1]


def _judge(path: str) -> tuple[str, bool] | None:
    file = None
    if path.endswith((".py", ".pyw")) and not path.startswith(OUR_FILES):
        key = key_of(path)
        is_library = _is_installed(os.path.normcase(path)) or _is_installed(key)
        if is_library or os.path.isfile(key):
            file = key, is_library
            Files.any_own |= not is_library
    _files[path] = file
    return file


def _is_installed(path: str) -> bool:
    return path.startswith(_STANDARD_LIBRARY) or not _PACKAGE_FOLDERS.isdisjoint(path.split(os.sep))
