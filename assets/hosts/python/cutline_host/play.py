"""Answers the requests of one play."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from pinecall import Agent
from pinecall.serve._loading import Served, load_served

from . import clock, field_types, journal, newer, places, snapshot, sources
from .description import Description
from .faults import fault
from .instance import Instance
from .places import Place, Refusal
from .running import OutOfTime, deadline
from .server import Client
from .view import View
from .wire import Message

# After a timeout, cutline waits one more second for the answer.
GRACE_SECONDS = 0.4


def answer_requests(client: Client) -> None:
    newer.accept_newer_names()
    play = Play()
    for request in client.requests:
        client.send(play.answer(request))


class Play:
    instance: Instance
    description: Description
    view: View

    def __init__(self) -> None:
        self._timeout = 5.0
        self._resumed = False
        self._remembered: list[str] = []
        self._answer: Message = {}
        # Where a fault points when no line of the user's was running.
        self._subject: Place | None = None

    def answer(self, request: Message) -> Message:
        op = request["op"]
        self._answer = {}
        if op in ("load", "suppose"):
            self._timeout = request["timeout"]
        with self._catching(in_tool=op == "tool"), deadline(self._timeout):
            if op != "load" and not hasattr(self, "instance"):
                raise Refusal("no agent is loaded")
            getattr(self, f"_op_{op}")(request)
        if op in ("load", "hook", "tool", "set", "restore") and hasattr(self, "instance"):
            self._add_outcome()
        return self._answer | journal.drain()

    def open(self, cls: type[Agent], facts: Message) -> None:
        self._resumed = bool(facts.get("resumed"))
        self.description = Description(cls)
        self._subject = self.description.place
        self.view = View(cls)
        declared = self.description.declared() | self.view.describe()
        self.instance = Instance(cls, facts)
        self._answer["agent"] = declared

    @contextlib.contextmanager
    def _catching(self, *, in_tool: bool = False) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._report(error, in_tool=in_tool)

    def _report(self, error: BaseException, *, in_tool: bool = False) -> None:
        if "error" not in self._answer:
            self._answer["error"] = fault(error, self._subject, in_tool=in_tool)

    def _add_outcome(self) -> None:
        timed_out = self._answer.get("error", {}).get("kind") == "timeout"
        try:
            with deadline(GRACE_SECONDS if timed_out else self._timeout):
                self._answer |= self.instance.changes()
                self._answer["state"] = self.instance.state()
                self._answer["snapshot"] = snapshot.take(self.instance.agent)
        except BaseException as error:
            self._report(error)
            # A property never returned, or the like. The plain fields are still worth showing.
            with self._catching(), deadline(GRACE_SECONDS):
                self._answer["state"] = self.instance.state(with_derived=False)

    def _op_load(self, request: Message) -> None:
        file = Path(request["file"]).resolve()
        self._subject = Place(str(file))
        journal.files[str(file)] = None
        sources.earlier_texts.update(request.get("earlier_texts", {}))
        sources.enter_project(str(file.parent), str(Path(request["root"]).resolve()))
        with clock.ahead_by(request["later"]) if "later" in request else contextlib.nullcontext():
            # The SDK follows links, and names the agent after the folder that it ends in.
            self.open(load_served(Served(file, file.parent.name)), request["call"])

    def _op_turn(self, request: Message) -> None:
        self.instance.call.add_turn(request["who"], request["text"])

    def _op_recall(self, request: Message) -> None:
        # The SDK forgets earlier recalls.
        self._remembered = request["facts"]

    def _op_search(self, request: Message) -> None:
        self.instance.call.answer_searches_with(request["chunks"])

    def _op_channel(self, request: Message) -> None:
        self.instance.move(request["channel"], request["medium"])

    def _op_claim(self, request: Message) -> None:
        self.instance.call.claimed = request["code"]

    def _op_wait(self, request: Message) -> None:
        """A Python agent reads the real clock."""

    def _op_hook(self, request: Message) -> None:
        self._subject = places.of_function(getattr(self.instance.agent, f"on_{request['name']}"))
        self.instance.run_hook(request)

    def _op_tool(self, request: Message) -> None:
        self._subject = self.description.tool_places.get(request["name"])
        self._answer["result"] = self.instance.run_tool(request["name"], request["args"])

    def _op_set(self, request: Message) -> None:
        self._subject = self.description.place
        self.instance.assign(request["fields"], typed=request.get("typed", False))

    def _op_types(self, _request: Message) -> None:
        self._answer["types"] = field_types.schemas(type(self.instance.agent))

    def _op_suppose(self, request: Message) -> None:
        self._resumed = request["call"]["resumed"]
        self._remembered = request["facts"]
        self.instance.start_over(request["call"])
        self.instance.call.claimed = request["claimed"]
        self.instance.assign(request["fields"], typed=request["typed"])

    def _op_restore(self, request: Message) -> None:
        self._subject = self.description.place
        self.instance.restore(request["fields"], request.get("snapshot"))

    def _op_render(self, request: Message) -> None:
        channel, medium, later = (request.get(name) for name in ("channel", "medium", "later"))
        agent = self.instance.agent
        with contextlib.ExitStack() as pretence:
            if channel or medium or later:
                pretence.enter_context(self.instance.previewing(channel, medium))
            if later:
                pretence.enter_context(clock.ahead_by(later))
            self._subject = self.view.start or self.description.place
            stage = getattr(agent, "stage", None)
            self._answer["stage"] = stage if isinstance(stage, str) else ""
            view = self.view.render(agent, resumed=self._resumed, remembered=self._remembered)
            self._answer["blocks"] = self.description.static_blocks(agent) | {"view": view}

    def _op_gates(self, request: Message) -> None:
        verdicts: Message = {}
        self._answer["gates"] = verdicts
        for name in request["tools"]:
            try:
                verdicts[name] = self.instance.gate_agrees(name)
            except BaseException as error:
                verdicts[name] = fault(error, self.description.tool_places[name])
                if isinstance(error, OutOfTime):
                    break
