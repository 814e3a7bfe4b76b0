"""Prints the microseconds that one call of a query takes."""

import time

import kedi

CALLS = 5000


@kedi.query  # type: ignore[untyped-decorator]
def count_words(text: str) -> int:  # type: ignore[empty-body]
    """kedi
    = `len(text.split())`
    """


def measure() -> float:
    began = time.perf_counter()
    total = sum(count_words(f"call number {n}") for n in range(CALLS))
    assert total == 3 * CALLS
    return (time.perf_counter() - began) / CALLS * 1e6


measure()  # Both sides are timed warm.
print(measure())
