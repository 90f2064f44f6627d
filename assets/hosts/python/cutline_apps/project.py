"""Loads the app's own files, as `python FILE` or an import would."""

import importlib
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from cutline_host import errors, journal, places, sources
from cutline_host.places import Place
from cutline_host.wire import Message

from .faults import Unplayable

PROJECT_FILES = ("pyproject.toml", "requirements.txt", "setup.py", "langgraph.json")


class Opening(NamedTuple):
    """What `load` asks for."""

    file: Path
    root: Path
    # The attribute that holds the agent, and `FILE:FUNCTION` of a function that builds it.
    name: str | None
    setup: str | None
    state: Message
    run_tools: bool
    # `channel`, `medium`, `from`, `metadata` and `today`.
    call: Message


def enter(load: Message) -> Opening:
    file, root, app = Path(load["file"]).resolve(), Path(load["root"]).resolve(), load.get("app") or {}
    journal.files[str(file)] = None
    sources.folders[:] = [str(file.parent), str(root), str(_repository_of(root))]
    top, *others = map(str, import_folders(file, root))
    # Inside a package, a file such as `openai.py` must not hide a library.
    sys.path[:] = [top, *sys.path, *others]
    sys.argv = [str(file)]
    # `load_dotenv` takes a main module with no file for a console, and then looks in the working folder only.
    sys.modules["__main__"].__file__ = str(file)
    state, run_tools = app.get("state") or {}, app.get("run_tools", True)
    return Opening(file, root, app.get("name"), app.get("setup"), state, run_tools, load["call"])


def import_folders(file: Path, root: Path) -> list[Path]:
    """An app may be started as a script or as a module, so the imports of both ways have to work."""
    top = _top_folder(file)
    repository = _repository_of(root)
    between = [folder for folder in file.parents if folder.is_relative_to(repository)]
    return list(dict.fromkeys([top, file.parent, *between, root]))


def import_file(file: Path) -> ModuleType:
    name = _module_name(file)
    if getattr(sys.modules.get(name), "__file__", None) == str(file):
        return sys.modules[name]
    if "." in name:
        return importlib.import_module(name)
    # The file may have the name of a library, or one that no import could spell.
    module = new_module(file, f"{name}_app" if name in sys.modules else name)
    run(module)
    return module


def new_module(file: Path, name: str = "__main__") -> ModuleType:
    """An empty module for `run`. It keeps what the file has defined, even if that raises."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    module.__package__ = _module_name(file).rpartition(".")[0]
    return module


def run(module: ModuleType) -> None:
    code = SourceFileLoader(module.__name__, str(module.__file__)).get_code(module.__name__)
    exec(code or "", vars(module))


def module_of(file: Path) -> ModuleType:
    """The module that last began to run a file."""
    modules = (sys.modules[name] for name in reversed(sources.modules) if name in sys.modules)
    return next(module for module in modules if module.__file__ == str(file))


def attribute(module: ModuleType, name: str) -> Any:
    if not hasattr(module, name):
        file = str(module.__file__)
        raise Unplayable(f"{Path(file).name} has no `{name}`", errors.nearest(name, vars(module)), Place(file))
    return getattr(module, name)


def setup_function(setup: str) -> Callable[[], Any]:
    file, _, name = setup.rpartition(":")
    journal.files[file] = None
    if not Path(file).is_file():
        raise Unplayable(f"there is no file {file}", "mend `setup` under [app] in cutline.toml")
    sys.path.append(str(_top_folder(Path(file).resolve())))
    function: Callable[[], Any] = attribute(import_file(Path(file).resolve()), name)
    return function


def place_of(declared: object) -> Place | None:
    return places.of_class(declared) if isinstance(declared, type) else places.of_function(declared)


def _repository_of(root: Path) -> Path:
    """An app may be one folder of a larger project, and import what the others share."""
    for folder in (root, *root.parents):
        if any((folder / name).is_file() for name in PROJECT_FILES):
            return folder
        if (folder / "__init__.py").is_file():
            return _top_folder(folder / "__init__.py")
    return root


def _top_folder(file: Path) -> Path:
    """The folder above the packages that a file is in."""
    return next(
        folder for folder in file.parents if not (folder.name.isidentifier() and (folder / "__init__.py").is_file())
    )


def _module_name(file: Path) -> str:
    parts = [*file.parent.relative_to(_top_folder(file)).parts, file.stem.replace(".", "_")]
    return ".".join(parts).removesuffix(".__init__")
