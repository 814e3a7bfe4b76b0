"""Sessions of Pydantic's Monty, in which a model's code runs. Monty's interpreter has a process of its own."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pydantic_monty as monty

MEMORY_BYTES = 512 * 1024 * 1024
# Monty counts its round trips over a whole session, and its default would not last through one model call.
ROUND_TRIPS = 100_000
# Those of the `sandbox` module, which has no settings.
MODULE_SECONDS = 60
MODULE_PRINT_BYTES = 256_000


@contextmanager
def open_session(seconds: float, stubs: str | None = None, limits: Any = None) -> Iterator[monty.MontySession]:
    """With no clock, no sleep and a fixed seed, a snippet gives the same result when its run is replayed."""
    defaults = {"max_feed_duration_secs": seconds, "max_memory": MEMORY_BYTES, "max_suspensions": ROUND_TRIPS}
    with (
        monty.Monty(min_processes=0, max_processes=1, request_timeout=seconds) as pool,
        pool.checkout(
            script_name="snippet.py",
            limits=defaults | (limits or {}),
            os_policy={"datetime": "call_host", "sleep": "zero", "random_start": {"seed": 0}},
            type_check=stubs is not None,
            type_check_stubs=stubs,
            type_check_format="concise",
        ) as session,
    ):
        yield session


def execute_code(code: str, inputs: Mapping[str, Any] | None = None, fail_fast: bool = False) -> Any:
    """Runs Python in a sandbox without files, network or packages, and gives the value of its last expression.

    Args:
        code: The Python to run.
        inputs: Variables that the code may read.
        fail_fast: Raise the code's error, where it would be returned as text.
    """
    printed = monty.CollectString(max_bytes=MODULE_PRINT_BYTES)
    try:
        with open_session(MODULE_SECONDS) as session:
            return session.feed_run(code, inputs=dict(inputs or {}), print_callback=printed)
    except monty.MontyError as error:
        if fail_fast:
            raise
        return str(error)
    finally:
        print(printed.output, end="")
