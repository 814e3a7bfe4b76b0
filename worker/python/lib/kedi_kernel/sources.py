"""In a debug run, has each `.py` file of the user frozen as it is imported, so that the text on show is what runs."""

from __future__ import annotations

import sys

from . import lanes
from .tracing.files import is_library_file, is_own_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any


def watch_imports(callback: int) -> None:
    """Both hooks return before the module runs, so they add no frame to its stack.

    The first serves any loader, such as pytest's. The second serves `runpy`, which makes no module from the spec.
    """
    machinery: Any = sys.modules["_frozen_importlib"]
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
    initialize, file_name = machinery._init_module_attrs, loader.get_filename
    frozen: set[str] = set()

    def freeze(path: object) -> None:
        if type(path) is not str or path in frozen or not is_own_file(path) or is_library_file(path):
            return
        lane = lanes.this_thread.lane
        if not (lanes.is_forked() or sys.is_finalizing() or (lane and lane.number == lanes.INSPECTOR)):
            frozen.add(path)
            lanes.call_worker(callback, [path])

    def init_module_attrs(spec: ModuleSpec, *others: object, **named: object) -> object:
        freeze(spec.origin)
        return initialize(spec, *others, **named)

    def get_filename(*arguments: object, **named: object) -> object:
        path = file_name(*arguments, **named)
        freeze(path)
        return path

    machinery._init_module_attrs = init_module_attrs
    loader.get_filename = get_filename
