"""The place for classes that have rules of their own, such as a library's arrays and tables."""

from __future__ import annotations

from .refusals import would_run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any


class Adapter:
    """Does each operation on the instances of one class, in place of CPython. What it does not override is refused.

    An adapter checks the operands that it is given (`checks.require`), pays before it works (`budget.spend`), and notes
    what it takes out of a value (`reads.take`). It also serves the subclasses that override nothing.
    """

    def length(self, value: Any) -> int:
        raise self.refusal(value, "__len__")

    def item(self, value: Any, key: Any) -> object:
        raise self.refusal(value, "__getitem__")

    def attribute(self, value: Any, name: str) -> object:
        raise self.refusal(value, name)

    def method(self, value: Any, name: str) -> Callable[..., object]:
        """A function of the call's arguments."""
        raise self.refusal(value, name)

    def members(self, value: Any) -> Iterable[object]:
        """What iteration gives. The caller pays for each member that it takes."""
        raise self.refusal(value, "__iter__")

    def contains(self, value: Any, member: Any) -> bool:
        raise self.refusal(value, "__contains__")

    def operate(self, value: Any, function: Callable[..., object], *operands: Any) -> object:
        """An operator or comparison, as a function of the `operator` module. `value` is one of the operands."""
        raise self.refusal(value, f"__{function.__name__.strip('_')}__")

    def check(self, value: Any, hooks: tuple[str, ...]) -> None:
        """Returns only if native code may call these methods of the value. They are one of the uses in `checks`."""
        raise self.refusal(value, hooks[0])

    def check_truth(self, value: Any) -> None:
        """Returns only if `bool(value)` is safe."""
        raise self.refusal(value, "__bool__")

    def refusal(self, value: Any, method: str) -> BaseException:
        return would_run(value, method)


#: By a class's own name: each module that has such a class, what it is called there, and its adapter.
ADAPTERS: dict[str, list[tuple[str, str, Adapter]]] = {}


def adapt(module: str, name: str, adapter: Adapter, own_name: str | None = None) -> None:
    """Nothing is imported: the adapter serves once the program has imported that module."""
    ADAPTERS.setdefault(own_name or name, []).append((module, name, adapter))
