"""JSON lines on the socket to cutline."""

import json
import os
import re
from typing import Any

Message = dict[str, Any]

LONE_SURROGATE = re.compile("[\ud800-\udfff]")
ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False, separators=(",", ":"))


def send(socket: int, message: Message, prefix: str = "") -> None:
    line = f"{prefix}{ENCODER.encode(message)}\n"
    try:
        data = line.encode()
    except UnicodeEncodeError:
        data = LONE_SURROGATE.sub("\ufffd", line).encode()
    unsent = memoryview(data)
    while unsent:
        unsent = unsent[os.write(socket, unsent) :]
