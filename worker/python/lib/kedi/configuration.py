"""The options in effect: those of `configure`, then of each `context` around the call, then of its decorator."""

from __future__ import annotations

from contextvars import ContextVar

from .errors import KediExecutionError
from .lacking import lacks
from .layers import Layer, directives_of, mapping_of, mask, sequence_of, tools_by_name

__tracebackhide__ = True  # For pytest.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any, Self, TypeVar

    Handler = TypeVar("Handler", bound=Callable[..., object])

_SHARED = {"model", "adapter", "agent", "system", "effort", "settings", "tools", "env", "mcp_servers", "approval"}
_SHARED |= {"hooks", "skills", "artifacts", "conversation"}
_OF_CALLABLES = _SHARED | {"cache", "requires"}
_OF_CONTEXTS = _SHARED | {"parallel", "max_workers", "loop_iteration_limit"}
_OF_RUNTIMES = _OF_CONTEXTS | {"run_budget"}
DEFAULT_WORKERS = 8


class ConversationState:
    """The history that the calls under it share."""

    def __init__(self) -> None:
        self.closed = False
        self._layer: Layer | None = Layer([("history", True)], isConversation=True)

    def close(self) -> None:
        self.closed, self._layer = True, None

    def _open_layer(self) -> Layer:
        if not self._layer:
            raise RuntimeError("this conversation is closed: its session has ended")
        return self._layer


class Options:
    """What one `configure`, `context` or decorator was given."""

    def __init__(self, given: Mapping[str, Any], known: set[str], are_defaults: bool = False) -> None:
        mask(given.get("env"), {name: value for name, value in given.items() if name not in known})
        self.given = {name: value for name, value in given.items() if value is not None}
        if unknown := sorted(self.given.keys() - known):
            raise lacks(f"the option {unknown[0]}=")
        if {"adapter", "agent"} <= self.given.keys():
            raise ValueError("give adapter= for a framework or agent= for a harness, not both")
        for name in self.given.keys() & {"max_workers", "loop_iteration_limit"}:
            from .specs import require_count

            require_count(given[name], name, 1)
        if not isinstance(self.given.get("conversation"), ConversationState | None):
            raise TypeError("conversation= takes a ConversationState or None")
        if "conversation" in given:  # None leaves the one around it.
            self.given["conversation"] = given["conversation"]
        self.tools = tools_by_name(self.given.get("tools", ()))
        self.env = mapping_of("env", self.given.get("env", {}))
        facts = {"areDefaults": are_defaults, "forgetsModel": given.get("model", "") is None}
        self.layer = Layer(directives_of(self.given), **{name: True for name, holds in facts.items() if holds})

    @classmethod
    def of_callable(cls, decorator: str, given: Mapping[str, Any]) -> Self:
        if unknown := sorted(given.keys() - _OF_CALLABLES):
            raise TypeError(f"{decorator}() got an unexpected keyword argument {unknown[0]!r}")
        return cls(given, _OF_CALLABLES)

    @classmethod
    def of_runtime(cls, given: Mapping[str, Any]) -> Self:
        return cls(given, _OF_RUNTIMES)

    def in_effect(self) -> Settings:
        return Settings((*_chain(), self))

    def alone(self) -> Settings:
        return Settings((self,))


class Settings:
    """All the options of one call, merged. Later ones win."""

    def __init__(self, chain: tuple[Options, ...]) -> None:
        self._owner = chain[-1]
        self._given: dict[str, Any] = {}
        self._tools: dict[str, object] = {}
        self._env: dict[str, object] = {}
        for options in chain:
            self._given |= options.given
            self._tools |= options.tools
            self._env |= options.env
        self._layers = [options.layer for options in chain]
        if conversation := self._given.get("conversation"):
            self._layers.append(conversation._open_layer())
        #: For the worker, which knows them for as long as this object lives.
        self.layers = " ".join([str(layer.number) for layer in self._layers if layer.number])
        self.loop_limit: int | None = self._given.get("loop_iteration_limit")

    @property
    def workers(self) -> int | None:
        """How many model calls run at once: 0 for one after the other, and None to leave it to the environment."""
        is_parallel = self._given.get("parallel")
        if is_parallel is None:
            return self._given.get("max_workers")
        return int(self._given.get("max_workers", DEFAULT_WORKERS)) if is_parallel else 0

    def names(self, arguments: Mapping[str, object], types: Mapping[str, object]) -> dict[str, object]:
        if shared := self._tools.keys() & arguments.keys():
            raise KediExecutionError(f"the argument {min(shared)!r} has the name of a tool; rename one of them")
        return {**self._tools, **arguments, **types, **self._env}

    def cached(self, source: object, names: Mapping[str, object], run: Callable[[], Any]) -> Any:
        # In a conversation the answer depends on the history too, and must join it.
        if not self._given.get("cache") or self._given.get("conversation"):
            return run()
        from .cache import responses

        directives = [(layer.directives, layer.facts) for layer in self._layers]
        return responses.get(self._owner, (source, names, directives, self.loop_limit), run)


class _Defaults:
    """For the threads and tasks that began with no configuration of their own, such as those of a server."""

    chain: tuple[Options, ...] = ()


_active: ContextVar[tuple[Options, ...] | None] = ContextVar("kedi_configuration", default=None)
#: The open contexts, innermost last, each with what was active before it.
_entered: ContextVar[tuple[tuple[Options, ...] | None, ...]] = ContextVar("kedi_contexts", default=())


def _chain() -> tuple[Options, ...]:
    chain = _active.get()
    return _Defaults.chain if chain is None else chain


def _replace(chain: tuple[Options, ...]) -> None:
    _active.set(chain)
    if not _entered.get():
        _Defaults.chain = chain


class Context:
    """For `with` and `async with`. What it restores is kept by each task, so several may be inside it at once."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self._options = Options(given, _OF_CONTEXTS)

    def __enter__(self) -> Any:
        _entered.set((*_entered.get(), _active.get()))
        _active.set((*_chain(), self._options))

    def __exit__(self, *_: object) -> None:
        if entered := _entered.get():
            _entered.set(entered[:-1])
            _active.set(entered[-1])

    async def __aenter__(self) -> Any:
        return self.__enter__()

    async def __aexit__(self, *_: object) -> None:
        self.__exit__()


class Session(Context):
    def __init__(self, state: ConversationState) -> None:
        super().__init__({"conversation": state})
        self._state = state

    def __enter__(self) -> ConversationState:
        self._state._open_layer()
        super().__enter__()
        return self._state

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        self._state.close()


def configure(**options: Any) -> None:
    """Replaces the defaults, and does not merge with the earlier ones."""
    _replace((Options(options, _OF_CONTEXTS, are_defaults=True),))


def reset_config() -> None:
    _replace(())


def context(**options: Any) -> Context:
    """Adds these options for the time of a `with` block."""
    return Context(options)


def parallel(*, max_workers: int = DEFAULT_WORKERS) -> Context:
    return context(parallel=True, max_workers=max_workers)


def session(state: ConversationState | None = None) -> Session:
    """The calls within the `with` block share one conversation, which is closed at its end."""
    return Session(ConversationState() if state is None else state)


def approval(handler: Handler) -> Handler:
    """Makes the function the approval policy of the current configuration."""
    _replace((*_chain(), Options({"approval": handler}, _SHARED)))
    return handler


def on(events: str | Iterable[str]) -> Callable[[Handler], Handler]:
    """Adds the function to the current configuration as a hook for these events."""
    names = [events] if isinstance(events, str) else sequence_of("events", events)

    def register(handler: Handler) -> Handler:
        _replace((*_chain(), Options({"hooks": dict.fromkeys(names, handler)}, _SHARED)))
        return handler

    return register
