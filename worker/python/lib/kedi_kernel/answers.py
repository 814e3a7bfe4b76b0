"""The schema that a model is given for some types, and the lenient validation of its answer."""

from __future__ import annotations

import json
import sys
from functools import cache
from typing import Any

from .contracts import Contract, problems_of, typed_dict, with_descriptions
from .wire import export, hold


def answer_type(fields: list[tuple[str, Contract]]) -> list[object]:
    """An object with these required properties: its contract, and its JSON schema."""
    contract = Contract(typed_dict("Answer", {name: with_descriptions(each.annotation) for name, each in fields}))
    return [hold(contract), schema_of(contract)]


def schema_of(contract: Contract) -> str:
    described = Contract(with_descriptions(contract.annotation))
    return json.dumps(described.adapter.json_schema(schema_generator=_untitled()))


def arguments_schema(contract: Contract) -> str:
    schema, media = schema_of(contract), sys.modules.get("kedi.media")
    if media and f'"title": "{media.SCHEMA_TITLE}' in schema:
        media.refuse("media as a tool's argument")
    return schema


def judge_answer(contract: Contract, text: str, names: list[str] | None, media_json: str = "[]") -> dict[str, object]:
    """Gives the `values` of the named properties, or of the whole answer without names, or else the `problems`.

    `media_json` lists the attachments that the answer may name.
    """
    from pydantic import ValidationError

    context = {"media": json.loads(media_json)} if media_json != "[]" else None
    try:
        answer = contract.adapter.validate_json(text, strict=False, context=context, **_ignoring_extras())
    except ValidationError as error:
        return {"problems": problems_of(error)}
    return {"values": [export(answer)] if names is None else [export(answer[name]) for name in names]}


def to_json(value: object) -> str:
    """Any data as JSON. Only what the standard library cannot write needs Pydantic."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False, default=_plain)


def _plain(value: object) -> object:
    from pydantic_core import to_jsonable_python

    try:
        return to_jsonable_python(value, fallback=_unknown)
    except UnicodeDecodeError:
        raise TypeError("bytes that are not UTF-8 have no JSON form; decode them, or encode them as Base64") from None


def _unknown(value: object) -> object:
    media = sys.modules.get("kedi.media")
    if media and isinstance(value, media.Media):
        media.refuse("media as a tool's result")
    raise TypeError(f"a value of type {type(value).__name__} has no JSON form")


@cache
def _ignoring_extras() -> dict[str, Any]:
    """Records forbid extra fields, but an answer may have some. Pydantic can be told so from 2.12 on."""
    from pydantic import TypeAdapter

    return {"extra": "ignore"} if "extra" in (TypeAdapter.validate_json.__kwdefaults__ or {}) else {}


@cache
def _untitled() -> Any:
    from pydantic.json_schema import GenerateJsonSchema

    class Untitled(GenerateJsonSchema):
        """A title that repeats a property's name only costs tokens."""

        def field_title_should_be_set(self, schema: object) -> bool:
            return False

    return Untitled
