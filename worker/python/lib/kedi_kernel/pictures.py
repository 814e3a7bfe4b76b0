"""Values that an editor can show as a picture: the bytes of an image file, and an `Image` that holds them."""

from __future__ import annotations

from .signatures import media_type_of
from .storage import attributes, loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def image_type(data: bytes | bytearray) -> str | None:
    found = media_type_of(data)
    return found if found and found.startswith("image/") else None


def image_bytes(value: Any) -> bytes | bytearray | None:
    data = attributes(value).get("data") if type(value) is loaded("kedi.media", "Image") else value
    return data if (type(data) is bytes or type(data) is bytearray) and image_type(data) else None


def read_picture(data: bytes | bytearray, max_bytes: int) -> dict[str, str] | None:
    """None for one that is too large, or that another lane has changed into something else."""
    from binascii import b2a_base64

    mime_type = image_type(data)
    if mime_type is None or len(data) > max_bytes:
        return None
    return {"mimeType": mime_type, "data": b2a_base64(data, newline=False).decode()}
