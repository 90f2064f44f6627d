"""Sends a file of request bodies with OpenAI's SDK, for the benchmark of `cutline live`."""

import json
import sys
from pathlib import Path

from openai import OpenAI

base_url, bodies = sys.argv[1:]
client = OpenAI(base_url=base_url, api_key="none")
for body in json.loads(Path(bodies).read_text()):
    chunks = client.chat.completions.create(**body)
    print("".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices))
