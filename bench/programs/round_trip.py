"""The far end of a bare round trip: it sends back each line of JSON that it reads."""

import json
import os

with open(3, "rb") as requests:
    for line in requests:
        os.write(4, (json.dumps(json.loads(line)) + "\n").encode())
