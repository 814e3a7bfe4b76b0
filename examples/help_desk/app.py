"""Answers a customer's message about an order: a query reads it, and a bound file asks a Python tool.

With no key or network: kedi-debugger debug --replay examples/help_desk/calls.jsonl examples/help_desk/app.py
There, a breakpoint in `order_status` shows one stack, from the tool down to `reply_to`.
"""

import kedi

kedi.configure(model="ollama:smollm2:360m", settings={"temperature": 0, "max_tokens": 60})

ORDERS = {17: "shipped on Monday", 42: "still being packed"}


@kedi.tool(risk="read_only")
def order_status(order: int) -> str:
    """Look up the status of an order."""
    status = ORDERS[order]
    return f"Order {order} is {status}."


@kedi.query
def order_in(message: str) -> int:
    """kedi
    >> Message: <message>
    The order number in the message is [order: int].
    = `order`
    """


@kedi.bind(file="answer.kedi", tools=[order_status])
def answer(order: int) -> str: ...


def reply_to(message: str) -> str:
    order = order_in(message)
    if order not in ORDERS:
        return f"We have no order {order}."
    return answer(order)


if __name__ == "__main__":
    print(reply_to("Hello, where is my order 42?"))
