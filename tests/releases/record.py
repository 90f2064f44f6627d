"""Records what a release prints: `python3 tests/releases/record.py BINARY tests/releases/RELEASE`."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path


def recorded(kind, stdout):
    if kind in ("json", "body", "schema"):
        return json.loads(stdout)
    if kind == "flags":
        return sorted(set(re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", stdout, re.MULTILINE)))
    return stdout if kind == "text" else None


def main(binary, release):
    commands = tomllib.loads((release / "commands.toml").read_text(encoding="utf-8"))
    (release / "recorded").mkdir(exist_ok=True)
    for kind, named in commands.items():
        for name, command in named.items():
            with tempfile.TemporaryDirectory() as folder:
                project = shutil.copytree(release / "project", Path(folder).resolve() / "project")
                ran = subprocess.run([binary, *command.split()], cwd=project, capture_output=True, text=True)
            output = recorded(kind, ran.stdout.replace(str(project), "{project}"))
            text = json.dumps({"exit": ran.returncode, "output": output}, ensure_ascii=False)
            (release / "recorded" / f"{name}.json").write_text(text + "\n", encoding="utf-8")


main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
