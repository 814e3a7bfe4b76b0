"""In a debug run, reads each `.py` file of the user as it is imported, so that the text on show is what runs.

The worker gets the texts in one batch before it next hears from the program, so that an import waits for nobody.
"""

from __future__ import annotations

import sys
from binascii import b2a_base64

from . import lanes
from .tracing import control
from .tracing.events import Raises
from .tracing.files import is_library_file, is_own_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

#: A batch goes once it is this large, which keeps it within the limit of a message.
BATCH_CHARS = 4 << 20


def watch_imports(callback: int, max_bytes: int) -> None:
    """Both hooks return before the module runs, so they add no frame to its stack.

    The first serves any loader, such as pytest's. The second serves `runpy`, which makes no module from the spec.
    """
    machinery: Any = sys.modules["_frozen_importlib"]
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
    initialize, file_name = machinery._init_module_attrs, loader.get_filename
    frozen: set[str] = set()
    batch = lanes.unsent_sources
    batch.callback = callback

    def freeze(path: object) -> None:
        if type(path) is not str or path in frozen or not is_own_file(path) or is_library_file(path):
            return
        lane = lanes.this_thread.lane
        if not (lanes.is_forked() or sys.is_finalizing() or (lane and lane.number == lanes.INSPECTOR)):
            frozen.add(path)
            if len(frozen) == 1:  # From now on a function breakpoint may be met in code that has not run yet.
                control.apply()
                control.refresh(sys._getframe())
            try:
                with open(path, "rb") as file:
                    content = file.read(max_bytes + 1)
            except OSError:
                return
            if len(content) > max_bytes:
                return
            batch.files[path] = text = b2a_base64(content).decode()
            batch.chars += len(text)
            # The worker looks for cleanups in a text, and must have raises traced before one of them runs.
            if batch.chars > BATCH_CHARS or (not Raises.are_traced and (b"finally" in content or b"raise" in content)):
                lanes.call_worker(callback, [])

    def init_module_attrs(spec: ModuleSpec, *others: object, **named: object) -> object:
        freeze(spec.origin)
        return initialize(spec, *others, **named)

    def get_filename(*arguments: object, **named: object) -> object:
        path = file_name(*arguments, **named)
        freeze(path)
        return path

    machinery._init_module_attrs = init_module_attrs
    loader.get_filename = get_filename
