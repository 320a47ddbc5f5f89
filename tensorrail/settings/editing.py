"""Change `params.yaml` and keep the user's comments and layout."""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from tensorrail.errors import UserError
from tensorrail.files import write_whole
from tensorrail.workspace import paths
from tensorrail.workspace.root import root
from tensorrail.workspace.yaml_text import block_end, dump_yaml, load_yaml

LINE_WIDTH = 110


def params_text() -> str:
    return (root() / paths.PARAMS).read_text(encoding="utf-8")


def rewrite_params(change: Callable[[str], str]) -> None:
    """Change the text as it is at this moment, so that no edit made since an earlier look is lost."""
    with _sole_editor():
        write_whole(root() / paths.PARAMS, change(params_text()))


@contextmanager
def edit_params() -> Iterator[Any]:
    """The file as a ruamel.yaml document, written back if the block ends without an error."""
    with _sole_editor(), edit_yaml(root() / paths.PARAMS) as document:
        yield document


@contextmanager
def edit_yaml(path: Path) -> Iterator[Any]:
    document = load_yaml(path)
    yield document
    write_whole(path, dump_yaml(document))


def with_block(text: str, group: str, name: str, block: dict[str, Any]) -> str:
    """The text with a block added at the end of a group. Lines are spliced, so no other one changes."""
    lines, document = (text.rstrip("\n") + "\n").splitlines(keepends=True), load_yaml(text)
    start, blocks = document.lc.key(group)[0], _blocks(document, group)
    if not blocks:
        lines[start] = lines[start].replace(" {}", "", 1)
    indent = blocks.lc.key(next(iter(blocks)))[1] if blocks else 2
    lines.insert(block_end(lines, start), textwrap.indent(dump_yaml({name: _short(block)}), " " * indent))
    return "".join(lines)


def without_block(text: str, group: str, name: str) -> str:
    lines, document = text.splitlines(keepends=True), load_yaml(text)
    blocks = _blocks(document, group)
    start = blocks.lc.key(name)[0]
    del lines[start : block_end(lines, start)]
    if len(blocks) == 1:
        heading = document.lc.key(group)[0]
        lines[heading] = lines[heading].replace(":", ": {}", 1)
    return "".join(lines)


def _sole_editor() -> FileLock:
    return FileLock(root() / paths.SCRATCH / "params.lock")


def _blocks(document: Any, group: str) -> Any:
    if document[group] and document[group].fa.flow_style():
        raise UserError(f"params.yaml has all its {group} inside {{…}}; give each a line of its own")
    return document[group]


def _short(block: dict[str, Any]) -> Any:
    """Each section on one line where it fits, and each list on one line always."""
    document = load_yaml(dump_yaml(block))
    for section in filter(lambda value: isinstance(value, dict), document.values()):
        lists: list[Any] = [value for value in section.values() if isinstance(value, list)]
        for flowing in [*lists, section] if len(str(dict(section))) < LINE_WIDTH + 20 else lists:
            flowing.fa.set_flow_style()
    return document
