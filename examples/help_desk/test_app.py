"""With no key or network: kedi-debugger run --replay examples/help_desk/calls.jsonl -m pytest examples/help_desk"""

from app import reply_to


def test_a_known_order_gets_its_status() -> None:
    assert "packed" in reply_to("Hello, where is my order 42?")


def test_an_unknown_order_is_named() -> None:
    assert reply_to("Please cancel order 99.") == "We have no order 99."
