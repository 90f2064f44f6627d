"""What an app's file does when it runs as a script, read from its syntax tree."""

import ast
import functools
import symtable
import traceback
from pathlib import Path

from cutline_host import sources
from cutline_host.places import Place


def loops_on_input(file: Path) -> bool:
    loops = [node for node in ast.walk(_tree(file)) if isinstance(node, ast.While)]
    return any(isinstance(node, ast.Name) and node.id == "input" for loop in loops for node in ast.walk(loop))


def is_under_main(error: BaseException, file: Path) -> bool:
    """Whether an error came out of the `if __name__ == "__main__"` block, so that the rest of the file has run."""
    lines = (line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == str(file))
    line = next(lines, None)
    return line is not None and any(
        isinstance(node, ast.If) and "__main__" in ast.unparse(node.test) and node.lineno <= line
        for node in _tree(file).body
    )


def binds(file: Path, name: str) -> bool:
    """Whether its top level defines, assigns or imports a name."""
    table = symtable.symtable(ast.unparse(_tree(file)), str(file), "exec")
    return any(symbol.get_name() == name and symbol.is_local() for symbol in table.get_symbols())


def assignment(file: Path, name: str) -> Place:
    for node in ast.walk(_tree(file)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == name:
            return Place(str(file), node.lineno)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name == name:
            return Place(str(file), node.lineno)
    return Place(str(file))


@functools.cache
def _tree(file: Path) -> ast.Module:
    return ast.parse(sources.read(str(file)), str(file))
