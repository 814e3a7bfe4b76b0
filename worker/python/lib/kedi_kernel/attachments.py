"""What a reference attaches for a value that is not a string: its media, and the JSON around them.

Also the way back, from the name in an answer to its media.
"""

from __future__ import annotations

import sys
from weakref import WeakValueDictionary

from .answers import to_json
from .signatures import SIGNATURES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: What has been attached and still lives, so that an answer which names it gets that very value.
_attached: WeakValueDictionary[str, Any] = WeakValueDictionary()


def attachments_of(value: object, name: str) -> dict[str, object]:
    """`json` is absent where the value is media alone. In it, `<kind id>` stands for each of `media`."""
    if "kedi.media" not in sys.modules:
        return {"json": to_json(value), "media": []}
    from dataclasses import fields, is_dataclass

    from kedi.media import Media

    found: list[dict[str, object]] = []

    def replaced(item: Any, path: str) -> object:
        if isinstance(item, Media):
            found.append(_facts(item, item.name or path))
            return f"<{item.kind} {item.name or path}>"
        if isinstance(item, getattr(sys.modules.get("pydantic"), "BaseModel", ())):
            model: Any = item
            return replaced(model.model_dump(), path)
        if is_dataclass(item):
            item = {field.name: getattr(item, field.name) for field in fields(item)}
        if isinstance(item, dict):
            return {key: replaced(each, f"{path}_{_word(key)}") for key, each in item.items()}
        if isinstance(item, (list, tuple)):
            return [replaced(each, f"{path}_{at}") for at, each in enumerate(item, 1)]
        return item

    around = replaced(value, name)
    items = value if isinstance(value, (list, tuple)) else [value]
    if found and all(isinstance(item, Media) for item in items):
        return {"media": found}
    return {"json": to_json(around if found else value), "media": found}


def named_media(kind: Any, written: str, context: object) -> object:
    """`context` holds, under `media`, the attachments that the answer may name."""
    from base64 import b64decode

    offered = context.get("media", []) if isinstance(context, dict) else []
    fitting = [each for each in offered if kind.kind in (each["kind"], "media")]
    found = next((each for each in fitting if written in (each["id"], f"<{each['kind']} {each['id']}>")), None)
    if found is None:
        names = ", ".join(each["id"] for each in fitting)
        raise ValueError(f"write the id of an attachment: {names}" if names else f"no {kind.kind} is attached")
    if (alive := _attached.get(found.get("key", ""))) is not None:
        return alive
    content, native = found["content"], found.get("native")
    if native and native["size"] is None:
        return kind.from_url(content, found["type"])
    media = kind.from_bytes(b64decode(content) if native else content.encode(), found["type"])
    if "transcript" in found:
        media.transcript = found["transcript"]
    return media


def _word(key: object) -> str:
    return "".join(each if each.isalnum() else "_" for each in str(key))


def _facts(media: Any, name: str) -> dict[str, object]:
    from base64 import b64encode
    from hashlib import sha256

    key = f"{id(media)} {hash((media.data, media.url, media.media_type))}"
    _attached[key] = media
    facts = {"id": name, "kind": media.kind, "type": media.media_type, "key": key}
    if media.data is None:
        return facts | {"content": media.url, "native": {"size": None, "sha256": None}}
    if media.media_type not in SIGNATURES:
        return facts | {"content": media.data.decode()}
    native = {"size": len(media.data), "sha256": sha256(media.data).hexdigest()}
    return facts | {"content": b64encode(media.data).decode(), "native": native}
