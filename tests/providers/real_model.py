"""Starts llama.cpp, and has cutline ask it. `tests/live` runs this: `real_model.py play|compare CUTLINE -- SERVER…`."""

import http.client
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SAMPLE = Path("sample-agents/vet-clinic")
TURNS = ["Hello, this is Maria.", "When are you open?"]
# The model is small enough to ramble, and every token costs time.
SETTINGS = '[models."llama.cpp"]\nreply_limit = 16\n'
LOAD_SECONDS = 120


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until_loaded(server, port, log):
    deadline = time.monotonic() + LOAD_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=5)
        try:
            connection.request("GET", "/health")
            if connection.getresponse().status == http.client.OK:
                return
        except OSError:
            pass
        time.sleep(0.2)
    sys.exit(f"llama.cpp did not start:\n{log.read_text()[-2000:]}")


def run(command, **options):
    # No real key is sent, even to this server.
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
    ran = subprocess.run(command, env=environment, text=True, check=False, **options)
    assert ran.returncode == 0, f"{command} exited with {ran.returncode}\n{ran.stderr}"
    return ran.stdout


def play(cutline, agent, asking):
    for api in ["openai", "responses", "anthropic"]:
        call = agent / f"{api}.json"
        live = [cutline, "live", agent, *asking, "--api", api, "--json", "-o", call]
        steps = json.loads(run(live, input="\n".join(TURNS), capture_output=True))["steps"]
        assert [step["kind"] for step in steps] == ["open", "caller", "agent", "caller", "agent"], steps
        replies = [step["history"][0]["text"] for step in steps if step["kind"] == "agent"]
        first, second = (step["request"]["recorded"] for step in steps if step["request"])
        assert all(reply.strip() for reply in replies), replies
        assert all(0 < one["first_token_ms"] <= one["total_ms"] and one["output"] > 0 for one in (first, second))
        # The second request starts as the first did, all but its view.
        assert first["total"] / 2 < second["read"] < first["total"] < second["total"], (first, second)

        replayed = json.loads(run([cutline, "run", agent, call, "--json"], capture_output=True))["steps"]
        assert [step["history"] for step in replayed] == [step["history"] for step in steps]
        assert "outdated-reply" not in json.dumps(replayed)
        print(f"{api}: read {second['read']} of {second['total']} tokens from the cache, and said {replies[1]!r}")


def compare(cutline, agent, asking):
    run([cutline, "compare", agent, "a-moved-visit", "--live", *asking])


def main(task, cutline, _dashes, *server_command):
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        agent = Path(shutil.copytree(SAMPLE, Path(folder, SAMPLE.name)))
        with (agent / "cutline.toml").open("a") as settings:
            settings.write(f"\n{SETTINGS}")
        log = Path(folder, "server.log")
        with log.open("w") as out:
            server = subprocess.Popen([*server_command, "--port", str(port)], stdout=out, stderr=out)
        try:
            wait_until_loaded(server, port, log)
            asking = ["--model", "llama.cpp", "--base-url", f"http://127.0.0.1:{port}/v1"]
            {"play": play, "compare": compare}[task](cutline, agent, asking)
        finally:
            server.kill()
            server.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
