"""What a class declares, and the two static blocks that the SDK writes from it."""

import os

from pinecall import Agent, _config, _doc, blocks
from pinecall._tools import Declared

from . import newer, places
from .pieces import piece
from .plain import plain
from .wire import Message

HOOKS = ("call", "memory", "event", "end")


class Description:
    def __init__(self, cls: type[Agent]) -> None:
        self._cls = cls
        self._doc = _doc.one_line(vars(cls).get("__doc__")) or ""
        self.place = places.of_class(cls)
        self.tool_places = {name: places.of_function(getattr(cls, name)) for name in cls._pinecall_tools}

    def declared(self) -> Message:
        cls = self._cls
        state = cls._pinecall_fields
        fields = [{"name": name, "pii": field.visibility == "pii"} for name, field in state.declared.items()]
        return {
            "name": cls.__name__,
            "doc": self._doc,
            "knowledge": self._knowledge(),
            "fields": fields + [{"name": name, "derived": True} for name in state.derived],
            "tools": [self._tool(tool) for tool in cls._pinecall_tools.values()],
            "hooks": [hook for hook in HOOKS if getattr(cls, f"on_{hook}") is not getattr(Agent, f"on_{hook}")],
            "events": list(cls._pinecall_events),
        }

    def static_blocks(self, agent: Agent) -> Message:
        newer.check_channel(agent.call.channel)
        identity = blocks.identity(agent, agent.call.line())
        own = self._doc if identity.startswith(self._doc) else ""
        tools = blocks.tools(agent)
        lines = [(line, line.removeprefix("- ").partition(":")[0]) for line in tools.splitlines(keepends=True)]
        return {
            "identity": {"text": identity, "pieces": [piece(own, self.place), piece(identity[len(own) :], None)]},
            "tools": {"text": tools, "pieces": [piece(line, self.tool_places.get(name)) for line, name in lines]},
        }

    def _knowledge(self) -> Message | None:
        page = getattr(self._cls, _config.KNOWLEDGE, None)
        if page is None:
            return None
        path = os.path.join(os.path.dirname(self.place.file) if self.place else "", page["path"])
        # To the SDK the path is only a label, and may name no file.
        return {"path": path if os.path.isfile(path) else None, "text": str(page["text"])}

    def _tool(self, tool: Declared) -> Message:
        return {
            "name": tool.name,
            "description": tool.spec.description,
            "schema": plain(tool.spec.parameters),
            "stages": tool.stages or (),
            "when": tool.when is not None,
            "confirm": tool.spec.confirm is not None,
            "preview": tool.preview if type(tool.preview) is int and tool.preview >= 0 else None,
            "pii": tool.spec.pii or (),
            **places.fields(self.tool_places[tool.name]),
        }
