"""What a Python file imports, found without running it."""

import ast
from collections.abc import Iterator
from pathlib import Path


def imported_names(tree: ast.AST, package: str = "") -> Iterator[str]:
    """Dotted names that imports at any depth may load. `from a import b` gives `a` and `a.b`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [package.rsplit(".", node.level - 1)[0]] if node.level else []
            module = ".".join(filter(None, [*base, node.module]))
            yield from (module, *(f"{module}.{alias.name}" for alias in node.names))


def module_files(folder: Path, name: str) -> Iterator[Path]:
    """The files under `folder` that importing `name` runs: its own and its packages'."""
    for part in filter(None, name.split(".")):
        folder = folder / part
        yield from (file for file in (folder / "__init__.py", folder.with_suffix(".py")) if file.is_file())
