"""The policy of artifacts as a value, and a tool's result that comes in chunks."""

from __future__ import annotations

import builtins
from collections.abc import AsyncIterable, Iterable, Mapping
from typing import Any, Generic, Self, TypeVar

from .errors import (
    ArtifactAccessError,
    ArtifactPolicyError,
    ArtifactQuotaExceededError,
    ArtifactStreamError,
    ToolOutputTooLargeError,
)
from .lacking import missing

__all__ = [
    "ArtifactAccessError",
    "ArtifactPolicy",
    "ArtifactPolicyError",
    "ArtifactQuotaExceededError",
    "ArtifactStream",
    "ArtifactStreamError",
    "ToolOutputTooLargeError",
]

Result = TypeVar("Result")
Chunks = Iterable[Any] | AsyncIterable[Any]

#: No more fits one message to the worker, so a stream without an end stops here.
MOST_STREAMED_BYTES = 64 * 1024 * 1024


class ArtifactPolicy:
    """The fields of an `> artifacts:` block. A name may end in its unit, as `threshold_bytes` and `ttl_seconds` do."""

    def __init__(self, **fields: object) -> None:
        self.fields = {name.removesuffix("_bytes").removesuffix("_seconds"): value for name, value in fields.items()}

    @classmethod
    def patch(cls, fields: Mapping[str, object]) -> Self:
        return cls(**fields)


class ArtifactStream(Generic[Result]):
    """Stands for the `str`, `bytes` or `list` that its chunks make up. It can be used once."""

    def __init__(self, chunks: Chunks, kind: type) -> None:
        self._chunks: Chunks | None = chunks
        self._kind = kind
        self._parts: list[Any] = []
        self._size = 0

    @staticmethod
    def text(chunks: Chunks) -> ArtifactStream[str]:
        return ArtifactStream(chunks, str)

    @staticmethod
    def bytes(chunks: Chunks) -> ArtifactStream[builtins.bytes]:
        return ArtifactStream(chunks, builtins.bytes)

    @staticmethod
    def json_items(items: Chunks) -> ArtifactStream[list[Any]]:
        return ArtifactStream(items, list)

    def _collect(self) -> object:
        """Gives a coroutine for an asynchronous source. The source is closed however it ends."""
        chunks, self._chunks = self._chunks, None
        if chunks is None:
            raise ArtifactStreamError("this stream has been used already")
        if isinstance(chunks, AsyncIterable):
            return self._collect_async(chunks)
        try:
            for chunk in chunks:
                self._add(chunk)
        finally:
            if hasattr(chunks, "close"):
                chunks.close()
        return self._whole()

    async def _collect_async(self, chunks: AsyncIterable[Any]) -> object:
        try:
            async for chunk in chunks:
                self._add(chunk)
        finally:
            if hasattr(chunks, "aclose"):
                await chunks.aclose()
        return self._whole()

    def _add(self, chunk: Any) -> None:
        from kedi_kernel.answers import to_json

        if self._kind is not list and not isinstance(chunk, self._kind):
            raise ArtifactStreamError(f"a stream of {self._kind.__name__} gave a {type(chunk).__name__}")
        self._size += len(to_json(chunk) if self._kind is list else chunk)
        if self._size > MOST_STREAMED_BYTES:
            raise ArtifactQuotaExceededError(f"a stream may give up to {MOST_STREAMED_BYTES:,} bytes")
        self._parts.append(chunk)

    def _whole(self) -> object:
        parts, self._parts = self._parts, []
        return parts if self._kind is list else self._kind().join(parts)


def __getattr__(name: str) -> object:
    return missing(__name__, name)
