"""What LangGraph's server does with `langgraph.json` before it runs a graph."""

import contextlib
import inspect
import json
import os
import sys
from pathlib import Path
from typing import Any

from langgraph.graph import StateGraph
from langgraph.pregel import Pregel

from cutline_host import sources

HOOKS = ("wrap_model_call", "wrap_tool_call")

# A factory that is a context manager stays open for the play.
_open = contextlib.AsyncExitStack()


def load_variables(root: Path) -> None:
    """Its `env` is a file or a table, and an app that has one need not load it."""
    with contextlib.suppress(OSError, ValueError, ImportError):
        variables = json.loads(sources.read_text(str(root / "langgraph.json"))).get("env") or {}
        if isinstance(variables, str):
            variables = __import__("dotenv").dotenv_values(root / variables)
        for name, value in variables.items():
            os.environ.setdefault(name, str(value or ""))


def made_by(named: Any, config: object) -> object:
    """An entry may also be a graph that is not compiled yet, or a function that takes the config or nothing."""
    if isinstance(named, StateGraph):
        return named.compile()
    return _call(named, config) if callable(named) and not isinstance(named, Pregel | type) else None


def has_sync_middleware() -> bool:
    """Such a hook raises in an asynchronous run."""
    module = sys.modules.get("langchain.agents.middleware.types")
    kinds = module.AgentMiddleware.__subclasses__() if module else []
    return any(hook in vars(kind) and f"a{hook}" not in vars(kind) for kind in kinds for hook in HOOKS)


async def _call(factory: Any, config: object) -> object:
    parameters = inspect.signature(factory).parameters.values()
    takes_config = any(each.name == "config" or "RunnableConfig" in str(each.annotation) for each in parameters)
    made = factory(config) if takes_config else factory()
    if isinstance(made, contextlib.AbstractAsyncContextManager):
        made = await _open.enter_async_context(made)
    elif isinstance(made, contextlib.AbstractContextManager):
        made = _open.enter_context(made)
    elif inspect.isawaitable(made):
        made = await made
    return made.compile() if isinstance(made, StateGraph) else made
