def survey(size: int) -> int:
    items = list(range(size))
    text = "x" * (size * 10)
    count = len(items)  # breakpoint
    length = len(text)
    first = items[0]
    middle = items[size // 2]
    head = text[:5]
    loud = head.upper()
    few = sum(items[:10])
    score = count + length + first + few + len(loud) + middle // 500_000
    return score


print(survey(1_000_000))
