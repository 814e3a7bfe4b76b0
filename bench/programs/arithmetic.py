def add_up() -> int:
    total = 0  # breakpoint
    for i in range(100_000):
        total = total + i * i % 7  # body
    return total  # last


print(add_up())
