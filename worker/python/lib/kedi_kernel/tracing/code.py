"""Which code is the program's own, where its statements start, and which of it holds a breakpoint."""

from __future__ import annotations

from ..compiling import Source, code_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType


class Fence:
    """The text of a fence or a prelude."""

    def __init__(self, source: Source, prelude: tuple[CodeType, dict[str, object]] | None) -> None:
        self.source = source
        #: A prelude's code and globals.
        self.prelude = prelude
        self._statements: dict[int, tuple[int, bool]] | None = None

    def statement_at(self, line: int) -> tuple[int, bool]:
        """The first line of the logical line that covers `line`, and whether it opens a loop."""
        if self._statements is None:
            self._statements = self._read_statements()
        return self._statements.get(line, (line, False))

    def _read_statements(self) -> dict[int, tuple[int, bool]]:
        import io
        import tokenize

        statements: dict[int, tuple[int, bool]] = {}
        offset, first = self.source.line - 1, None
        for token in tokenize.generate_tokens(io.StringIO(self.source.text).readline):
            if token.type == tokenize.NEWLINE and first:
                start = first.start[0] + offset
                lines = range(start, token.start[0] + offset + 1)
                statements.update(dict.fromkeys(lines, (start, first.string in ("for", "while"))))
                first = None
            elif not first and token.string.strip() and token.type != tokenize.COMMENT:
                first = token
        return statements


class OwnCode:
    """Code that has a frame in the stack: a fence's top level, or a function or class within it."""

    def __init__(self, code: CodeType, fence: Fence, is_top: bool) -> None:
        self.code = code
        self.fence = fence
        self.is_top = is_top

    def holds_breakpoint(self) -> bool:
        wanted = Breakpoints.lines.get(self.code.co_filename)
        if not wanted:
            return False
        lines = {line for _, _, line in self.code.co_lines() if line}
        if not self.is_top and len(lines) > 1:
            lines.discard(self.code.co_firstlineno)  # The header runs in the code around it.
        first = self.fence.source.line
        last = first + self.fence.source.text.count("\n")
        inside = {line for line in wanted if first <= line <= last}
        return bool(inside) and any(self.fence.statement_at(line)[0] in inside for line in lines)


class Breakpoints:
    lines: dict[str, frozenset[int]] = {}  # noqa: RUF012
    #: The ids of the code that holds one.
    holders: set[int] = set()  # noqa: RUF012
    #: A function holds one, so other fragments than its own may get there.
    in_function = False
    #: Set by the first breakpoint or step in Python. Until then a request pays for nothing but this test.
    ever_traced = False


#: By the id of the code, which the entry keeps alive.
own_code: dict[int, OwnCode] = {}


def register(code: CodeType, source: Source, prelude_globals: dict[str, object] | None = None) -> None:
    """Lambdas and comprehensions are part of their statement, whether or not this Python gives them a frame."""
    fence = Fence(source, None if prelude_globals is None else (code, prelude_globals))
    for part in code_within(code):
        if part is code or not part.co_name.startswith("<"):
            own = own_code[id(part)] = OwnCode(part, fence, part is code)
            if own.holds_breakpoint():
                Breakpoints.holders.add(id(part))
                Breakpoints.in_function |= not own.is_top
                Breakpoints.ever_traced = True


def set_breakpoints(lines: dict[str, frozenset[int]]) -> None:
    if lines == Breakpoints.lines:
        return
    Breakpoints.lines = lines
    holders = [own for own in list(own_code.values()) if own.holds_breakpoint()]
    Breakpoints.holders = {id(own.code) for own in holders}
    Breakpoints.in_function = any(not own.is_top for own in holders)
    Breakpoints.ever_traced |= bool(holders)
