"""Runs a program's history processor. Messages are dicts with a `role` and a `content`."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterator
from types import GenericAlias, SimpleNamespace
from typing import Any

from .answers import to_json
from .tools import finished


class HistoryOrigin(SimpleNamespace):
    """Where a message, or a tool call or result in it, came from."""


class HistoryProcessorState(SimpleNamespace):
    """What a condition is given."""


class HistoryProcessorContext(SimpleNamespace):
    def __class_getitem__(cls, message_type: object) -> GenericAlias:
        return GenericAlias(cls, message_type)

    def keep_recent_groups(self, count: int) -> list[object]:
        """The last `count` finished turns, and the protected ones."""
        if type(count) is not int or count < 0:
            raise ValueError("keep_recent_groups takes a whole number, 0 or more")
        recent = [group for group in reversed(self.groups) if not group.protected][:count]
        starts = {group.entry_start for group in recent}
        kept = [group for group in self.groups if group.protected or group.entry_start in starts]
        return [message for group in kept for message in self.messages[group.entry_start : group.entry_end]]


def _origins(message: dict[str, Any]) -> Iterator[HistoryOrigin]:
    parts = [{}] if isinstance(message["content"], str) else message["content"]
    of_tools = [part for part in parts if "toolCallId" in part]
    unknown = {"run_id": None, "source_location": None}
    if len(of_tools) < len(parts):
        yield HistoryOrigin(kind=message["role"], tool_name=None, tool_call_id=None, **unknown)
    for part in of_tools:
        yield HistoryOrigin(kind=part["type"], tool_name=part["toolName"], tool_call_id=part["toolCallId"], **unknown)


def process_history(
    processor: Callable[[Any], Any], condition: Callable[[Any], Any] | None, turns_json: str, facts: dict[str, object]
) -> str | None:
    """Gives the messages to send as JSON, or None if the condition leaves them alone. The last turn is the current."""
    encoded = turns_json.encode()
    facts = {**facts, "estimated_tokens": len(encoded), "history_version": hashlib.sha256(encoded).hexdigest()}
    wanted = finished(condition(HistoryProcessorState(**facts))) if condition else True
    if type(wanted) is not bool:
        raise TypeError(f"a processor_condition must return a bool, but gave {type(wanted).__name__}")
    if not wanted:
        return None
    turns = json.loads(turns_json)
    messages: list[object] = []
    groups = []
    compacted = [turn for turn in turns if any("compaction" in each.get("providerOptions", ()) for each in turn)]
    for turn in turns:
        start, closed = len(messages), turn is not turns[-1]
        messages += turn
        holds = {"current_request": not closed, "checkpoint": bool(compacted) and turn is compacted[-1]}
        reasons = tuple(reason for reason in holds if holds[reason])
        groups.append(
            SimpleNamespace(
                entry_start=start,
                entry_end=len(messages),
                closed=closed,
                protected=bool(reasons),
                protected_reasons=reasons,
                origins=tuple(origin for message in turn for origin in _origins(message)),
            )
        )
    return to_json(list(finished(processor(HistoryProcessorContext(messages=messages, groups=groups, **facts)))))
