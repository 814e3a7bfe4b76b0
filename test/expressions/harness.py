"""Gives the scripts beside it the test's expressions, and the kernel's evaluator."""

import json
import sys

from kedi_kernel import wire
from kedi_kernel.expressions.evaluation import evaluate

_given = json.loads(sys.stdin.buffer.read())
expressions = _given["expressions"]


def guarded(source, names):
    """("value", the value), or a refusal's reason and message."""
    operands = [(name, ["value", value]) for name, value in names.items()]
    kind, *details = evaluate(source, operands, _given["settings"])["outcome"]
    if kind != "value":
        return tuple(details) if kind == "refused" else (kind, *details)
    value = details[0]
    if type(value) is wire.Wire:
        return kind, wire._objects.pop(value["$h"])
    return kind, float(value["$f"]) if type(value) is dict else value


def report(result):
    print(json.dumps(result))
