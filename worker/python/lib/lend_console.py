"""Runs a command on pipes, and joins them to this process's Windows console. Gives the command's exit code.

An editor's executable is a windowed program: a shell does not wait for it, and it cannot read the console.
"""

import codecs
import contextlib
import os
import signal
import subprocess
import sys
import threading
from typing import IO

assert sys.platform == "win32"

from kedi_kernel.windows_job import hold_descendants  # noqa: E402


def pass_input(pipe: IO[bytes]) -> None:
    with contextlib.suppress(OSError), pipe:
        for line in sys.stdin.buffer:
            pipe.write(line)


def pass_output(pipe: IO[bytes]) -> None:
    # A console takes whole characters only.
    for text in codecs.iterdecode(iter(lambda: pipe.read(65536), b""), "utf-8", "replace"):
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    # Ctrl-C then ends this process at once, as closing the terminal does, and the job takes the command with it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    hold_descendants()
    command = subprocess.Popen(
        sys.argv[1:],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        creationflags=subprocess.DETACHED_PROCESS,
    )
    threading.Thread(target=pass_input, args=[command.stdin], daemon=True).start()
    pass_output(command.stdout)
    # The other thread still holds stdin, which a normal exit would wait for.
    os._exit(command.wait())
