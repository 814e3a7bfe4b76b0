from typing import Any


def survey(size: int) -> int:
    rows: list[Any] = [{"id": n, "name": f"user {n}", "tags": ["a", "b"]} for n in range(size)]
    count = len(rows)  # breakpoint
    first = rows[0]
    name = rows[5]["name"]
    few = rows[:10]
    score: int = count + first["id"] + len(name) + len(few)
    return score


print(survey(1_000_000))
