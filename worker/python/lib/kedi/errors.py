"""The errors that a Kedi procedure or capture raises in the Python that uses it."""


class KediExecutionError(Exception):
    """A Kedi statement failed."""

    original: BaseException | None = None
    #: These three are set as the error leaves a query or a program. The frames come outermost first.
    frames: tuple[object, ...] = ()
    python_traces: tuple[object, ...] = ()
    report: str | None = None

    def render(self, use_color: bool = False) -> str:
        """Kedi's traceback and the error, as plain text."""
        return str(self)

    def __str__(self) -> str:
        return self.report or super().__str__()


class KediParseError(Exception):
    """A text is not valid Kedi. Each of its `diagnostics` has a `line`, a `column`, a `message` and a `hint`."""

    diagnostics: tuple[object, ...] = ()
    #: Of the file that holds the text, if there is one.
    path = ""


class KediTypeExecutionError(KediExecutionError, TypeError):
    """A value does not fit its annotation or its place."""


class KediNameError(KediExecutionError, NameError):
    """No scope owns the name that `:=` assigns."""


class KediKeyExecutionError(KediExecutionError, KeyError):
    """A substitution names nothing."""


class KediValueExecutionError(KediExecutionError, ValueError):
    """A value is of the right type, but not allowed."""


class LoopIterationLimitError(KediExecutionError):
    """A conditional loop reached its limit."""


class KediPromiseLeak(KediExecutionError):
    """A raw promise was used as if it were its value."""


class ModelError(KediExecutionError):
    """A model call got no answer that it could accept."""


class HookDeniedError(KediExecutionError):
    """A hook refused a prompt."""


class HookExecutionError(KediExecutionError):
    """A hook handler failed."""


class HistoryProcessingError(KediExecutionError):
    """A history processor gave nothing that can be sent."""


class HistoryProcessingValidationError(HistoryProcessingError):
    """A history processor made an edit that is not allowed."""


class RunBudgetExceeded(KediExecutionError):
    """An operation had no room in a budget."""

    dimension: str
    limit: int
    consumed: int
    scope_depth: int


class ToolOutputTooLargeError(KediExecutionError):
    """A tool's result is too large for a model, and may not be stored as an artifact."""


class ArtifactPolicyError(KediExecutionError):
    """A setting of artifacts is unknown, or has a value that is not allowed."""


class ArtifactQuotaExceededError(KediExecutionError):
    """A session has no room for another artifact."""


class ArtifactAccessError(KediExecutionError):
    """The file store could not be written or read."""


class ArtifactStreamError(KediExecutionError):
    """A stream was used twice, or gave a chunk of another kind."""


def __getattr__(name: str) -> object:
    from .lacking import missing

    return missing(__name__, name)
