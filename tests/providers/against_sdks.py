"""Holds cutline against the providers' own Python SDKs. `.ci/run` runs this.

    against_sdks.py CUTLINE [STREAMS]

Every kind of body that cutline writes must fit the SDKs' types, with no field that they lack. STREAMS is a folder of
real exchanges, as httpmock records them. Each stream is served on loopback to both cutline and the SDK, which must read
the same words, calls and usage from it. The request that cutline sends next, with the reply in it, must fit too.
"""

import collections.abc
import http.server
import json
import os
import subprocess
import sys
import tempfile
import threading
import types
import typing
from pathlib import Path

import anthropic
import openai
import typing_extensions
import yaml
from anthropic.types.message_create_params import MessageCreateParamsBase
from google import genai
from openai.types.chat.completion_create_params import CompletionCreateParamsBase
from openai.types.responses.response_create_params import ResponseCreateParamsBase

SAMPLE = "sample-agents/vet-clinic"
MODELS = [
    "claude-sonnet-5-5",
    "claude-haiku-5-5",
    "claude-opus-5-5",
    "claude-haiku-4-5",
    "gpt-6-sol",
    "gpt-6.2-sol",
    "gpt-4.1",
    "vllm",
    "gemini-3.8-flash",
    "gemini-2.5-flash",
]
CALL = [
    {"agent": "Hello."},
    {"caller": "It is about Pico."},
    {"recall": ["Their usual vet is Dr. Osei"]},
    {"agent": "One moment."},
    {"tool": "findOwner", "args": {"phone": "555"}, "result": {"name": "Maria"}, "same_reply": True},
    {"tool": "noSuchTool", "same_reply": True},
]


def fits(value, kind):
    """Whether JSON fits a type. Pydantic would let unknown fields pass, and check an Iterable only when it is read."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if isinstance(kind, typing_extensions.TypeAliasType):
        return fits(value, kind.__value__)
    if origin in (typing_extensions.Required, typing.Annotated):
        return fits(value, arguments[0])
    if origin in (typing.Union, types.UnionType):
        return any(fits(value, one) for one in arguments)
    if origin in (typing.Literal, typing_extensions.Literal):
        return value in arguments
    if origin is dict:
        return isinstance(value, dict)
    if origin is not None and issubclass(origin, collections.abc.Iterable):
        return isinstance(value, list) and all(fits(item, arguments[0]) for item in value)
    if typing_extensions.is_typeddict(kind):
        return isinstance(value, dict) and not misfits(value, kind)
    return isinstance(kind, type) and isinstance(value, kind)


def misfits(fields, kind):
    """The names of the fields that are unknown, wrong or missing."""
    hints = typing_extensions.get_type_hints(kind, include_extras=True)
    required = [name for name, hint in hints.items() if typing.get_origin(hint) is typing_extensions.Required]
    wrong = [name for name, value in fields.items() if name not in hints or not fits(value, hints[name])]
    return wrong + [name for name in required if name not in fields]


def check_body(body):
    body = {name: value for name, value in body.items() if name != "stream"}
    if "contents" in body:
        # Google's types are Pydantic models that forbid unknown fields. A signature is bytes, so it is base64 in JSON.
        config = {name: body.get(name) for name in ["tools", "systemInstruction"]} | body["generationConfig"]
        genai.types.GenerateContentConfig.model_validate(config)
        for content in body["contents"]:
            genai.types.Content.model_validate(content)
        assert body.keys() <= {"model", "contents", "tools", "systemInstruction", "generationConfig"}, body.keys()
        return
    kind = CompletionCreateParamsBase
    if "input" in body:
        kind = ResponseCreateParamsBase
    elif "system" in body:
        kind = MessageCreateParamsBase
    wrong = misfits(body, kind)
    assert not wrong, f"{wrong} do not fit {kind.__name__}: {json.dumps({name: body.get(name) for name in wrong})}"


def cutline(*args, **options):
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
    ran = subprocess.run([sys.argv[1], *args], env=environment, capture_output=True, text=True, check=False, **options)
    assert ran.stdout, ran.stderr
    return json.loads(ran.stdout)


def check_written_bodies():
    count = 0
    with tempfile.NamedTemporaryFile("w", suffix=".json") as call:
        json.dump({"steps": CALL}, call)
        call.flush()
        for model in MODELS:
            for flags in [["--layout", "one-prompt"], ["--layout", "pinecall"], ["--effort", "high"]]:
                check_body(cutline("run", SAMPLE, call.name, "--model", model, "--request", str(len(CALL)), *flags))
                count += 1
    print(f"{count} bodies fit the SDKs' types")


class Replayer(http.server.BaseHTTPRequestHandler):
    """Gives the server's stream to the first request, and refuses the rest."""

    def do_POST(self):
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        is_first = len(self.server.bodies) == 1
        self.send_response(200 if is_first else 400)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.wfile.write(self.server.stream if is_first else b"")

    def log_message(self, *_):
        pass


def read_by_anthropic(url):
    client = anthropic.Anthropic(base_url=url, api_key="none")
    with client.messages.stream(model="any", max_tokens=1, messages=[]) as stream:
        message = stream.get_final_message()
    words = "".join(block.text for block in message.content if block.type == "text")
    calls = [(block.name, block.input) for block in message.content if block.type == "tool_use"]
    usage = message.usage
    total = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens
    return words, calls, (total, usage.cache_read_input_tokens, usage.output_tokens)


def read_by_openai(url):
    with openai.OpenAI(base_url=url, api_key="none").chat.completions.stream(model="any", messages=[]) as stream:
        completion = stream.until_done().current_completion_snapshot
    message, usage = completion.choices[0].message, completion.usage
    calls = [(call.function.name, json.loads(call.function.arguments)) for call in message.tool_calls or []]
    counts = (usage.prompt_tokens, usage.prompt_tokens_details.cached_tokens, usage.completion_tokens)
    return message.content or "", calls, counts


def read_by_responses(url):
    with openai.OpenAI(base_url=url, api_key="none").responses.stream(model="any", input="") as stream:
        response = stream.get_final_response()
    calls = [(item.name, json.loads(item.arguments)) for item in response.output if item.type == "function_call"]
    usage = response.usage
    counts = (usage.input_tokens, usage.input_tokens_details.cached_tokens, usage.output_tokens)
    return response.output_text, calls, counts


def read_by_gemini(url):
    client = genai.Client(api_key="none", http_options={"base_url": url})
    chunks = list(client.models.generate_content_stream(model="any", contents="Hello"))
    parts = [part for chunk in chunks for part in chunk.parts or []]
    words = "".join(part.text for part in parts if part.text and not part.thought)
    calls = [(part.function_call.name, part.function_call.args) for part in parts if part.function_call]
    usage = chunks[-1].usage_metadata
    output = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
    return words, calls, (usage.prompt_token_count, usage.cached_content_token_count, output)


# By the end of a request's path: a model for cutline to ask, and the SDK's reader.
READERS = {
    "/messages": ("claude-sonnet-4-6", read_by_anthropic),
    "/chat/completions": ("gpt-4.1", read_by_openai),
    "/responses": ("gpt-6.2-sol", read_by_responses),
    ":streamGenerateContent": ("gemini-3.8-flash", read_by_gemini),
}


def read_by_cutline(url, model):
    steps = cutline("live", SAMPLE, "--model", model, "--base-url", url, "--json", input="Hello")["steps"]
    items = [item for step in steps for item in step["history"]]
    words = "".join(item["text"] for item in items if item["role"] == "agent")
    calls = [(item["name"], item["args"]) for item in items if item["role"] == "tool_call"]
    recorded = steps[1]["request"]["recorded"]
    return words, calls, (recorded["total"], recorded["read"], recorded["output"])


def check_streams(folder):
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Replayer)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    count = 0
    for file in sorted(folder.glob("*.yaml")):
        for exchange in yaml.safe_load_all(file.read_text()):
            path = exchange["when"]["path"]
            model, read_by_sdk = next(reader for end, reader in READERS.items() if path.endswith(end))
            # The recordings' signatures were replaced by words, and Google's SDK wants base64.
            server.stream = exchange["then"]["body"].replace("signature_REDACTED_", "signatureRedacted00").encode()
            server.bodies = []
            theirs = read_by_sdk(url)
            server.bodies = []
            ours = read_by_cutline(url, model)
            assert ours == theirs, f"{file.name}:\n{ours}\n{theirs}"
            for body in server.bodies:
                # Other servers' reasoning goes back in fields that OpenAI's types do not have.
                for message in body.get("messages", []):
                    message.pop("reasoning_content", None)
                check_body(body)
            count += 1
    assert count, f"there is no stream in {folder}"
    print(f"{count} real streams read the same as in the SDKs")


if __name__ == "__main__":
    check_written_bodies()
    for streams in sys.argv[2:]:
        check_streams(Path(streams))
