"""Capabilities that Python defines, for `> use:`."""

from __future__ import annotations

from kedi_kernel import wire

from .agents import Frozen
from .lacking import lacks
from .layers import Layer, directives_of, sequence_of, tools_by_name
from .specs import ApprovalPolicy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import NoReturn

    from .specs import McpServerSpec


class Capability(Frozen):
    """Tools, with the instructions, policy and hooks that belong to them."""

    __hash__ = object.__hash__  # type: ignore[assignment]

    def __init__(
        self,
        *,
        name: str,
        identity: str | None = None,
        description: str | None = None,
        instructions: str | None = None,
        tools: Sequence[Callable[..., object]] = (),
        mcp_servers: Sequence[McpServerSpec] = (),
        capabilities: Sequence[Capability] = (),
        subagents: Mapping[str, object] | None = None,
        approval: ApprovalPolicy | None = None,
        hooks: Mapping[str, object] | None = None,
        requires: Sequence[str] = (),
        defer: bool = False,
    ) -> None:
        if not (isinstance(name, str) and name.isidentifier()):
            raise ValueError("a capability's name must be an identifier")
        if not isinstance(approval, ApprovalPolicy | None):
            raise TypeError("a capability's approval= takes an ApprovalPolicy, such as ApprovalPolicy.allow()")
        if not isinstance(defer, bool):
            raise TypeError("defer= takes a bool")
        if subagents:
            raise lacks("subagents= in a Capability")
        if hooks and "user_prompt_submit" in hooks:
            raise ValueError("a user_prompt_submit hook belongs to the agent, and cannot stand in a capability")
        children = tuple(sequence_of("capabilities", capabilities))
        if not all(isinstance(child, Capability) for child in children):
            raise TypeError("capabilities= takes Capability objects")
        named, identity = tools_by_name(tools), identity or f"python:{name}"
        options = {"mcp_servers": mcp_servers, "approval": approval, "hooks": hooks, "requires": requires}
        facts = {
            "identity": str(identity),
            "name": name,
            "description": str(description or ""),
            "isDeferred": defer,
            "tools": [[each, wire.hold(tool)] for each, tool in named.items()],
            "children": [child._layer.number for child in children],
        }
        super().__init__(
            name=name,
            identity=identity,
            description=description,
            instructions=instructions,
            tools=tuple(named.values()),
            capabilities=children,
            defer=defer,
            **options,
            _layer=Layer(directives_of({"system": instructions, **options}), capability=facts),
        )

    def as_profile(self) -> NoReturn:
        raise lacks("Capability.as_profile")

    def __repr__(self) -> str:
        return f"Capability(name={self.name!r})"
