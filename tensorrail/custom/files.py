"""Which files of `custom/` a block of `params.yaml` uses."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tensorrail.workspace import paths
from tensorrail.workspace.imports import imported_names, module_files

Files = dict[str, bytes]  # By path from the workspace's root.


def used_files(root: Path, settings: Any) -> Files:
    """The Python files that `settings` names at any depth, and all that they import or name in turn."""
    found: Files = {}
    waiting = [root / name for name in _named(settings)]
    while waiting:
        file = waiting.pop()
        if (name := file.relative_to(root).as_posix()) not in found and file.is_file():
            found[name] = file.read_bytes()
            if file.suffix == ".py":
                waiting += _reached(root, file, found[name])
    return dict(sorted(found.items()))


def is_custom_path(text: str) -> bool:
    path = Path(text)
    return path.suffix == ".py" and path.is_relative_to(paths.CUSTOM) and ".." not in path.parts


def _named(settings: Any) -> Iterator[str]:
    if isinstance(settings, dict):
        for value in settings.values():
            yield from _named(value)
    elif isinstance(settings, str) and is_custom_path(settings):
        yield settings


def _reached(root: Path, file: Path, source: bytes) -> Iterator[Path]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # The stage that runs it shows the line.
        return
    folder, module = root / paths.CUSTOM, file.relative_to(root).with_suffix("").parts
    for name in (".".join(module), *imported_names(tree, package=".".join(module[:-1]))):
        yield from module_files(folder, name.removeprefix(f"{paths.CUSTOM}."))
    yield folder / "__init__.py"
    texts = {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    for other in folder.rglob("[!.]*"):
        # Data, such as pretrained weights, is found by the name of its file or folder in a string.
        spellings = {other.name, *(other.relative_to(start).as_posix() for start in (root, folder))}
        if not texts.isdisjoint(spellings | {f"{spelling}/" for spelling in spellings}):
            yield from (path for path in (other, *other.rglob("[!.]*")) if path.suffix != ".pyc")
