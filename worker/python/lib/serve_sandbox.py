"""Serves one session of Monty to `worker/python/sandbox.ts`, which describes the messages. It ends with its input."""

from __future__ import annotations

import json
import os
import signal
import sys
from contextlib import suppress
from importlib.util import find_spec
from queue import SimpleQueue
from threading import Thread
from typing import Any

Message = dict[str, Any]


def send(message: Message) -> None:
    print(json.dumps(message), flush=True)


try:
    import pydantic_monty as monty
    from pydantic_monty import OSPolicy  # noqa: F401 - Versions before 1 lack it.

    from kedi_sandbox import Output, open_session
except ImportError:
    send({"missing": {"python": sys.executable, "hasPip": find_spec("pip") is not None}})
    sys.exit()

# Monty raises these at its limits, and may then have stopped in the middle of an operation.
LIMIT_ERRORS = ("TimeoutError: feed time limit", "MemoryError: memory limit", "RuntimeError: suspension limit")
inbox: SimpleQueue[Message] = SimpleQueue()


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


class Snippet:
    def __init__(self, request: Message, print_bytes: int) -> None:
        self.request = request
        self.printed = Output(print_bytes)
        # By Monty's number: the calls that the code has made since it last waited.
        self.calls: dict[int, Message] = {}

    def run(self, session: monty.MontySession) -> Message:
        try:
            ending = self.drive(session)
        except monty.MontyCrashedError as error:
            ending = {"error": "TimeoutError: the code ran too long" if error.timed_out else str(error), "isLost": True}
        except monty.MontyTypingError as error:
            ending = {"error": error.display()}
        except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
            text = error.display("type-msg")
            ending = {"error": text, "isLost": text.startswith(LIMIT_ERRORS)}
            if frames := error.traceback():
                ending["line"] = frames[-1].line
        return {**ending, "output": str(self.printed)}

    def drive(self, session: monty.MontySession) -> Message:
        names = self.request["functions"]
        step = session.feed_start(
            self.request["code"],
            # As variables, since a built-in would win over a function of its name that was only looked up.
            inputs={name: stand_in(name) for name in names}
            | {name: json.loads(text) for name, text in self.request["inputs"].items()},
            print_callback=self.printed,
        )
        while not isinstance(step, monty.MontyComplete):
            if isinstance(step, monty.FutureSnapshot):
                if not self.calls:
                    return {"error": "RuntimeError: the code awaits a call of an earlier snippet", "isLost": True}
                step = step.resume(self.settle())
            elif isinstance(step, monty.FunctionSnapshot) and not step.is_os_function and step.function_name in names:
                step = step.resume(self.note_call(step))
            else:
                step = step.resume_auto()
        if self.calls:
            name = next(iter(self.calls.values()))["name"]
            return {"error": f"RuntimeError: {name}() was never awaited, so it did not run"}
        try:
            return {"result": to_json(step.output)}
        except (TypeError, ValueError, RecursionError) as error:
            return {"error": f"TypeError: the last expression must be JSON data: {error}"}

    def note_call(self, call: monty.FunctionSnapshot) -> Any:
        name = call.function_name
        if call.args and not self.request["areSync"]:
            return {"exception": TypeError(f"{name}() takes keyword arguments only")}
        try:
            self.calls[call.call_id] = {
                "name": name,
                "arguments": to_json(call.kwargs),
                "positional": to_json(call.args),
            }
        except (TypeError, ValueError, RecursionError) as error:
            return {"exception": TypeError(f"the arguments of {name}() must be JSON data: {error}")}
        return self.settle()[call.call_id] if self.request["areSync"] else {"future": ...}

    def settle(self) -> dict[int, Any]:
        calls, self.calls = self.calls, {}
        send({"calls": list(calls.values()), "output": str(self.printed)})
        return {
            number: {"return_value": json.loads(each["json"])}
            if "json" in each
            else {"exception": RuntimeError(each["error"])}
            for number, each in zip(calls, inbox.get()["settled"], strict=True)
        }


def stand_in(name: str) -> object:
    """Monty knows a function that the code passes around by its `__name__`."""

    def function() -> None: ...

    function.__name__ = name
    return function


def read_input(monty_pid: int | None) -> None:
    for line in sys.stdin.buffer:
        inbox.put(json.loads(line))
    with suppress(OSError):
        if monty_pid:
            os.kill(monty_pid, signal.SIGTERM)
    os._exit(0)


def main() -> None:
    # What an interrupt means is for the program to say.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    options = json.loads(sys.stdin.buffer.readline())
    with open_session(options["seconds"], options.get("stubs"), options.get("limits")) as session:
        Thread(target=read_input, args=[session.worker_pid], daemon=True).start()
        send({})
        while True:
            send(Snippet(inbox.get(), options["printBytes"]).run(session))


main()
