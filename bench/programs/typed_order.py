from pydantic import BaseModel


class Order(BaseModel):
    customer: str
    quantity: int


def read_order() -> int:
    order = Order(customer="Maria", quantity=12)
    doubled = order.quantity * 2
    return doubled  # breakpoint


print(read_order())
