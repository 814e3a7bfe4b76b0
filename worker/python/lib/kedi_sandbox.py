"""Sessions of Pydantic's Monty, in which a model's code runs. Monty's interpreter has a process of its own."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pydantic_monty as monty

MEMORY_BYTES = 512 * 1024 * 1024
# Monty counts its round trips over a whole session, and its default would not last through one model call.
ROUND_TRIPS = 100_000
# Monty's watchdog also times the start of its process, which a short limit on the code must not cut off.
START_SECONDS = 30
# Those of the `sandbox` module, which has no settings.
MODULE_SECONDS = 60
MODULE_PRINT_BYTES = 256_000


@contextmanager
def open_session(seconds: float, stubs: str | None = None, limits: Any = None) -> Iterator[monty.MontySession]:
    """With no clock, no sleep and a fixed seed, a snippet gives the same result when its run is replayed."""
    defaults = {"max_feed_duration_secs": seconds, "max_memory": MEMORY_BYTES, "max_suspensions": ROUND_TRIPS}
    with (
        monty.Monty(min_processes=0, max_processes=1, request_timeout=seconds + START_SECONDS) as pool,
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


class Output:
    """Keeps the start of what the code prints. Monty's own collector would end the code at its limit."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self.kept = bytearray()

    def __call__(self, _stream: str, text: str) -> None:
        if len(self.kept) <= self.most_bytes:
            self.kept += text.encode()

    def __str__(self) -> str:
        note = f"\n[The output is cut at {self.most_bytes} bytes.]\n" if len(self.kept) > self.most_bytes else ""
        return self.kept[: self.most_bytes].decode(errors="ignore") + note


def execute_code(code: str, inputs: dict[str, Any], fail_fast: bool) -> Any:
    """For the `sandbox` module, whose values stay Python's own."""
    printed = Output(MODULE_PRINT_BYTES)
    try:
        with open_session(MODULE_SECONDS) as session:
            return session.feed_run(code, inputs=inputs, print_callback=printed)
    except monty.MontyError as error:
        if fail_fast:
            raise
        return error.display("type-msg") if isinstance(error, monty.MontySyntaxError) else str(error)
    finally:
        print(printed, end="")
