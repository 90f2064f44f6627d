# cutline passes this text to `python -c`. It keeps to ASCII and old syntax, so that an old Python can say that it is.
import sys

# `-c` puts the working folder first, where a user's json.py would stand in for the real one.
sys.path[:] = [entry for entry in sys.path if entry]

import os  # noqa: E402

sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != os.getcwd()]

import importlib.abc  # noqa: E402
import importlib.util  # noqa: E402
import json  # noqa: E402
from importlib.machinery import ModuleSpec  # noqa: E402
from types import ModuleType  # noqa: E402

SOCKET = 198
OLDEST = (3, 11)
OLDEST_SDK = "0.1.10"


class InMemory(importlib.abc.Loader):
    """Imports the host's files from the `boot` request."""

    def __init__(self, sources: "dict[str, str]") -> None:
        self.sources = sources

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        stem = name.replace(".", "/")
        for file in (stem + "/__init__.py", stem + ".py"):
            if "/" in file and file in self.sources:
                return ModuleSpec(name, self, origin=file, is_package=file.endswith("/__init__.py"))
        return None

    def exec_module(self, module: ModuleType) -> None:
        file = str(module.__spec__ and module.__spec__.origin)
        exec(compile(self.sources[file], "<" + file + ">", "exec"), vars(module))


def answer(message: object) -> None:
    os.write(SOCKET, json.dumps(message).encode() + b"\n")


def refuse(problem: str, remedy: str) -> None:
    answer({"error": {"message": problem + ": " + remedy + ", or name another Python with --python"}})
    sys.exit(1)


def main() -> None:
    with open(SOCKET, "rb", closefd=False) as socket:
        request = socket.readline()
    if not request:
        return
    python = sys.executable
    if sys.version_info < OLDEST:
        refuse(python + " is Python " + sys.version.split()[0], "install Python 3.11 or later")
    boot = json.loads(request.decode())
    sys.meta_path.insert(0, InMemory(boot["sources"]))
    from cutline_host import installing, macos

    macos.look_up_proxies_elsewhere()
    if boot.get("app"):
        from cutline_apps import parent

        parent.serve(SOCKET, boot["app"])
    if importlib.util.find_spec("pinecall") is None:
        refuse("the pinecall package is missing", "run `" + installing.command("pinecall") + "`")
    try:
        from cutline_host import network, play, server, warmup

        network.install()
        warmup.rehearse()
    except Exception as error:
        version = getattr(sys.modules.get("pinecall"), "__version__", "as installed")
        reason = type(error).__name__ + ": " + str(error).partition("\n")[0]
        remedy = "it needs " + OLDEST_SDK + " or later, so run `" + installing.command("pinecall==0.11.24") + "`"
        refuse("cutline cannot use pinecall " + version + " (" + reason + ")", remedy)
    answer({})
    server.serve(SOCKET, play.answer_requests)


main()
