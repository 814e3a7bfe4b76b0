"""Why an expression is given no value, although Python might have one."""

from __future__ import annotations

from ..wire import type_name


class Refused(BaseException):
    """Not an `Exception`, so that no library on the way catches it. The reason is a `RefusalReason`."""

    def __init__(self, reason: str, message: str) -> None:
        self.reason, self.message = reason, message


def class_name(kind: type) -> str:
    return str.__str__(type_name(kind))


def name_of(value: object) -> str:
    return class_name(type(value))


def would(effect: str) -> Refused:
    return Refused("effect", f"it would {effect}")


def would_run(value: object, method: str) -> Refused:
    return would(f"run {name_of(value)}.{method}")
