"""What a template could print and include, read from its syntax tree."""

from typing import NamedTuple

from jinja2 import nodes


class Survey(NamedTuple):
    # Each line that prints, with the name that it prints, if any.
    printing: list[tuple[int, str | None]]
    # The templates that it names.
    referenced: list[str]
    # The names that stand for template text: macros, imports and captured blocks.
    fragments: list[str]


def survey(template: nodes.Template) -> Survey:
    found = Survey([], [], ["caller", "super", "self"])
    _visit(template, found, is_mapped=True)
    return found


def _visit(node: nodes.Node, found: Survey, *, is_mapped: bool) -> None:
    if isinstance(node, nodes.Output) and is_mapped:
        found.printing.extend((line, _root_name(child)) for child in node.nodes for line in _lines(child))
    if isinstance(node, nodes.Include | nodes.Extends | nodes.Import | nodes.FromImport):
        names = [node.template, *node.template.find_all(nodes.Const)]
        found.referenced.extend(name.value for name in names if isinstance(name, nodes.Const) and is_quoted(name))
    found.fragments.extend(_fragment_names(node))
    for inner in node.iter_child_nodes():
        if isinstance(inner, nodes.Stmt):
            # A filter may rewrite its block past recognition, so coverage cannot vouch for those lines.
            _visit(inner, found, is_mapped=is_mapped and not isinstance(node, nodes.FilterBlock))


def _lines(printed: nodes.Expr) -> list[int]:
    if isinstance(printed, nodes.TemplateData):
        return [number for number, text in enumerate(printed.data.split("\n"), printed.lineno) if text.strip()]
    is_blank = isinstance(printed, nodes.Const) and not str(printed.value).strip()
    return [] if is_blank else [printed.lineno]


def is_quoted(node: nodes.Expr | None) -> bool:
    """Whether an expression can only be the author's own words, as `"a" if x else "b"` is."""
    if isinstance(node, nodes.CondExpr):
        return is_quoted(node.expr1) and is_quoted(node.expr2)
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
