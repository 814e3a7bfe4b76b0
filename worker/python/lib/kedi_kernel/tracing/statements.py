"""Turns Python's line events into one for each statement, however many lines it has."""

from __future__ import annotations

from opcode import opmap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

    from ..compiling import Source

RESUME, EXTENDED_ARG = opmap["RESUME"], opmap["EXTENDED_ARG"]
NEXT_ITEM = (opmap["FOR_ITER"], opmap["GET_ANEXT"])


class Statement:
    """A logical line."""

    def __init__(self, first: int, last: int, opens_loop: bool = False, opens_block: bool = False) -> None:
        self.first = first
        self.last = last
        self.opens_loop = opens_loop
        #: A loop with its body after the colon, which goes round without leaving the statement.
        self.is_whole_loop = opens_loop and not opens_block


class Text:
    """A fence, a prelude, or without a `source` the `.py` file at `path`. It is read when a line is first asked for."""

    def __init__(self, path: str, source: Source | None = None) -> None:
        self.path = path
        self.source = source
        self.first_line = source.line if source else 1
        self._statements: dict[int, Statement] | None = None

    def covers(self, line: int) -> bool:
        return not self.source or 0 <= line - self.first_line <= self.source.text.count("\n")

    def statement_at(self, line: int) -> Statement:
        if self._statements is None:
            self._statements = self._read_statements()
        return self._statements.get(line) or Statement(line, line)

    def _read_statements(self) -> dict[int, Statement]:
        import io
        import tokenize

        statements: dict[int, Statement] = {}
        offset = self.first_line - 1
        words: list[tokenize.TokenInfo] = []
        try:
            with io.StringIO(self.source.text) if self.source else tokenize.open(self.path) as file:
                for token in tokenize.generate_tokens(file.readline):
                    if token.type == tokenize.NEWLINE and words:
                        keyword = words[words[0].string == "async" and len(words) > 1].string
                        first, last = words[0].start[0] + offset, token.start[0] + offset
                        statement = Statement(first, last, keyword in ("for", "while"), words[-1].string == ":")
                        statements.update(dict.fromkeys(range(first, last + 1), statement))
                        words.clear()
                    elif token.string.strip() and token.type != tokenize.COMMENT:
                        words.append(token)
        except (OSError, SyntaxError, ValueError, tokenize.TokenError):
            pass  # The file has changed since Python compiled it. Each of its other lines counts as a statement.
        return statements


class Instructions:
    """The line of each instruction of some code, which tells where a statement starts with no state per frame."""

    def __init__(self, code: CodeType) -> None:
        self.opcodes = code.co_code[::2]
        self.lines = [position[0] or 0 for position in code.co_positions()]
        #: What comes before runs once, as the frame is made.
        self.first = self.opcodes.index(RESUME) + 1

    def starts(self, statement: Statement, offset: int) -> bool:
        """Whether a line event at this offset begins the statement, or another pass of its loop."""
        at = offset // 2
        while self.opcodes[at - 1] == EXTENDED_ARG:
            at -= 1
        if at == self.first or not self._is_in(statement, at - 1):
            return True
        if not statement.opens_loop:
            return False
        while self.opcodes[at] == EXTENDED_ARG:
            at += 1
        if self.opcodes[at] not in NEXT_ITEM:
            return False
        # The loops of comprehensions in a header come before the header's own.
        at += 1
        while not statement.is_whole_loop and self._is_in(statement, at):
            if self.opcodes[at] in NEXT_ITEM:
                return False
            at += 1
        return True

    def _is_in(self, statement: Statement, at: int) -> bool:
        return at < len(self.lines) and statement.first <= self.lines[at] <= statement.last
