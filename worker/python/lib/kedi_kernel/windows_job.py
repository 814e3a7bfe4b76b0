"""Windows has no process groups to signal, so a job object ends the program's processes, however the kernel ends."""

from __future__ import annotations

import struct
import sys

assert sys.platform == "win32"

JOB_OBJECT_EXTENDED_LIMIT_INFORMATION = 9
KILL_ON_JOB_CLOSE = 0x2000
# Without it, starting a process with CREATE_BREAKAWAY_FROM_JOB fails.
BREAKAWAY_OK = 0x0800
# JOBOBJECT_EXTENDED_LIMIT_INFORMATION: two time limits, the flags, and further limits and counters that stay zero.
LIMITS = "16xI124x" if sys.maxsize > 2**32 else "16xI92x"


def hold_descendants() -> None:
    """Joins a job that all descendants inherit. Its only handle closes with this process, which kills them."""
    try:
        import ctypes
    except ImportError:  # A conda environment that is not active may not find libffi. The program can run without.
        return

    # Not `ctypes.windll`, whose functions' types the program shares.
    kernel32 = ctypes.WinDLL("kernel32")
    kernel32.CreateJobObjectW.restype = kernel32.GetCurrentProcess.restype = ctypes.c_void_p
    job = ctypes.c_void_p(kernel32.CreateJobObjectW(None, None))
    limits = struct.pack(LIMITS, KILL_ON_JOB_CLOSE | BREAKAWAY_OK)
    kernel32.SetInformationJobObject(job, JOB_OBJECT_EXTENDED_LIMIT_INFORMATION, limits, len(limits))
    kernel32.AssignProcessToJobObject(job, ctypes.c_void_p(kernel32.GetCurrentProcess()))
