def fibonacci(n: int) -> int:
    if n < 2:
        return n
    else:
        return fibonacci(n - 1) + fibonacci(n - 2)


def main() -> int:
    total = fibonacci(16)  # breakpoint
    return total  # last


print(main())
