"""Values for the options of `configure`, `context`, `query` and `bind`. They are checked where they are used."""

from __future__ import annotations

from dataclasses import dataclass, replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from os import PathLike
    from typing import Self


@dataclass(frozen=True)
class ApprovalPolicy:
    mode: str
    handler: Callable[..., object] | None = None

    @classmethod
    def allow(cls) -> Self:
        return cls("allow")

    @classmethod
    def deny(cls) -> Self:
        return cls("deny")

    @classmethod
    def dynamic(cls, handler: Callable[..., object]) -> Self:
        if not callable(handler):
            raise TypeError("an approval handler must be a function")
        return cls("dynamic", handler)


@dataclass(frozen=True)
class McpServerSpec:
    transport: str
    command: str | None = None
    args: Sequence[str] = ()
    env: Mapping[str, str] | None = None
    url: str | None = None
    headers: Mapping[str, str] | None = None
    name: str | None = None
    cwd: str | PathLike[str] | None = None

    def __post_init__(self) -> None:
        from .layers import mask

        mask({"url": self.url}, self.env, self.headers)

    def normalized(self) -> Self:
        """Checked, and without the fields that its transport does not use."""
        from .layers import Layer, directives_of

        Layer(directives_of({"mcp_servers": [self]}))
        if self.transport == "stdio":
            return replace(self, url=None, headers=None)
        transport = self.transport.removeprefix("streamable-")
        return replace(self, transport=transport, command=None, args=(), env=None, cwd=None)


@dataclass(frozen=True, kw_only=True)
class SkillsSettings:
    enabled: bool = True
    cwd: str | PathLike[str] | None = None
    max_skills: int | None = None
    include_registry: bool = True
    include_all: bool = False
    exclude_paths: Sequence[str | PathLike[str]] = ()


@dataclass(frozen=True, kw_only=True)
class RunBudget:
    request_limit: int | None = None
    tool_attempt_limit: int | None = None

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if limit is not None:
                require_count(limit, name, 0)


def require_count(value: object, name: str, least: int) -> int:
    if type(value) is not int or value < least:
        raise ValueError(f"{name} must be a whole number, at least {least}")
    return value
