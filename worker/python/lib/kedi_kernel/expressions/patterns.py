"""The rules for `re`."""

from __future__ import annotations

import re
import warnings
from functools import lru_cache

from . import reads
from .backtracking import pay_for_search
from .budget import spend, spend_chars
from .calls import RULES, callee, on_data, rule
from .checks import ANY, HASH, require, require_all
from .iteration import own
from .refusals import name_of, would

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Function = Callable[..., Any]

#: The parameters of the module's functions, between the pattern and the flags.
_PARAMETERS = {
    **dict.fromkeys(("search", "match", "fullmatch", "findall", "finditer"), ("string",)),
    **dict.fromkeys(("sub", "subn"), ("repl", "string", "count")),
    "split": ("string", "maxsplit"),
}

rule("re", "escape")(on_data)


@rule("re", "compile")
def _compile(_: Function, /, pattern: Any, flags: Any = 0) -> Any:
    if type(flags) is not int:
        flags = int.__index__(require(flags, ANY))
    if type(require(pattern, ANY)) is re.Pattern:
        return re.compile(pattern, flags)
    if flags & re.DEBUG.value:
        raise would("print the pattern")
    if not isinstance(pattern, (str, bytes)):
        raise TypeError("first argument must be string or compiled pattern")
    if (pattern, flags) not in compiled:
        spend(256 * len(pattern))
        compiled.add((pattern, flags))
    return _quietly_compiled(pattern[:], flags)


#: The patterns that this evaluation has paid for.
compiled: set[tuple[object, int]] = set()


@lru_cache(64)
def _quietly_compiled(pattern: Any, flags: int) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return re.compile(pattern, flags)


@rule("re", " ".join(_PARAMETERS))
def _of_module(function: Function, /, pattern: Any, *positional: Any, flags: Any = 0, **named: Any) -> Any:
    name = function.__name__
    if len(positional) == len(_PARAMETERS[name]) + 1:
        flags, positional = positional[-1], positional[:-1]
    return RULES[f"Pattern.{name}"](vars(re.Pattern)[name], _compile(function, pattern, flags), *positional, **named)


def _pay(method: Function, pattern: Any, string: Any, others: tuple[Any, ...]) -> None:
    require(string, ANY)
    if others:
        require_all(others, ANY)
    if not isinstance(string, str if isinstance(pattern.pattern, str) else (bytes, bytearray)):
        raise TypeError(f"cannot use a {name_of(pattern.pattern)} pattern on a {name_of(string)}")
    reads.use_text(pattern.pattern if type(pattern.pattern) is str else "")
    # Bounds move the place where `match` starts, and make an end where the text has none.
    is_anchored = method.__name__ in ("match", "fullmatch") and not others
    pay_for_search(pattern, string, is_anchored, must_reach_end=method.__name__ == "fullmatch")


@rule("Pattern", "search match fullmatch findall finditer split")
def _search(method: Function, pattern: Any, /, string: Any, *positional: Any, **named: Any) -> Any:
    _pay(method, pattern, string, (*positional, *named.values()))
    if method.__name__ in ("findall", "finditer", "split"):
        spend(len(string) * (1 + pattern.groups) >> 2)
    found = method(pattern, string, *positional, **named)
    return own(found) if method.__name__ == "finditer" else found


@rule("Pattern", "sub subn")
def _substitute(method: Function, pattern: Any, /, repl: Any, string: Any, count: Any = 0) -> Any:
    _pay(method, pattern, string, (count,))
    if callable(repl):
        replace = callee(repl)
        return method(pattern, lambda match: spend(8) or require(replace(match), ANY), string, count)  # type: ignore[func-returns-value]
    matches = sum(1 for _ in pattern.finditer(string))
    spend(matches)
    _pay_for_template(repl, matches, len(string))
    return method(pattern, repl, string, count)


def _pay_for_template(template: Any, uses: int, group_chars: int) -> None:
    if isinstance(require(template, ANY), (str, bytes)):
        groups = template.count("\\") if isinstance(template, str) else template.count(b"\\")
        spend_chars(uses * len(template) + groups * group_chars)


@rule("Match", "group groups groupdict start end span")
def _of_match(method: Function, match: Any, /, *positional: Any, **named: Any) -> Any:
    spend_chars(len(require(match, HASH).string) * len(positional))
    require_all((*positional, *named.values()), ANY)
    return method(match, *positional, **named)


@rule("Match", "expand")
def _expand(method: Function, match: Any, /, template: Any) -> Any:
    _pay_for_template(template, 1, len(require(match, HASH).string))
    return method(match, template)
