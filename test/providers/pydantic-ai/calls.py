"""Makes the calls on standard input through Pydantic AI, and prints the error that ended each one."""

import asyncio
import base64
import json
import os
import sys


def stay_on_loopback(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect":
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1"):
        raise RuntimeError(f"a client went round the proxy to {host}")


# Before any client is loaded.
sys.addaudithook(stay_on_loopback)

from pydantic_ai import Agent, BinaryContent, NativeOutput, StructuredDict, Tool  # noqa: E402
from pydantic_ai.models import infer_model  # noqa: E402


async def make(model, call):
    output = StructuredDict(call["schema"]) if "schema" in call else str
    agent = Agent(
        model,
        instructions=call["system"],
        output_type=NativeOutput(output) if call.get("isNative") else output,
        tools=[Tool.from_schema(str, tool["name"], tool["description"], tool["parameters"]) for tool in call["tools"]],
        model_settings=call["settings"] | ({"thinking": call["effort"]} if "effort" in call else {}),
    )
    prompt = call["prompt"]
    if "image" in call:
        prompt = [prompt, BinaryContent(base64.b64decode(call["image"]), media_type="image/png")]
    await agent.run(prompt)


async def main():
    errors = {}
    for setup in json.load(sys.stdin):
        os.environ.clear()
        os.environ.update(setup["env"])
        model = None
        for call in setup["calls"]:
            try:
                model = model or infer_model(setup["model"])
                await make(model, call)
            except Exception as error:
                errors[call["prompt"]] = f"{type(error).__name__}: {error}"
    print(json.dumps(errors))


asyncio.run(main())
