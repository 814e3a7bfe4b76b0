"""Tells the type of an image, audio or PDF file from the bytes that it starts with."""

from __future__ import annotations

#: The second bytes of a frame of MPEG layer III, and of AAC in ADTS. That of UTF-16's byte order mark is neither.
_MP3_FRAMES, _AAC_FRAMES = b"\xfb\xfa\xf3\xf2\xe3\xe2", b"\xf0\xf1\xf8\xf9"

#: By media type, each way to start. A container has its size after its name, and that is left out here.
SIGNATURES: dict[str, tuple[bytes, ...]] = {
    "image/png": (b"\x89PNG\r\n\x1a\n",),
    "image/jpeg": (b"\xff\xd8\xff",),
    "image/gif": (b"GIF87a", b"GIF89a"),
    "image/webp": (b"RIFFWEBP",),
    "audio/wav": (b"RIFFWAVE",),
    "audio/mpeg": (b"ID3\2", b"ID3\3", b"ID3\4", *(bytes([0xFF, each]) for each in _MP3_FRAMES)),
    "audio/aac": tuple(bytes([0xFF, each]) for each in _AAC_FRAMES),
    "audio/ogg": (b"OggS\0",),
    "audio/flac": (b"fLaC\0", b"fLaC\x80"),
    "audio/aiff": (b"FORMAIFF", b"FORMAIFC"),
    "application/pdf": (b"%PDF-",),
}


def media_type_of(data: bytes | bytearray) -> str | None:
    start = data[:4] + data[8:12] if data.startswith((b"RIFF", b"FORM")) else data
    return next((media_type for media_type, starts in SIGNATURES.items() if start.startswith(starts)), None)
