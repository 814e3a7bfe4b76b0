import time


def following(n: int) -> int:
    return n // 2 if n % 2 == 0 else 3 * n + 1


def longest_chain(limit: int) -> int:
    longest = 0
    for start in range(1, limit):
        n, length = start, 1
        while n != 1:
            n = following(n)
            length += 1  # body
        longest = max(longest, length)
    return longest


def report(longest: int, milliseconds: float) -> None:
    print(milliseconds, longest)  # last


def main() -> None:
    limit = 10_000
    began = time.perf_counter()  # breakpoint
    longest = longest_chain(limit)
    report(longest, (time.perf_counter() - began) * 1000)


main()
