"""The SDK's own Jinja environment, made to say which files it reads and which lines it prints."""

import os
from collections.abc import Callable
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.loaders import split_template_path

from . import journal, places, sources
from .pieces import Tracer
from .places import Place, Refusal


class TracingEnvironment(jinja2.Environment):
    def __init__(self, sdk: jinja2.Environment, tracer: Tracer) -> None:
        # Every setting stays the SDK's, whatever a later version chooses.
        vars(self).update(vars(sdk))
        if isinstance(sdk.loader, jinja2.FileSystemLoader):
            self.loader = RecordingLoader(sdk.loader.searchpath[0])
        self.code_generator_class = TracingGenerator
        self.concat = tracer.join  # type: ignore[method-assign]
        self.tracer = tracer
        # What compiling has found: the templates named, and each printing line with the name that it prints.
        self.referenced: list[str] = []
        self.printing: list[tuple[Place | None, str | None]] = []
        self.fragments = {"caller", "super", "self"}

    def from_string(self, source: str | nodes.Template, *_: Any, **__: Any) -> jinja2.Template:
        code = self.compile(source, filename=places.INLINE_VIEW)
        return self.template_class.from_code(self, code, self.make_globals(None))

    def printing_lines(self) -> list[Place]:
        """A line that only prints a macro or a block is left out, as that text maps to where it was written."""
        return list(dict.fromkeys(place for place, name in self.printing if place and name not in self.fragments))


class RecordingLoader(jinja2.BaseLoader):
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, Callable[[], bool] | None]:
        file = os.path.join(self.folder, *split_template_path(template))
        journal.views[file] = None
        if not os.path.isfile(file):
            raise jinja2.TemplateNotFound(template, f"there is no template at {file}")
        try:
            return sources.read(file).decode("utf-8-sig"), file, None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise Refusal(f"{template} is not UTF-8: save it as UTF-8", Place(file, line)) from None


class TracingGenerator(CodeGenerator):
    """Wraps each printed string in a call to the tracer, through the hooks that Jinja's native types use."""

    environment: TracingEnvironment

    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        self._survey(node, is_mapped=True)
        super().visit_Template(node, frame)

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
            origin = "literal" if _is_quoted(node) else "filter" if isinstance(node, nodes.Filter) else "value"
            self.write(f", printed, {place}, {origin!r})")

    def _survey(self, node: nodes.Node, *, is_mapped: bool) -> None:
        found = self.environment
        if isinstance(node, nodes.Output):
            for child in node.nodes if is_mapped else ():
                found.printing += [(places.of_line(self.filename, line), _root_name(child)) for line in _lines(child)]
            return
        if isinstance(node, nodes.Include | nodes.Extends | nodes.Import | nodes.FromImport):
            names = [node.template, *node.template.find_all(nodes.Const)]
            found.referenced += [name.value for name in names if isinstance(name, nodes.Const) and _is_quoted(name)]
        found.fragments.update(_fragment_names(node))
        for inner in node.iter_child_nodes():
            if isinstance(inner, nodes.Stmt):
                # A filter may rewrite its block past recognition, so coverage cannot vouch for those lines.
                self._survey(inner, is_mapped=is_mapped and not isinstance(node, nodes.FilterBlock))


def _lines(printed: nodes.Expr) -> list[int]:
    if isinstance(printed, nodes.TemplateData):
        return [number for number, text in enumerate(printed.data.split("\n"), printed.lineno) if text.strip()]
    is_blank = isinstance(printed, nodes.Const) and not str(printed.value).strip()
    return [] if is_blank else [printed.lineno]


def _is_quoted(node: nodes.Expr | None) -> bool:
    """Whether an expression can only be the author's own words, as `"a" if x else "b"` is."""
    if isinstance(node, nodes.CondExpr):
        return _is_quoted(node.expr1) and _is_quoted(node.expr2)
    return node is None or (isinstance(node, nodes.Const) and isinstance(node.value, str))


def _root_name(node: nodes.Expr | None) -> str | None:
    if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name) and node.node.name == "loop":
        return "self"  # A recursive loop prints its own body.
    if isinstance(node, nodes.Filter | nodes.Call | nodes.Getattr):
        return _root_name(node.node)
    if isinstance(node, nodes.CondExpr):
        return _root_name(node.expr1)
    return node.name if isinstance(node, nodes.Name) else None


def _fragment_names(node: nodes.Node) -> list[str]:
    """The names that a statement gives to template text."""
    if isinstance(node, nodes.Macro):
        return [node.name]
    if isinstance(node, nodes.Import):
        return [node.target]
    if isinstance(node, nodes.FromImport):
        return [name if isinstance(name, str) else name[1] for name in node.names]
    if isinstance(node, nodes.AssignBlock) and isinstance(node.target, nodes.Name):
        return [node.target.name]
    return []
