"""What is shared by the frameworks whose turn is one run of an agent.

The file runs as `__main__`, since that is where an app says which agent it runs, with what. An app that reads
`input()` keeps its own loop. Any other lends the arguments of its first run to ours.
"""

import abc
import builtins
import contextlib
import contextvars
import inspect
import socket
import traceback
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from cutline_host import errors, journal, places
from cutline_host.places import Place
from cutline_host.wire import Message

from . import faults, link, project, script, state, threads
from .adapter import Adapter
from .faults import Unplayable
from .patching import wrap
from .project import Opening

SETUP = 'or name a function that returns `(agent, deps)`: `setup = "FILE:FUNCTION"` under [app] in cutline.toml'

_NOTHING = object()
# How many runs are open here. A tool or a guardrail may start one of its own.
_depth = contextvars.ContextVar("depth", default=0)


class _Serves(BaseException):
    """Stops a `__main__` that starts a server, and so would never run an agent."""


class _Unbuildable(Unplayable):
    """JSON cannot make the agent's deps."""


def _lacks_surroundings(failure: BaseException) -> bool:
    """Whether `__main__` failed only for want of the network, a terminal or its arguments."""
    lines = [frame.line or "" for frame in traceback.extract_tb(failure.__traceback__)]
    is_offline = any(isinstance(each, OSError) and not each.filename for each in faults.causes(failure))
    return is_offline or isinstance(failure, _Serves | SystemExit | EOFError) or "argv" in lines[-1]


class Runs(Adapter):
    """An adapter that has the framework report each run to `watching`."""

    def __init__(self) -> None:
        self.agent: Any = None
        self._holder: object = None
        # What a setup function or a factory returned.
        self._made: Any = _NOTHING
        # The other arguments of the app's latest run.
        self.options: dict[str, Any] = {}
        self._has_run = self._has_read = self._is_ours = False
        # Fields that wait for deps, and the values that the app gave those that were laid.
        self._fields: Message = {}
        self._replaced: Message = {}

    @abc.abstractmethod
    def is_agent(self, value: object) -> bool: ...

    @abc.abstractmethod
    def deps_type(self, agent: Any) -> Any:
        """The declared type of an agent's deps or context, or None."""

    def made_by(self, named: object) -> object:
        """If the entry's NAME is a factory that the framework would call, its agent or an awaitable of that."""
        return None

    def fields_for_deps(self, agent: Any, fields: Message) -> Message:
        """Those of the call's fields that belong in the deps. An adapter that has more state keeps the others."""
        return fields

    @property
    def deps(self) -> object:
        return self._holder.value if isinstance(self._holder, state.Whole) else self._holder

    def state(self) -> object:
        return self._fields if self._holder is None and self.is_before_first_run() else self._holder

    def load(self, opening: Opening) -> None:
        self._opening, self._fields = opening, dict(opening.state)
        threads.run_in_order()
        builtins.input = self._input
        if opening.setup:
            self._is_ours = True
            self._made = project.setup_function(opening.setup)()
            return
        if opening.name:
            module = project.import_file(opening.file)
            if (made := self.made_by(project.attribute(module, opening.name))) is not None:
                self._is_ours, self._made = True, made
                return
            with contextlib.suppress(_Unbuildable):
                self._use(self._find(module))
                return
        self._run_main()

    async def start(self, opening: Opening) -> None:
        if self._made is _NOTHING:
            return
        made = await self._made if inspect.isawaitable(self._made) else self._made
        agent, *deps = made if isinstance(made, tuple) and made else (made,)
        if not self.is_agent(agent):
            kind = type(agent).__name__
            if not opening.setup:
                raise Unplayable(
                    f"`{opening.name}` returned {kind}", "return the agent", self._place(str(opening.name))
                )
            place = project.place_of(project.setup_function(opening.setup))
            raise Unplayable(f"the setup function returned {kind}", "return `(agent, deps)`", place)
        self._use(agent, *deps[:1])

    def borrows(self, agent: object, deps: object, options: dict[str, Any]) -> bool:
        """Notes a run that is about to start. If true, it must not: call `take_turns` in its place."""
        if self._is_ours or _depth.get():
            return False
        keeps_loop = not self._opening.name and (self._has_read or script.loops_on_input(self._opening.file))
        self.options, self._has_run = options, True
        if keeps_loop:
            self.agent = agent
            self._hold(deps)
            return False
        try:
            self._borrow(agent, deps)
        except Exception as error:
            link.end(error)
        return True

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """Surrounds each run."""
        outer = _depth.get()
        _depth.set(outer + 1)
        try:
            yield
        except errors.MISTAKES as error:
            # The app's own loop may print it and go on.
            if not outer:
                link.report(error)
            raise
        finally:
            _depth.set(outer)

    def deps_for(self, given: object) -> object:
        """What a run gets for the deps that it was given. A text or a number cannot be changed in place."""
        return self.deps if self.has_the_call() and isinstance(given, str | int | float) else given

    def is_before_first_run(self) -> bool:
        return not self._has_run and not self._is_ours

    def has_the_call(self) -> bool:
        """Whether the run that is open here is the caller's own."""
        return _depth.get() == 1

    def _input(self, _prompt: object = "") -> str:
        if self._opening.name and not self._is_ours:
            return "Hello"  # Only to reach the first run, which is not made.
        if self.is_before_first_run() and not self._has_read:
            self._look_around()
        self._has_read = True
        return link.next_turn()

    def _look_around(self) -> None:
        """The app waits for its first turn. Its agent and deps are mostly at hand by then, and can be shown."""
        frames = [frame for frame, line in traceback.walk_stack(None) if places.of_frame(frame, line)]
        scopes = [list(frame.f_locals.values()) for frame in frames]
        agents = next(filter(None, ({id(each): each for each in scope if self.is_agent(each)} for scope in scopes)), {})
        if len(agents) != 1:
            return
        (self.agent,) = agents.values()
        declared = self.deps_type(self.agent)
        found = {id(each): each for scope in scopes for each in scope if type(each) is declared}
        if len(found) == 1 and declared.__module__ != "builtins":
            self._hold(*found.values())

    def _run_main(self) -> None:
        module = project.new_module(self._opening.file)
        wrap(socket.socket, "listen", self._listen)
        failure = None
        try:
            project.run(module)
        except BaseException as error:
            failure = error
        if self._has_run or self._has_read:
            if failure and not (isinstance(failure, SystemExit) and not failure.code):
                link.report(failure)
            journal.log.append("the app's own loop has ended, so later turns go straight to its agent")
        elif failure and not isinstance(failure, _Serves) and not script.is_under_main(failure, self._opening.file):
            raise failure
        if self._has_run:
            self._is_ours = True
        else:
            self._use_without_main(module, failure)

    def _use_without_main(self, module: ModuleType, failure: BaseException | None) -> None:
        if failure and not _lacks_surroundings(failure):
            link.end(failure, hint=f"mend it, or skip `__main__` by naming the agent: `{self._opening.file.name}:NAME`")
        if failure and not isinstance(failure, _Serves) and not self._agents(module):
            link.end(failure, hint=f"mend it, {SETUP}")
        self._use(self._find(module))
        if failure:
            reason = "it starts a server" if isinstance(failure, _Serves) else errors.message(failure)
            journal.log.append(f"`__main__` ran no agent ({reason}), so the agent is run directly")
            journal.notices[:] = [each for each in journal.notices if each["rule"] != "network-refused"]

    def _listen(self, listen: Any, *given: object) -> object:
        if self.is_before_first_run() and not self._has_read:
            raise _Serves
        return listen(*given)

    def _agents(self, module: ModuleType) -> dict[str, Any]:
        names = {id(value): name for name, value in reversed(vars(module).items()) if self.is_agent(value)}
        return {name: value for name, value in vars(module).items() if name in names.values()}

    def _find(self, module: ModuleType) -> Any:
        file, name = self._opening.file, self._opening.name
        agents = self._agents(module)
        if name:
            if not self.is_agent(agent := project.attribute(module, name)):
                kind = type(agent).__name__
                raise Unplayable(f"`{name}` is a {kind}, not an agent", f"name an agent, {SETUP}", self._place(name))
            return agent
        if not agents:
            hint = f"open the file that has it, {SETUP}"
            raise Unplayable(f"{file.name} has no agent at its top level, and runs none", hint, Place(str(file)))
        first, *others = agents
        if others:
            message = f"{file.name} has several agents: {', '.join(f'`{each}`' for each in agents)}"
            raise Unplayable(message, f"name one as FILE:NAME, such as `{file.name}:{first}`", self._place(first))
        return agents[first]

    def place_of(self, agent: object) -> Place | None:
        """Where the app's file assigns an agent."""
        names = self._agents(project.module_of(self._opening.file)) if not self._opening.setup else {}
        return next((self._place(name) for name, value in names.items() if value is agent), None)

    def _place(self, name: str) -> Place:
        return script.assignment(self._opening.file, name)

    def _borrow(self, agent: object, deps: object) -> None:
        named = self._find(project.module_of(self._opening.file)) if self._opening.name else agent
        if named is not agent:
            self.options = {}
            declared = self.deps_type(named)
            deps = deps if not isinstance(declared, type) or isinstance(deps, declared) else None
        self._use(named, deps)

    def _use(self, agent: object, deps: object = None) -> None:
        deps = self._build(agent) if deps is None else deps
        self.agent, self._is_ours = agent, True
        self._hold(deps)

    def _build(self, agent: object) -> object:
        declared, self._fields = self.deps_type(agent), self.fields_for_deps(agent, self._fields)
        if declared is None:
            return {} if self._fields else None
        try:
            return state.build(declared, self._fields)
        except Exception as error:
            reason = " ".join(errors.text_of(error).split("\n")[:3])
            message = f"cannot build {getattr(declared, '__name__', declared)} from the call's `state` ({reason})"
            place = project.place_of(declared) or Place(str(self._opening.file))
            raise _Unbuildable(message, f"give `state` these fields, {SETUP}", place) from None

    def _hold(self, deps: object) -> None:
        """An app may make its deps anew for each turn. What it gives the same value again is replaced again."""
        if self._holder is not None and (deps is None or deps is self._holder):
            return
        self._fields = self.fields_for_deps(self.agent, self._fields)
        holder = state.Whole(deps) if isinstance(deps, str | int | float) else deps
        given, carried = state.shown(holder), state.shown(self._holder)
        again = {name: value for name, value in carried.items() if (name, given.get(name)) in self._replaced.items()}
        self._replaced |= {name: given[name] for name in self._fields if name in given}
        state.lay(holder, again | self._fields)
        self._holder, self._fields = holder, {}
