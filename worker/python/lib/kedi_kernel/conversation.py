"""Runs a program's history processor. Messages are dicts with a `role` and a `content`."""

from __future__ import annotations

import json
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from .answers import to_json
from .tools import finished


class HistoryProcessorContext(SimpleNamespace):
    def keep_recent_groups(self, count: int) -> list[object]:
        """The last `count` finished turns, and the protected ones."""
        if type(count) is not int or count < 0:
            raise ValueError("keep_recent_groups takes a whole number, 0 or more")
        recent = [group for group in reversed(self.groups) if not group.protected][:count]
        starts = {group.entry_start for group in recent}
        kept = [group for group in self.groups if group.protected or group.entry_start in starts]
        return [message for group in kept for message in self.messages[group.entry_start : group.entry_end]]


def process_history(
    processor: Callable[[Any], Any], condition: Callable[[Any], Any] | None, turns_json: str, facts: dict[str, object]
) -> str | None:
    """Gives the messages to send as JSON, or None if the condition leaves them alone. The last turn is the current."""
    facts = {**facts, "estimated_tokens": len(turns_json.encode())}
    wanted = finished(condition(SimpleNamespace(**facts))) if condition else True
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
        protected = not closed or (bool(compacted) and turn is compacted[-1])
        groups.append(SimpleNamespace(entry_start=start, entry_end=len(messages), closed=closed, protected=protected))
    return to_json(list(finished(processor(HistoryProcessorContext(messages=messages, groups=groups, **facts)))))
