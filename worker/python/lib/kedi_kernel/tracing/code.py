"""Which code is the program's own, and which of it holds a breakpoint."""

from __future__ import annotations

from ..compiling import Source, code_within
from .files import Files, is_library_file, is_own_file, key_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

    from .gates import Gate
    from .statements import Instructions, Statement, Text

    #: A prelude's code and globals.
    Prelude = tuple[CodeType, dict[str, object]]

CO_OPTIMIZED = 1
#: From 3.14, the function that computes the annotations of another, a class or a module when they are asked for.
ANNOTATE = "__annotate__"


class Breakpoints:
    #: By a file's key and a line, and by a function's name.
    lines: dict[str, dict[int, Gate]] = {}  # noqa: RUF012
    functions: dict[str, Gate] = {}  # noqa: RUF012
    #: The ids of the code that holds one, of all that has been met.
    holders: set[int] = set()  # noqa: RUF012
    #: A function holds one, so other fragments than its own may get there.
    in_function = False
    #: A `.py` file holds one, in code that shows only when it starts.
    in_file = False
    #: Set by the first breakpoint or step in Python. Until then a request pays for nothing but this test.
    ever_traced = False


class OwnCode:
    """Code that has a frame in the stack: the top level of a fence or a module, or a function or class within it."""

    def __init__(self, code: CodeType, source: Source | None, is_top: bool, prelude: Prelude | None = None) -> None:
        self.code = code
        #: None in a `.py` file.
        self.source = source
        #: The top level of a fence or a prelude.
        self.is_top = is_top
        self.prelude = prelude
        self.is_library = not source and is_library_file(code.co_filename)
        #: The breakpoints on its own lines, and the one on its name.
        self.gates: dict[int, Gate] = {}
        self.entry_gate: Gate | None = None
        self._text: Text | None = None
        self._instructions: Instructions | None = None

    @property
    def text(self) -> Text:
        if not self._text:
            from .statements import Text

            key = self.source or self.code.co_filename
            self._text = _texts.setdefault(key, Text(self.code.co_filename, self.source))
        return self._text

    @property
    def instructions(self) -> Instructions:
        if not self._instructions:
            from .statements import Instructions

            self._instructions = Instructions(self.code)
        return self._instructions

    def starts(self, statement: Statement, offset: int) -> bool:
        return statement.first >= self.text.first_line and self.instructions.starts(statement, offset)

    def find_breakpoints(self) -> bool:
        """Gives whether it holds any."""
        code, functions = self.code, Breakpoints.functions
        is_function = not self.is_top and code.co_flags & CO_OPTIMIZED
        self.entry_gate = (functions.get(code.co_qualname) or functions.get(code.co_name)) if is_function else None
        wanted = Breakpoints.lines.get(_key_of(code.co_filename), {}) if Breakpoints.lines else {}
        lines = {line for _, _, line in code.co_lines() if line} if wanted else set()
        if not self.is_top and code.co_name != "<module>" and len(lines) > 1:
            lines.discard(code.co_firstlineno)  # The header runs in the code around it.
        last = max(lines, default=0)
        if any(line <= last and self.text.covers(line) for line in wanted):
            firsts = {self.text.statement_at(line).first for line in lines}
            self.gates = {line: wanted[line] for line in firsts if line in wanted and self.text.covers(line)}
        else:
            self.gates = {}
        return bool(self.gates or self.entry_gate)


#: By the id of the code, which the entry keeps alive. A `.py` file's code is here once `own` has been asked about it.
own_code: dict[int, OwnCode] = {}
#: The inline expressions of a Kedi docstring, which have the path of its `.py` file.
inline_code: dict[int, CodeType] = {}
_texts: dict[object, Text] = {}
_keys: dict[str, str] = {}


def own(code: CodeType) -> OwnCode | None:
    found = own_code.get(id(code))
    if found or not is_own_file(code.co_filename) or id(code) in inline_code:
        return found
    return _add(OwnCode(code, None, False)) if code.co_name == "<module>" or _has_frame(code) else None


def register(code: CodeType, source: Source, prelude_globals: dict[str, object] | None = None) -> None:
    """For a fence or a prelude."""
    prelude = None if prelude_globals is None else (code, prelude_globals)
    for part in code_within(code):
        if part is code or _has_frame(part):
            _add(OwnCode(part, source, part is code, prelude))


def register_inline(code: CodeType) -> None:
    if not code.co_filename.endswith(".kedi"):
        inline_code.update((id(part), part) for part in code_within(code))


def set_breakpoints(lines: dict[str, dict[int, Gate]], functions: dict[str, Gate]) -> None:
    Breakpoints.lines = {_key_of(path): gates for path, gates in lines.items() if gates}
    Breakpoints.functions = functions
    Files.with_breakpoints = frozenset(path for path in Breakpoints.lines if not path.endswith(".kedi"))
    Breakpoints.in_file = bool(Files.with_breakpoints)
    # In place, since other threads add to it meanwhile.
    for key, each in list(own_code.items()):
        (Breakpoints.holders.add if each.find_breakpoints() else Breakpoints.holders.discard)(key)
    Breakpoints.in_function = any(not own_code[key].is_top for key in list(Breakpoints.holders))
    Breakpoints.ever_traced |= bool(Breakpoints.holders or functions) or Breakpoints.in_file


def _has_frame(code: CodeType) -> bool:
    """Lambdas, comprehensions and annotations are part of their statement, whether or not Python gives them a frame."""
    return not code.co_name.startswith("<") and code.co_name != ANNOTATE


def _add(new: OwnCode) -> OwnCode:
    # Listed first, so that breakpoints which another thread sets meanwhile are found by one of the two.
    each = own_code.setdefault(id(new.code), new)
    if each.find_breakpoints():
        Breakpoints.holders.add(id(each.code))
        Breakpoints.in_function |= not each.is_top
        Breakpoints.ever_traced = True
    return each


def _key_of(path: str) -> str:
    if path not in _keys:
        _keys[path] = key_of(path)
    return _keys[path]
