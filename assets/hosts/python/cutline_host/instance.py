"""One instance of the agent in one call, driven as the SDK's bridge drives it."""

import contextlib
import inspect
from collections.abc import Iterator

from pinecall import Agent, EventMeta, _author, _running, _state, _tools
from pinecall.bridge import ANYTHING
from pinecall.wire.parts import MemoryFact, MemoryOp

from . import field_types, journal, snapshot
from .call import SimulatedCall, log
from .plain import plain
from .running import Loop
from .wire import Message


class Instance:
    def __init__(self, cls: type[Agent], facts: Message) -> None:
        self.call = SimulatedCall(facts)
        self.agent = cls().seal().serving(self.call)
        self.call.collapse_through = self.agent.collapse
        self.loop = Loop()
        self._store = _state.store_of(self.agent)
        self._opening_values = dict(self._store.values)
        self._assigned: dict[str, None] = {}
        self._reported_seq = 0
        self._events = 0
        # Every simulated caller is calling for the first time.
        self.agent.reads_last_from(lambda _contact: None)
        self.agent.on_change(lambda change: self._assigned.setdefault(change.field))
        self.agent.on_log(lambda line: log("log", line.name, *(() if line.data is None else (line.data,))))

    def run_tool(self, name: str, arguments: Message) -> object:
        if inspect.iscoroutinefunction(getattr(self.agent, name, None)):
            result = self.loop.finish(_tools.run(self.agent, self.agent._pinecall_tools[name], arguments))
        else:
            result = self.agent.run_tool(name, arguments)
        try:
            result = ANYTHING.dump_python(result, mode="json")
        except Exception as error:
            journal.log.append(f"a real call could not send this result: {error}")
        return plain(result)

    def gate_agrees(self, name: str) -> bool:
        gate = self.agent._pinecall_tools[name].when
        return gate is None or bool(gate(self.agent))

    def run_hook(self, request: Message) -> None:
        name = f"on_{request['name']}"
        author = f"hook:{name}"
        arguments: tuple[object, ...] = (self.call,)
        if name == "on_memory":
            facts = [MemoryFact(text=text) for text in request["facts"]]
            recall = MemoryOp(op="recall", contact=self.call.contact, query=request["query"], facts=facts, took_ms=0)
            arguments = ([recall], self.call)
        elif name == "on_event":
            author = f"event:{request['event']}"
            arguments = self._event(request["event"], request.get("data"))
        hook = getattr(self.agent, name)
        if inspect.iscoroutinefunction(hook):
            self.loop.finish(_running.run(author, hook, *arguments))
        else:
            _running.called(author, hook, *arguments)

    def start_over(self, facts: Message) -> None:
        """Puts the agent in a new call, with the fields that it loaded with."""
        self.call = SimulatedCall(facts)
        self.agent.serving(self.call)
        self._store.values.update(self._opening_values)
        self._store.changes.clear()

    def assign(self, fields: Message, *, typed: bool) -> None:
        if typed:
            fields = field_types.built(type(self.agent), fields)
        with _author.writing_as("restore"):
            for name, value in fields.items():
                setattr(self.agent, name, value)

    def restore(self, fields: Message, saved: str | None) -> None:
        try:
            snapshot.restore(self.agent, fields, saved)
        finally:
            self._assigned.clear()

    @contextlib.contextmanager
    def previewing(self, channel: str | None, medium: str | None) -> Iterator[None]:
        """The call itself moves, as a property or a gate may read `self.call.channel`."""
        line, logged = self.call.line(), len(journal.log)
        if channel or medium:
            self.move(channel or line.channel, medium)
        try:
            yield
        finally:
            self.move(line.channel, line.medium)
            del journal.log[logged:]

    def move(self, channel: str, medium: str | None) -> None:
        vars(self.call).update(channel=channel, medium=medium or ("text" if channel == "whatsapp" else "voice"))

    def state(self, *, with_derived: bool = True) -> Message:
        state = {name: plain(value) for name, value in self._store.values.items()}
        for name in self.agent._pinecall_fields.derived:
            state[name] = None
            # The render reports a property that raises, since the SDK reads them all for it.
            with contextlib.suppress(Exception, SystemExit):
                state[name] = plain(getattr(self.agent, name)) if with_derived else None
        return state

    def changes(self) -> Message:
        """What was assigned and collapsed since this was last asked."""
        changes: Message = {"assigned": list(self._assigned)}
        self._assigned.clear()
        # A collapse tells no listener. It empties the list of changes and becomes the first.
        for first in self._store.changes[:1]:
            if first.field == "@summary" and first.seq > self._reported_seq:
                self._reported_seq = first.seq
                changes["collapse"] = str(first.after)
        return changes

    def _event(self, name: str, data: object) -> tuple[object, ...]:
        self._events += 1
        source = self.agent._pinecall_events.get(name, ("app",))[0]
        meta = EventMeta(source, self._events, self.call.from_ or "caller" if source == "participant" else None)
        return name, data if isinstance(data, dict) else {} if data is None else {"value": data}, meta
