import json
import os
from urllib.request import Request, urlopen


def ask() -> int:
    body = {"model": "loopback", "messages": [{"role": "user", "content": "The capital of Peru is [capital]."}]}
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    with urlopen(Request(url, json.dumps(body).encode(), {"content-type": "application/json"})) as response:
        capital = json.loads(json.load(response)["choices"][0]["message"]["content"])["capital"]
    found = int(capital == "Lima")
    return found  # breakpoint


print(ask())
