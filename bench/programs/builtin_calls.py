def add_up() -> int:
    total = 0  # breakpoint
    for i in range(100_000):
        total = total + len(str(i)) + abs(i - 500)  # body
    return total  # last


print(add_up())
