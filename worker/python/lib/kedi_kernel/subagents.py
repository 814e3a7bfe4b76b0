"""Task handles and results, as records that the inspector can show, and the strict check of a result."""

from __future__ import annotations

import json
from functools import cache
from typing import Any

from .contracts import Contract, problems_of
from .records import record_base
from .wire import export, hold, hold_with_copy


def make_record(name: str, fields: list[tuple[str, object]]) -> object:
    values = dict(fields)
    return hold_with_copy(_record_type(name, tuple(values)).model_construct(**values))


def task_id_of(value: Any) -> object:
    """None for anything but a task's handle."""
    return value.run_id if type(value) is _record_type("Task", ("run_id", "subagent", "status")) else None


def set_task_status(handle: object, status: str) -> None:
    vars(handle)["status"] = status


def record_contract(kind: type) -> object:
    return hold(Contract(kind))


def judge_result(contract: Contract, envelope: str) -> dict[str, object]:
    """The envelope is read here because only Python's JSON keeps 4.0 apart from 4, and a large int whole."""
    from pydantic import ValidationError

    try:
        result = contract.adapter.validate_json(json.dumps(json.loads(envelope)["final_result"]), strict=True)
    except ValidationError as error:
        return {"problems": problems_of(error)}
    return {"values": [export(result)]}


@cache
def _record_type(name: str, fields: tuple[str, ...]) -> Any:
    from typing import Any

    from pydantic import create_model

    definitions: dict[str, Any] = dict.fromkeys(fields, (Any, ...))
    return create_model(name, __base__=record_base(), __module__="kedi", **definitions)
