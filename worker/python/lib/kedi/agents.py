"""What tools, approval handlers and hooks are written with."""

from __future__ import annotations

from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, NoReturn, Self

RISKS = ("read_only", "mutating", "sensitive")


class Frozen(SimpleNamespace):
    """Named fields that cannot be changed."""

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is read-only")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is read-only")


class ApprovalRequest(Frozen):
    """A risky tool call, put to an approval handler."""


class HookEvent(Frozen):
    """What a hook handler is given."""


class UserPromptSubmitRequest(HookEvent):
    """A prompt that is about to be sent."""


class PreToolUseRequest(HookEvent):
    """A tool call, before its approval."""


class PostToolUseEvent(HookEvent):
    """A tool has given its result."""


class PostToolUseFailureEvent(HookEvent):
    """A tool has raised an error."""


class PostToolResultFailureEvent(HookEvent):
    """A tool's result could not be handed on."""


class SubagentExecutionContext(Frozen):
    """A subagent's run: its `run_id`, its `conversation_id`, and its `profile`, which has a `name`."""


def current_subagent_execution() -> SubagentExecutionContext | None:
    """The subagent for which this code runs, if any."""
    from ._worker import ask

    if not (found := ask("currentSubagent")):
        return None
    run_id, conversation_id, name = found
    return SubagentExecutionContext(run_id=run_id, conversation_id=conversation_id, profile=Frozen(name=name))


EVENTS = {
    "user_prompt_submit": UserPromptSubmitRequest,
    "pre_tool_use": PreToolUseRequest,
    "post_tool_use": PostToolUseEvent,
    "post_tool_use_failure": PostToolUseFailureEvent,
    "post_tool_result_failure": PostToolResultFailureEvent,
}


class Decision(Frozen):
    """`edited` is the whole new prompt, or all the new arguments."""

    @classmethod
    def deny(cls, reason: str | None = None) -> Self:
        return cls(action="deny", reason=reason, edited=None)


class _ToolDecision(Decision):
    @classmethod
    def edit(cls, arguments: Mapping[str, object], reason: str | None = None) -> Self:
        return cls(action="edit", reason=reason, edited=dict(arguments))


class ApprovalDecision(_ToolDecision):
    @classmethod
    def allow(cls, reason: str | None = None) -> Self:
        return cls(action="allow", reason=reason, edited=None)


class PreToolUseDecision(_ToolDecision):
    @classmethod
    def continue_(cls) -> Self:
        return cls(action="allow", reason=None, edited=None)


class UserPromptSubmitDecision(Decision):
    @classmethod
    def continue_(cls) -> Self:
        return cls(action="allow", reason=None, edited=None)

    @classmethod
    def edit(cls, content: str, reason: str | None = None) -> Self:
        if not isinstance(content, str):
            raise TypeError("an edited prompt must be a str")
        return cls(action="edit", reason=reason, edited=content)


def tool(
    function: Callable[..., object] | None = None,
    *,
    name: str | None = None,
    description: str | None = None,
    risk: str = "mutating",
    retries: int = 0,
    retry_on: Sequence[type[Exception]] | None = None,
) -> Any:
    """Says how a function is offered as a tool. The fields are those of a procedure's `> tool:` block."""
    if risk not in RISKS:
        raise ValueError(f"risk must be one of {', '.join(RISKS)}")
    if type(retries) is not int or retries < 0:
        raise ValueError("retries must be a whole number, at least 0")
    kinds = [Exception] if retry_on is None else list(retry_on)
    if not all(isinstance(kind, type) and issubclass(kind, Exception) for kind in kinds):
        raise TypeError("retry_on must be a list of Exception classes")
    options = {"name": name, "description": description, "risk": risk}
    retrying = {"retries": retries if kinds else 0, "retryOn": [kind.__name__ for kind in kinds]}

    def mark(target: Callable[..., object]) -> Callable[..., object]:
        vars(target)["__kedi_tool__"] = {
            field: value for field, value in options.items() if value is not None
        } | retrying
        return target

    return mark(function) if function else mark
