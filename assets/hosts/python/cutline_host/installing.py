"""The one command that installs a package where cutline will find it."""

import importlib.util
import shlex
import sys
from pathlib import Path


def command(package: str) -> str:
    python = sys.executable
    if sys.prefix == sys.base_prefix:
        # Many systems let nothing be installed in their own Python.
        venv = _top_of_the_project() / ".venv"
        make, install = [python, "-m", "venv", str(venv)], [str(venv / "bin/pip"), "install", package]
        return f"{shlex.join(make)} && {shlex.join(install)}"
    if not importlib.util.find_spec("pip"):
        # uv makes environments that have no pip.
        return shlex.join(["uv", "pip", "install", package, "--python", python])
    return shlex.join([python, "-m", "pip", "install", package])


def _top_of_the_project() -> Path:
    """A host runs in the project's root, which may be one folder of a repository."""
    root = Path.cwd()
    folders = [folder for folder in (root, *root.parents) if folder != Path.home()]
    return next((folder for folder in folders if (folder / ".git").exists()), root)
