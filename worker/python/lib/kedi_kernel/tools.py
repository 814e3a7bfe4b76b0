"""Functions as tools: their signatures, the strict check of their arguments, and calls of them and of handlers."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from types import CoroutineType, MappingProxyType
from typing import Any

from kedi import agents

from .answers import arguments_schema, schema_of, to_json
from .contracts import Contract, problems_of, typed_dict, with_descriptions
from .wire import export, hold


class Signature:
    def __init__(self, function: Callable[..., object], parameter_types: list[Contract] | None) -> None:
        """A procedure's types come from the worker, and a Python function's from its annotations."""
        from inspect import signature
        from typing import Any, NotRequired

        self.declared = signature(function, eval_str=parameter_types is None)
        named = [
            each
            for each in self.declared.parameters.values()
            if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        ]
        self.defaults = {each.name: each.default for each in named if each.default is not each.empty}
        annotations = [Any if each.annotation is each.empty else each.annotation for each in named]
        if parameter_types is not None:
            annotations = [contract.annotation for contract in parameter_types]
        optional: Any = NotRequired
        arguments = typed_dict(
            "Arguments",
            {
                each.name: optional[with_descriptions(kind)] if each.name in self.defaults else with_descriptions(kind)
                for each, kind in zip(named, annotations, strict=True)
            },
        )
        arguments.__pydantic_config__ = {"extra": "forbid", "arbitrary_types_allowed": True}
        self.contract = Contract(arguments)

    def arguments(self, text: str) -> dict[str, object]:
        """Built anew each time, so that a retry never sees what an earlier attempt did to them."""
        return dict(self.contract.adapter.validate_json(text, strict=True))


def describe_tool(function: Callable[..., object], parameter_types: list[Contract] | None) -> list[object]:
    """Gives its signature, and as JSON its schema, docstring, return type and `@tool` options."""
    from inspect import formatannotation, getdoc

    signature = Signature(function, parameter_types)
    returns = signature.declared.return_annotation
    facts = {
        "parameters": json.loads(arguments_schema(signature.contract)),
        "docstring": getdoc(function) or "",
        "returns": ""
        if returns is signature.declared.empty
        else returns
        if type(returns) is str
        else formatannotation(returns),
        "options": getattr(function, "__kedi_tool__", {}),
    }
    return [hold(signature), json.dumps(facts)]


def result_schema(described: Signature | Contract) -> str | None:
    from pydantic import PydanticUserError

    if isinstance(described, Signature):
        if described.declared.return_annotation is described.declared.empty:
            return None
        described = Contract(described.declared.return_annotation)
    try:
        return schema_of(described)
    except PydanticUserError:
        return None


def check_arguments(signature: Signature, text: str) -> dict[str, object]:
    """Gives the `arguments` with the defaults filled in, or the `problems`."""
    from pydantic import ValidationError

    try:
        given = signature.arguments(text)
    except ValidationError as error:
        return {"problems": problems_of(error)}
    return {"arguments": [[name, export(value)] for name, value in {**signature.defaults, **given}.items()]}


def run_tool(function: Callable[..., object], signature: Signature, text: str) -> object:
    result = finished(function(**signature.arguments(text)))
    module = sys.modules.get("kedi.artifacts")
    return export(finished(result._collect()) if module and isinstance(result, module.ArtifactStream) else result)


def class_name_of(value: object) -> str:
    return f"{type(value).__module__}.{type(value).__qualname__}"


def base64_from(value: object, least: float) -> str | None:
    """Only for `bytes` of at least that length."""
    from base64 import b64encode

    return b64encode(value).decode() if isinstance(value, bytes) and len(value) >= least else None


def call_handler(
    handler: Callable[[Any], object], decision_class: str | None, fields_json: str, natives: dict[str, Any]
) -> str | None:
    """Calls an approval or hook handler, and gives its decision as JSON. `natives` are fields that are objects."""
    fields = json.loads(fields_json) | natives
    for name in fields.keys() & {"arguments", "metadata"}:
        fields[name] = MappingProxyType(dict(fields[name]))
    if "media" in fields:
        fields["media"] = tuple(agents.Frozen(**each) for each in fields["media"])
    if "tool_call" in fields:
        fields["tool_call"] = agents.Frozen(
            **fields["tool_call"],
            tool_call_id=fields["tool_call_id"],
            execution_state="returned",
            result_state="failed",
            output_available=True,
            output=fields.pop("output"),
        )
    is_approval = decision_class == "ApprovalDecision"
    decision = finished(handler((agents.ApprovalRequest if is_approval else agents.EVENTS[fields["event"]])(**fields)))
    # A procedure without a result type gives "" where a function gives None.
    if not is_approval and (decision is None or (type(decision) is str and not decision)):
        return None
    if decision_class is None or not isinstance(decision, getattr(agents, decision_class)):
        allowed = [name for name in (decision_class, None if is_approval else "None") if name]
        raise TypeError(f"this handler must return {' or '.join(allowed)}, but gave {type(decision).__name__}")
    return to_json({**vars(decision), "editedJson": to_json(vars(decision)["edited"])})


def handlers_in(value: object) -> list[object]:
    handlers = list(value) if isinstance(value, (list, tuple)) else [value]
    if not all(map(callable, handlers)):
        raise TypeError("a hook must be a function or a procedure, or a list of them")
    return [hold(handler) for handler in handlers]


def layer_of_capability(value: Any) -> int | None:
    module = sys.modules.get("kedi.capabilities")
    return value._layer.number if module and isinstance(value, module.Capability) else None


def finished(result: Any) -> Any:
    """The result of a function that may have been `async`."""
    if not isinstance(result, CoroutineType):
        return result
    from .coroutines import run_to_end

    return run_to_end(result)
