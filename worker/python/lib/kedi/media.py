"""Images, audio and documents, as values that a prompt can attach and an answer can hold."""

from __future__ import annotations

import os
import re
from pathlib import PurePath
from typing import Any, NoReturn, Self
from urllib.parse import urlsplit

from kedi_kernel.signatures import SIGNATURES, media_type_of

from .workspace import Workspace

__all__ = ["Audio", "Document", "Image", "Media", "Video"]

#: Kedi's manual fixes it.
MAX_BYTES = 20 * 1024 * 1024
#: Starts the title of a media type's JSON schema, by which the worker knows an answer that holds one.
SCHEMA_TITLE = "MediaName:"
SUFFIXES = {
    **{f".{name}": f"image/{name}" for name in ("png", "jpeg", "gif", "webp")},
    **{f".{name}": f"text/{name}" for name in ("markdown", "csv", "html")},
    **{f".{name}": f"application/{name}" for name in ("pdf", "json", "xml", "yaml", "toml")},
    **{f".{name}": f"audio/{name}" for name in ("wav", "ogg", "flac", "aiff", "aac")},
    **{".mp3": "audio/mpeg", ".aif": "audio/aiff", ".oga": "audio/ogg"},
    **{".jpg": "image/jpeg", ".md": "text/markdown", ".htm": "text/html", ".yml": "application/yaml"},
}


def refuse(feature: str) -> NoReturn:
    raise NotImplementedError(f"{feature} is not supported by this debugger")


class Media:
    """Holds bytes, or a URL that the provider fetches. Its `repr` is a label without either."""

    kind = "media"
    formats = "media"

    def __init__(self, data: bytes | None, url: str | None, media_type: str, name: str | None, origin: str) -> None:
        if name is not None and not re.fullmatch(r"[\w.-]+", name):
            raise ValueError("the name of a media value must be letters, digits, _, . and -")
        self.data, self.url, self.media_type, self.name = data, url, media_type, name
        size = "URL" if data is None else f"{len(data)} B" if len(data) < 1024 else f"{len(data) // 1024} KB"
        self.label = f"<{self.kind} {' · '.join(filter(None, (name or origin, media_type, size)))}>"

    def __repr__(self) -> str:
        return self.label

    @classmethod
    def load(cls, source: str) -> Media:
        """From a path, a URL or a `data:` URI."""
        if cls is Video:
            refuse("video input")
        if source.startswith("data:"):
            from urllib.request import urlopen

            with urlopen(source) as decoded:
                return cls.from_bytes(decoded.read(), decoded.headers.get_content_type())
        return cls.from_url(source) if re.match(r"\w\w+://", source) else cls.from_path(source)

    @classmethod
    def from_path(cls, path: str | os.PathLike[str], name: str | None = None, encoding: str = "utf-8-sig") -> Media:
        with _workspace_for(path).existing_file(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        named = PurePath(path)
        return cls._of(data, SUFFIXES.get(named.suffix.lower(), "text/plain"), name, named.name, encoding)

    @classmethod
    def from_bytes(cls, data: bytes, media_type: str, name: str | None = None) -> Media:
        return cls._of(bytes(data), media_type, name, "", "utf-8-sig")

    @classmethod
    def from_url(cls, url: str, media_type: str | None = None, name: str | None = None) -> Media:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https", "s3", "gs"):
            raise ValueError("a media URL must start with http, https, s3 or gs")
        named = PurePath(parts.path)
        media_type = media_type or SUFFIXES.get(named.suffix.lower(), "image/*" if cls is Image else "")
        if media_type not in (*SIGNATURES, "image/*"):
            refuse("downloading media from a URL that names no image, audio or PDF")
        return cls._class_for(media_type, named.name)(None, url, media_type, name, named.name)

    @classmethod
    def _of(cls, data: bytes, claimed: str, name: str | None, origin: str, encoding: str) -> Media:
        """The content decides the type of an image, audio or PDF, since providers refuse one that is mislabelled."""
        what = origin or "the data"
        if len(data) > MAX_BYTES:
            raise ValueError(f"{what} is over the limit of {MAX_BYTES >> 20} MB for a media value")
        if claimed.startswith("video/"):
            refuse("video input")
        found = media_type_of(data)
        if found == "audio/mpeg" and claimed in ("audio/aac", "audio/flac") and data.startswith(b"ID3"):
            found = claimed  # The same tag may stand before each of them.
        kind = cls._class_for(found or "text/plain", what)
        if not found:
            try:
                data = data.decode(encoding).encode()
                is_text = b"\0" not in data and claimed not in SIGNATURES
            except UnicodeDecodeError:
                is_text = False
            if not is_text or not re.fullmatch(r"(text|application)/[\w.+-]+", claimed):
                raise ValueError(f"{what} is neither a PDF nor UTF-8 text; convert it to one of them")
        return kind(data, None, found or claimed, name, origin)

    @classmethod
    def _class_for(cls, media_type: str, what: str) -> type[Media]:
        kinds: dict[str, type[Media]] = {"image": Image, "audio": Audio}
        kind = kinds.get(media_type.partition("/")[0], Document)
        if cls is Video:
            refuse("video input")
        if cls not in (Media, kind):
            raise ValueError(f"{what} is not {cls.formats}")
        return kind

    def save(self, path: str | os.PathLike[str]) -> str:
        if self.data is None:
            raise ValueError(f"{self.label} is held as a URL, and has no bytes to save")
        return _workspace_for(path).write_bytes(path, self.data)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @classmethod
    def __get_pydantic_core_schema__(cls, source: object, handler: object) -> Any:
        """A program gives the value itself, and a model's JSON gives its name."""
        from pydantic_core import core_schema

        from kedi_kernel.attachments import named_media

        named = core_schema.with_info_after_validator_function(
            lambda name, info: named_media(cls, name, info.context), core_schema.str_schema()
        )
        return core_schema.json_or_python_schema(
            named, core_schema.is_instance_schema(cls), serialization=core_schema.simple_ser_schema("any")
        )

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: object, handler: object) -> dict[str, str]:
        return {"type": "string", "title": SCHEMA_TITLE + cls.kind}


class Image(Media):
    kind = "image"
    formats = "a PNG, JPEG, GIF or WebP image"


class Document(Media):
    kind = "document"
    formats = "a document"


class Audio(Media):
    kind = "audio"
    formats = "WAV, MP3, OGG, FLAC, AIFF or AAC audio"
    #: What a model said in speech that it made, if it reported that.
    transcript: str | None = None


class Video(Media):
    kind = "video"


def _workspace_for(path: str | os.PathLike[str]) -> Workspace:
    workspace = Workspace()
    if workspace.is_secret(path):
        raise PermissionError(f"{path} is a secret file, which is never media")
    return workspace
