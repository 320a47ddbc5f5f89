"""Which files of `custom/` a block of `params.yaml` uses."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tensorrail.workspace import paths
from tensorrail.workspace.imports import imported_names, module_files

Files = dict[str, bytes]  # By path from the workspace's root.


def used_files(root: Path, settings: Any) -> Files:
    """The files that `settings` names at any depth, and all that they import or name in turn."""
    found: Files = {}
    waiting = [file for name in _named(settings) for file in _with_contents(root / name)]
    while waiting:
        file = waiting.pop()
        if (name := file.relative_to(root).as_posix()) not in found and file.is_file():
            found[name] = file.read_bytes()
            if file.suffix == ".py":
                waiting += _reached(root, file, found[name])
    return dict(sorted(found.items()))


def is_custom_path(text: str) -> bool:
    return text.endswith(".py") and _is_inside(text)


def _is_inside(text: str) -> bool:
    return paths.CUSTOM in Path(text).parents and ".." not in Path(text).parts


def _named(settings: Any) -> Iterator[str]:
    if isinstance(settings, dict | list):
        for value in settings.values() if isinstance(settings, dict) else settings:
            yield from _named(value)
    elif isinstance(settings, str) and _is_inside(settings):
        yield settings


def _with_contents(path: Path) -> Iterator[Path]:
    return (each for each in (path, *path.rglob("[!.]*")) if each.suffix != ".pyc")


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
            yield from _with_contents(other)
