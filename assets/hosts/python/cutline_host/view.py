"""An agent's view. The SDK finds, renders and tidies it; this looks on."""

import contextlib
from pathlib import Path

from pinecall import Agent, _view

from . import inline, journal, places
from .pieces import Tracer
from .places import Place, Refusal
from .sources import MB
from .templates import TracingEnvironment
from .wire import Message

BLOCK_LIMIT = 4 * MB

_sdk_environment = _view.environment


class View:
    def __init__(self, cls: type[Agent]) -> None:
        self._cls = cls
        self._tracer = Tracer()
        self._environment: TracingEnvironment | None = None
        self._inline_range: Message | None = None
        _view.environment = self._traced_environment
        self.start = self._find()

    def describe(self) -> Message:
        lines = self._compile_all()
        return {
            "view": places.fields(self.start) if self.start and self.start.line else None,
            "view_lines": [places.fields(place) for place in lines if place.line],
            "inline_view": self._inline_range,
        }

    def render(self, agent: Agent, *, resumed: bool, remembered: list[str]) -> Message:
        state = agent.snapshot()
        self._tracer.start()
        text = _view.rendered(self._cls, state, agent.call.line(), resumed=resumed, remembered=remembered)
        if len(text.encode(errors="replace")) > BLOCK_LIMIT:
            raise Refusal(f"the view is over the limit of {BLOCK_LIMIT // MB} MB for a rendered block")
        return {"text": text, "pieces": self._tracer.latest}

    def _traced_environment(self, folder: Path | None) -> TracingEnvironment:
        self._environment = TracingEnvironment(_sdk_environment(folder), self._tracer)
        return self._environment

    def _find(self) -> Place | None:
        """Follows the SDK's search, to record each place where a view would be found."""
        tried = []
        for owner in self._cls.__mro__:
            if isinstance(template := vars(owner).get("view_template"), str):
                self._inline_range = inline.locate(owner, template)
                return places.of_line(places.INLINE_VIEW, 1)
            path = _view.beside(owner)
            if path and path.is_file():
                return Place(str(path), 1)
            if path and places.is_users(str(path)):
                tried.append(path)
                journal.views[str(path)] = None
        message = f"the view is empty: there is no template at {' or '.join(map(str, tried))}"
        hint = "create that file, or set `view_template` in the class"
        place = places.fields(places.of_class(self._cls))
        journal.notices.append({"rule": "no-view", "message": message, "hint": hint, **place})
        return None

    def _compile_all(self) -> list[Place]:
        """Compiles includes that no step may reach, for coverage. One that is broken fails when it is rendered."""
        try:
            _view.template_of(self._cls)
        except Refusal:
            raise  # The file cannot be read at all, so the agent does not load.
        except Exception:
            pass
        if self._environment is None:
            return []
        surveys, tried = self._environment.surveys, set[str]()
        while names := [name for found in surveys.values() for name in found.referenced if name not in tried]:
            tried.update(names)
            for name in names:
                with contextlib.suppress(Exception):
                    self._environment.get_template(name)
        return self._environment.printing_lines()
