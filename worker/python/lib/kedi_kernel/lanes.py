"""Gives each of the worker's lanes one thread, on which requests and callbacks nest like ordinary calls.

The main lane has the main thread and a channel to itself, so its round trip wakes no other thread. The rest share the
side channel, whose reader also answers the inspector: a snapshot never waits for a lane.
"""

from __future__ import annotations

import os
import sys
import threading
from _contextvars import Context, copy_context
from _queue import SimpleQueue
from _thread import _count
from itertools import count

from . import failures, releasing
from .tracing.code import Breakpoints
from .wire import hold, require_stack_room

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    from .wire import Channel, Message

INSPECTOR, MAIN = 0, 1
SIGKILL = 9
#: The operations that run a fragment.
RUNS = ("run", "runAndRead")
THREAD_STACK_BYTES = 16 << 20
#: How the names of our own threads begin.
OUR_THREADS = "kedi-"
#: Our own frames between a fragment and one that it calls through a procedure, with room for the program's.
FRAMES_PER_CALLBACK = 15

operations: dict[str, Callable[..., object]] = {}
#: By lane number, which is negative for a thread of the program's own.
thread_idents: dict[int, int] = {}


class Tracing:
    #: Called on a lane's thread before the program's code starts or goes on, once anything has been traced.
    settle: Callable[..., None]
    stop: Callable[[], None]


class UnsentSources:
    """The files that `sources` has read and the worker has not, in base64 by path."""

    def __init__(self) -> None:
        self.files: dict[str, str] = {}
        self.callback = self.chars = 0

    def send(self, lane: Lane) -> None:
        """They stay listed meanwhile, so that no other thread's call comes before them."""
        if lane.number == INSPECTOR or _state.forked:
            return
        files, self.chars = self.files.copy(), 0
        lane.exchange(self.callback, list(files.items()))
        for path in files:
            self.files.pop(path, None)


unsent_sources = UnsentSources()


class Lane:
    def __init__(self, number: int, channel: Channel, receive: Callable[[], Message | None]) -> None:
        self.number = number
        self.channel = channel
        self.receive = receive
        #: The globals of the innermost fragment that is running.
        self.variables: dict[str, Any] | None = None
        self.callbacks = 0
        #: The batch of handles that it is releasing, for which other lanes may be waiting.
        self.batch = 0
        #: Its context variables, as the worker last heard of them.
        self.context = Context()
        #: Whether `sys.stdout` was another stream than ours, as the worker last heard.
        self.is_redirected = False
        #: For a thread of the program's own, the lane that it works for.
        self.starter = MAIN
        #: What a signal handler raised between two requests. The next request raises it.
        self.interruption: BaseException | None = None

    def serve(self) -> Message:
        """Answers requests, until a message comes that is not one."""
        while True:
            try:
                message = self.receive()
            except BaseException as error:
                self.interruption = error
                continue
            if message is None:
                end_tree()
            if message[1] == "releasing":
                message = self.release(*message[2:])
            if message[1] not in operations:
                return message
            self.answer(message)

    def release(self, handles: list[int], batch: int, message: Message) -> Message:
        """Gives the message that the handles came with. Without handles, `batch` is only one to wait for."""
        try:
            self.batch = batch if handles else 0
            if self.number > 0:
                releasing.wait_for(batch - 1 if handles else batch)
            if Breakpoints.ever_traced:
                Tracing.settle()
            if releasing.release(handles):
                self.call_worker(releasing.NEXT_BATCH, [])
        except BaseException as error:
            self.interruption = error
        self.finish_batch()
        return message

    def finish_batch(self) -> None:
        if self.batch:
            releasing.finish(self.batch)
            self.batch = 0

    def answer(self, request: Message) -> None:
        try:
            if self.interruption and request[1] in RUNS:
                interruption, self.interruption = self.interruption, None
                raise interruption
            if Breakpoints.ever_traced and self.number != INSPECTOR and request[1] not in RUNS:  # Those settle later.
                Tracing.settle()
            try:
                result = operations[request[1]](*request[2:])
            finally:
                if unsent_sources.files:
                    unsent_sources.send(self)
            request.clear()  # A thread that waits must hold none of the program's objects.
            self.send("return", result)
        except BaseException as error:
            if _state.forked:
                failures.end_forked_child(error)
            request.clear()
            self.send("raise", failures.describe_failure(error))

    def send(self, *message: object) -> None:
        if self.number != INSPECTOR:
            flush_output()
        if _state.forked:
            os._exit(0)
        try:
            if self.number != INSPECTOR and self._has_new_context():
                self.channel.send([self.number, "context", hold(self.context)])
            if self.number != INSPECTOR and self.is_redirected != (sys.stdout is not sys.__stdout__):
                self.is_redirected = not self.is_redirected
                self.channel.send([self.number, "redirected", self.is_redirected])
            self.channel.send([self.number, *message])
        except ConnectionError:
            end_tree()

    def _has_new_context(self) -> bool:
        """The lanes that this one starts inherit its context variables."""
        known, self.context = self.context, copy_context()
        try:
            return known != self.context
        except Exception:  # A value's own comparison.
            return True

    def call_worker(self, callback: int, arguments: list[object]) -> Any:
        if unsent_sources.files:
            unsent_sources.send(self)
        return self.exchange(callback, arguments)

    def exchange(self, callback: int, arguments: list[object]) -> Any:
        if self.callbacks >= _state.deepest_callbacks:
            _state.deepest_callbacks += 1
            sys.setrecursionlimit(sys.getrecursionlimit() + FRAMES_PER_CALLBACK)
        require_stack_room()
        self.finish_batch()  # A finalizer that stops, or calls a procedure, must block no other lane.
        self.callbacks += 1
        try:
            self.send("call", callback, arguments, self.starter)
            _, outcome, content = self.serve()
        finally:
            self.callbacks -= 1
        if Breakpoints.ever_traced:
            Tracing.settle()
        if outcome == "raise":
            raise failures.exception_for(content)
        return content


class ProgramThread:
    """A thread of the program's own, which the worker knows as a lane for as long as this object lives."""

    def __init__(self, name: str) -> None:
        self.number, self.process = next(_program_thread_numbers), os.getpid()
        thread_idents[self.number] = threading.get_ident()
        self._tell(name)

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        # A forked child drops the other threads before it learns that it is one.
        if not is_finalizing() and self.process == os.getpid():
            del thread_idents[self.number]
            self._tell(None)

    def _tell(self, name: str | None) -> None:
        try:
            _state.side.send([INSPECTOR, "note", "thread", self.number, name])
        except ConnectionError:
            end_tree()


class _State:
    main: Lane
    side: Channel
    #: True in any process but the kernel's own: a spawned child that imports `kedi` has no worker either.
    forked = True
    deepest_callbacks = 0
    #: Those that we have started, which never end.
    threads = 0


class _Thread(threading.local):
    lane: Lane | None = None
    #: On a thread of the program's own, what `starter_here` gave where it was set to work.
    starter: tuple[Lane, dict[str, Any] | None] | None = None
    is_submitting = False
    program_thread: ProgramThread | None = None


_state = _State()
this_thread = _Thread()
_inboxes: dict[int, SimpleQueue[Message]] = {}
_program_thread_numbers = count(-1, -1)


def serve(main: Channel, side: Channel) -> None:
    """Returns when the worker says that the program is over."""
    _state.side, _state.forked = side, False
    thread_idents[MAIN] = threading.get_ident()
    _state.main = this_thread.lane = Lane(MAIN, main, main.receive)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: setattr(_state, "forked", True))
    _start_thread("kedi-side-channel", _route)
    _state.main.serve()
    del thread_idents[MAIN]
    Tracing.stop()


def call_worker(callback: int, arguments: list[object]) -> Any:
    """Calls one of the worker's callbacks. A thread of the program's own serves requests for the time of the call."""
    if _state.forked:
        raise RuntimeError(
            "a child process cannot call Kedi procedures or queries, or wait for captures; use threads instead"
        )
    if this_thread.lane:
        return this_thread.lane.call_worker(callback, arguments)
    starter, _ = starter_here()
    lane = this_thread.lane = _open_lane(number_here())
    lane.starter = starter.number
    try:
        return lane.call_worker(callback, arguments)
    finally:
        this_thread.lane = None
        del _inboxes[lane.number]


def number_here() -> int:
    """Of this thread's lane. A thread of the program's own that has none gets one."""
    if lane := this_thread.lane:
        return lane.number
    if not this_thread.program_thread:
        this_thread.program_thread = ProgramThread(threading.current_thread().name)
    return this_thread.program_thread.number


def known_number() -> int:
    """The same, but the inspector's, which never steps, for a thread that has none."""
    known = this_thread.lane or this_thread.program_thread
    return known.number if known else INSPECTOR


def has_program_threads() -> bool:
    return _count() != _state.threads


def is_forked() -> bool:
    return _state.forked


def starter_here() -> tuple[Lane, dict[str, Any] | None]:
    """The lane that this thread works for, and the globals of the fragment that set it to work."""
    if lane := this_thread.lane:
        return lane, lane.variables
    return this_thread.starter or (_state.main, None)


def calling_variables() -> dict[str, Any]:
    """The globals of the fragment on whose behalf this thread runs. One that no fragment started follows its lane."""
    lane, variables = starter_here()
    return variables or lane.variables or {}


def flush_output() -> None:
    """Our streams hold nothing back, but one that the program put in their place may."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except Exception:  # The program closed or replaced the stream.
        return


def end_tree() -> NoReturn:
    """The worker is gone, perhaps killed: nobody is left to end us and our children."""
    if sys.platform != "win32":
        os.killpg(0, SIGKILL)
    os._exit(1)


def _open_lane(number: int) -> Lane:
    inbox = _inboxes[number] = SimpleQueue()
    return Lane(number, _state.side, inbox.get)


def _route() -> None:
    inspector = Lane(INSPECTOR, _state.side, _state.side.receive)
    while message := _state.side.receive():
        number = message[0]
        if number == INSPECTOR:
            inspector.answer(message)
            continue
        if number not in _inboxes:
            _start_thread(f"kedi-lane-{number}", _serve_lane, _open_lane(number))
        _inboxes[number].put(message)
        del message
    end_tree()


def _serve_lane(lane: Lane) -> None:
    from . import threads  # noqa: F401 - With one lane, every thread works for that one.

    this_thread.lane = lane
    thread_idents[lane.number] = threading.get_ident()
    while True:
        _, _, inherited = lane.context.copy().run(lane.serve)
        lane.context = inherited or Context()


def _start_thread(name: str, target: Callable[..., None], *arguments: object) -> None:
    _state.threads += 1
    usual = threading.stack_size(THREAD_STACK_BYTES)
    threading.Thread(name=name, target=target, args=arguments, daemon=True).start()
    threading.stack_size(usual)
