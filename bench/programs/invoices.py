from typing import Any


def discounted(cents: int, quantity: int) -> int:
    rate = 0.9 if quantity > 5 else 1.0
    return round(cents * rate)


def bill() -> int:
    orders: Any = [{"sku": f"sku-{n % 40}", "quantity": n % 9, "cents": 150 + n % 70} for n in range(3000)]
    notes = []
    total = 0  # breakpoint
    for order in orders:
        sku = order["sku"].upper()
        quantity = order["quantity"]
        if quantity == 0:
            note = f"Nothing ordered of {sku}."
            notes.append(note)
        else:
            cost = discounted(order["cents"] * quantity, quantity)
            total = total + cost
    return total  # last


print(bill())
