"""Options as the directives that they stand for. `features/directives/layers.ts` checks and applies them."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from functools import cache

from kedi_kernel import wire

from . import _worker
from .lacking import lacks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, NoReturn

    #: A word, with what follows its colon or, as a dict, the fields of its block.
    Directive = tuple[str, Any]

#: A longer text is a document.
_LONGEST_KEY_CHARS = 16384


class Layer:
    """Directives that the worker has checked, and keeps for as long as this object lives."""

    def __init__(self, directives: list[Directive], **facts: object) -> None:
        self.directives, self.facts = directives, facts
        self.number = 0
        # A process that `multiprocessing` starts has no worker, and must still be able to import the program.
        if not _worker.is_reachable():
            return
        _note_installed_kedi()
        if directives or facts:
            self.number = _worker.ask("defineLayer", {"directives": list(map(_exported, directives)), **facts})
            self._kept = wire.Callback(self.number)

    def __reduce__(self) -> NoReturn:
        raise TypeError("Kedi's configuration cannot be copied or pickled")


def mask(*mappings: object) -> None:
    """Returns once the texts whose names mark them as secrets are masked."""
    named = [
        [name, value]
        for each in mappings
        if isinstance(each, Mapping)
        for name, value in each.items()
        if isinstance(name, str) and isinstance(value, str) and len(value) <= _LONGEST_KEY_CHARS
    ]
    if named and _worker.is_reachable():
        _worker.ask("mask", named)


def directives_of(options: Mapping[str, Any]) -> list[Directive]:
    return [each for name, value in options.items() if value is not None for each in _directives(name, value)]


def sequence_of(name: str, value: Any) -> list[Any]:
    if isinstance(value, (str, bytes, Mapping)) or not hasattr(value, "__iter__"):
        raise TypeError(f"{name}= takes a list, not a {type(value).__name__}")
    return list(value)


def mapping_of(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise TypeError(f"{name}= takes a dict whose keys are names")
    return dict(value)


def tools_by_name(tools: object) -> dict[str, Callable[..., object]]:
    named: dict[str, Callable[..., object]] = {}
    for tool in sequence_of("tools", tools):
        name = getattr(tool, "__kedi_tool__", {}).get("name") or getattr(tool, "__name__", None)
        if not callable(tool) or not name:
            raise TypeError(f"tools= takes functions that have names, not a {type(tool).__name__}")
        if named.setdefault(name, tool) != tool:
            raise ValueError(f"tools= has two tools named {name!r}")
    return named


def _directives(name: str, value: Any) -> Iterator[Directive]:
    if name in ("model", "adapter", "agent", "effort"):
        if name != "effort" and not isinstance(value, str):
            raise lacks(f"objects as {name}= (give a name in place of this {type(value).__name__})")
        yield name, value
    elif name == "system":
        if not isinstance(value, str):
            raise TypeError("system= takes a str")
        yield "instructions", value
    elif name == "requires":
        yield name, [str(each) for each in sequence_of(name, value)]
    elif name in ("settings", "hooks"):
        yield name, mapping_of(name, value)
    elif name in ("approval", "mcp_servers", "skills", "artifacts", "run_budget"):
        yield from _directives_of_spec(name, value)


def _directives_of_spec(name: str, value: Any) -> Iterator[Directive]:
    from . import specs  # Its import of `dataclasses` is slow.

    if name == "approval":
        yield name, (value.handler or value.mode) if isinstance(value, specs.ApprovalPolicy) else value
    elif name == "mcp_servers":
        for server in sequence_of(name, value):
            yield "mcp", _fields_of(name, server, specs.McpServerSpec)
    elif name == "skills":
        settings = specs.SkillsSettings(enabled=value) if isinstance(value, bool) else value
        yield name, {"cwd": os.getcwd()} | _fields_of(name, settings, specs.SkillsSettings)
    elif name == "artifacts":
        from .artifacts import ArtifactPolicy

        fields = value.fields if isinstance(value, ArtifactPolicy) else value
        yield name, {"enabled": value} if isinstance(value, bool) else mapping_of(name, fields)
    else:
        yield "budget", _fields_of(name, value, specs.RunBudget)


def _fields_of(name: str, value: object, kind: type) -> dict[str, Any]:
    if not isinstance(value, kind):
        raise TypeError(f"{name}= takes {kind.__name__}, not {type(value).__name__}")
    fields = {field: given for field, given in vars(value).items() if given is not None}
    if "cwd" in fields:  # Python's paths start at the working directory, and a directive's at the program.
        fields["cwd"] = os.path.abspath(os.path.expanduser(fields["cwd"]))
    return fields


def _exported(directive: Directive) -> dict[str, object]:
    from kedi_kernel.answers import to_json

    word, content = directive

    def given(value: object) -> object:
        """Data goes as JSON text, and handlers stay here."""
        is_handler = word == "hooks" or (word == "approval" and not isinstance(value, str))
        return wire.hold(value) if is_handler else to_json(value)

    if isinstance(content, dict) and word != "approval":
        return {"word": word, "fields": [[name, given(value)] for name, value in content.items()]}
    return {"word": word, "value": given(content)}


@cache
def _note_installed_kedi() -> None:
    for folder in filter(os.path.isdir, sys.path):
        for entry in os.listdir(folder) if os.access(folder, os.R_OK) else ():
            name, _, version = entry.removesuffix(".dist-info").partition("-")
            if name.lower() == "kedi" and entry.endswith(".dist-info"):
                _worker.ask(
                    "note", f"Kedi {version} is installed in this Python, but the debugger uses its own kedi package."
                )
                return
