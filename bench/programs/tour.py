import os


def double(n: int) -> int:
    return n * 2


# more procedures


def settle(amount: int, divisor: int) -> int:
    return amount // divisor


def tour(size: int) -> int:
    pid = os.getpid()  # noqa: F841
    items = list(range(size))
    divisor = 1
    total = 0
    first = items[0]  # breakpoint
    second = items[1]
    few = sum(items[:10])
    spread = few - second
    score = first + few + spread
    twice = double(score)  # python
    for i in range(1000):
        total = total + i  # counted
    for j in range(1000):
        total = total + j  # logged
    return settle(total + twice, divisor)  # call


print(tour(1_000))
