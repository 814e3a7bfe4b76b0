"""Starts the kernel. Every Python can parse this file, so that one which is too old can say so."""

import os
import sys

if __name__ == "__main__":
    # The environment, paths and arguments come as UTF-8, of which ASCII is a part. Python makes the same choice for
    # the C locale, but not for another ASCII one, or where PYTHONUTF8 is 0.
    if sys.version_info >= (3, 11) and sys.getfilesystemencoding() == "ascii":
        os.execv(sys.executable, [sys.executable, "-X", "utf8"] + sys.orig_argv[1:])  # noqa: RUF005
    os.write(4, ".".join(map(str, sys.version_info[:3])).encode() + b"\n")
    if sys.version_info >= (3, 11):  # noqa: UP036
        here = os.path.dirname(os.path.abspath(__file__))
        if here not in sys.path:
            sys.path.insert(0, here)
        # Our own bytecode is worth keeping, whatever the user wants for the program's.
        wanted, sys.dont_write_bytecode = sys.dont_write_bytecode, False
        from kedi_kernel.main import main

        sys.dont_write_bytecode = wanted
        main()
