"""Keeps urllib's proxy look-up from crashing a play on macOS.

The look-up calls a system framework that may not be used in a forked process, and every play is one. So a new Python
does the look-up instead. `requests` and `httpx` go the same way.
"""

import functools
import importlib.util
import json
import subprocess
import sys
from types import ModuleType

# Only macOS has this module.
MODULE = "_scproxy"
FUNCTIONS = ("_get_proxies", "_get_proxy_settings")


def look_up_proxies_elsewhere() -> None:
    """Call it before anything imports `urllib.request`."""
    if importlib.util.find_spec(MODULE) is None:
        return
    stand_in = ModuleType(MODULE)
    for name in FUNCTIONS:
        setattr(stand_in, name, functools.partial(_in_a_new_python, name))
    sys.modules[MODULE] = stand_in


@functools.cache
def _in_a_new_python(function: str) -> object:
    code = f"import json, {MODULE}; print(json.dumps({MODULE}.{function}()))"
    # `-P` keeps the project's own modules from standing in for these two.
    return json.loads(subprocess.check_output([sys.executable, "-P", "-c", code]))
