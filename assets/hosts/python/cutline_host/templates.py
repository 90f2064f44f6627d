"""The SDK's own Jinja environment, made to say which files it reads and which lines it prints."""

import os
import sys
import traceback
from collections.abc import MutableMapping
from typing import Any, NoReturn

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.loaders import split_template_path

from . import journal, places, sources
from .pieces import Tracer
from .places import Place
from .survey import Survey, is_quoted, survey


class TracingEnvironment(jinja2.Environment):
    def __init__(self, sdk: jinja2.Environment, tracer: Tracer) -> None:
        # Every setting stays the SDK's, whatever a later version chooses.
        vars(self).update(vars(sdk))
        if isinstance(sdk.loader, jinja2.FileSystemLoader):
            self.loader = RecordingLoader(sdk.loader.searchpath[0])
        self.code_generator_class = TracingGenerator
        self.concat = tracer.join  # type: ignore[method-assign]
        self.tracer = tracer
        self.surveys: dict[str, Survey] = {}

    def from_string(self, source: str | nodes.Template, *_: Any, **__: Any) -> jinja2.Template:
        return self.build(str(source), None, places.INLINE_VIEW, self.make_globals(None))

    def build(self, source: str, name: str | None, file: str, names: MutableMapping[str, Any]) -> jinja2.Template:
        tree = self.parse(source, name, file)
        found = survey(tree)
        code = self.compile(tree, name, file)
        self.surveys[file] = found
        return self.template_class.from_code(self, code, names)

    def handle_exception(self, source: str | None = None) -> NoReturn:
        # Jinja is about to drop its own frames, and one of them knows what an undefined name was looked up in.
        _, error, trace = sys.exc_info()
        vars(error)["all_frames"] = list(traceback.walk_tb(trace))
        super().handle_exception(source)

    def printing_lines(self) -> list[Place]:
        """A line that only prints a macro or a block is left out, as that text maps to where it was written."""
        fragments = {name for found in self.surveys.values() for name in found.fragments}
        lines = (
            places.of_line(file, line)
            for file, found in self.surveys.items()
            for line, name in found.printing
            if name not in fragments
        )
        return list(dict.fromkeys(filter(None, lines)))


class RecordingLoader(jinja2.BaseLoader):
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def load(
        self, environment: jinja2.Environment, name: str, globals: MutableMapping[str, Any] | None = None
    ) -> jinja2.Template:
        file = os.path.join(self.folder, *split_template_path(name))
        journal.views[file] = None
        if not os.path.isfile(file):
            raise jinja2.TemplateNotFound(name, f"there is no template at {file}")
        source = sources.read_text(file)
        assert isinstance(environment, TracingEnvironment)
        return environment.build(source, name, file, {} if globals is None else globals)


class TracingGenerator(CodeGenerator):
    """Wraps each printed string in a call to the tracer, through the hooks that Jinja's native types use."""

    def _output_child_to_const(self, node: nodes.Expr, frame: Frame, finalize: Any) -> str:
        # Folding would merge the text of several lines.
        raise nodes.Impossible

    def _output_child_pre(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        is_text = isinstance(node, nodes.TemplateData)
        self.write("environment.tracer.literal(" if is_text else "environment.tracer.value(")
        super()._output_child_pre(node, frame, finalize)
        self.write("(" if is_text else "(printed := ")

    def _output_child_post(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        self.write(")")
        super()._output_child_post(node, frame, finalize)
        place = f"{self.filename!r}, {node.lineno}"
        if isinstance(node, nodes.TemplateData):
            self.write(f", {place})")
        else:
            origin = "literal" if is_quoted(node) else "filter" if isinstance(node, nodes.Filter) else "value"
            self.write(f", printed, {place}, {origin!r})")
