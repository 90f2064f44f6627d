"""Finds a `view_template` in its Python file."""

import ast
import linecache

from . import places
from .places import Place
from .wire import Message


def locate(owner: type, template: str) -> Message | None:
    """Maps the template's lines to the file's. Gives their range where they hold no code."""
    heading = places.of_class(owner)
    if heading is None:
        return None
    lines = linecache.getlines(heading.file)
    value = _assigned(ast.parse("".join(lines)), heading.line)
    if value is None:
        places.inline_view_lines[:] = [heading]
        return None
    first, last = value.lineno, value.end_lineno or value.lineno

    # Escapes, joined strings and `dedent` all shift the lines, so each is looked for by its text.
    written = "".join(lines[first - 1 : last])
    cursor, line = written.find("=") + 1 if "view_template" in lines[first - 1] else 0, first
    places.inline_view_lines.clear()
    for text in map(str.strip, template.split("\n")):
        if text and (at := written.find(text, cursor)) >= 0:
            line, cursor = first + written.count("\n", 0, at), at + len(text)
        elif text and places.inline_view_lines:
            line = min(line + 1, last)
        places.inline_view_lines.append(Place(heading.file, line))
    return {"file": heading.file, "first": first, "last": last} if isinstance(value, ast.Constant) else None


def _assigned(module: ast.Module, class_line: int | None) -> ast.expr | None:
    classes = (node for node in ast.walk(module) if isinstance(node, ast.ClassDef) and node.lineno == class_line)
    value = next((_value_of("view_template", node.body) for node in classes), None)
    return (_value_of(value.id, module.body) or value) if isinstance(value, ast.Name) else value


def _value_of(name: str, body: list[ast.stmt]) -> ast.expr | None:
    for statement in reversed(body):
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
            if isinstance(target, ast.Name) and target.id == name:
                return statement.value
    return None
