"""What Kedi programs import from Python."""

from __future__ import annotations

from . import lacking
from .errors import (
    HookDeniedError,
    HookExecutionError,
    KediExecutionError,
    KediPromiseLeak,
    LoopIterationLimitError,
    RunBudgetExceeded,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = [
    "Constraints",
    "HookDeniedError",
    "HookExecutionError",
    "KediExecutionError",
    "KediPromiseLeak",
    "LoopIterationLimitError",
    "RunBudgetExceeded",
    "decision_info",
    "force",
]

#: The module of each name that loads on first use, since every launch imports this package.
_LAZY = {
    name: module
    for module, names in {
        "_decorators": "bind query type",
        "agents": """ApprovalDecision ApprovalRequest HookEvent PostToolResultFailureEvent PostToolUseEvent
            PostToolUseFailureEvent PreToolUseDecision PreToolUseRequest UserPromptSubmitDecision
            UserPromptSubmitRequest SubagentExecutionContext current_subagent_execution tool""",
        "artifacts": "ArtifactPolicy ArtifactStream",
        "cache": "CacheInfo cache_info clear_cache",
        "capabilities": "Capability",
        "configuration": "ConversationState approval configure context on parallel reset_config session",
        "lang": "KediRuntime",
        "specs": "ApprovalPolicy McpServerSpec RunBudget SkillsSettings",
    }.items()
    for name in names.split()
}
__all__ += _LAZY
lacking.MissingModules.install()

_CHECKS = {"gt", "ge", "lt", "le", "multiple_of", "min_length", "max_length", "pattern"}
_CHECKS |= {"max_digits", "decimal_places", "allow_inf_nan", "strict"}


def __getattr__(name: str) -> Any:
    if name == "lang":
        return __import__("kedi.lang").lang
    if name not in _LAZY:
        return lacking.missing(__name__, name)
    value = globals()[name] = getattr(__import__(f"kedi.{_LAZY[name]}", fromlist=[name]), name)
    return value


def Constraints(**checks: object) -> Any:
    """Metadata for `Annotated` that holds checks only, such as `Constraints(ge=1)`."""
    from pydantic import Field

    if unknown := sorted(checks.keys() - _CHECKS):
        raise TypeError(f"Constraints() takes no {unknown[0]!r}; it takes {', '.join(sorted(_CHECKS))}")
    given: dict[str, Any] = {name: value for name, value in checks.items() if value is not None}
    return Field(**given)


def force(value: object) -> Any:
    """Waits for a raw promise and gives its value. Any other value is given back."""
    from kedi_kernel.promises import resolve

    return resolve(value)


def decision_info(name: str) -> None:
    """What a decision model reported for a variable. Ordinary models report nothing."""
    from kedi_kernel.lanes import calling_variables

    if name not in calling_variables():
        raise NameError(f"name {name!r} is not defined")
