"""The stages of a `dvc.yaml`, changed line by line so that all around them stays as its author wrote it."""

import hashlib
import json
import re
import textwrap
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from ruamel.yaml import YAML, YAMLError

from tensorrail.errors import UserError
from tensorrail.workspace.yaml_text import block_end, load_yaml


def read_stages(text: str) -> dict[str, Any]:
    try:
        return dict(YAML(typ="safe").load(text)["stages"])
    except (YAMLError, KeyError, TypeError, ValueError) as error:
        raise UserError("dvc.yaml is not valid YAML with a mapping named `stages`; mend it first") from error


def stage_hashes(text: str) -> dict[str, str]:
    """Of what each stage means. `dvc stage add` lays the whole file out anew, and that is no edit."""
    return {
        name: hashlib.sha256(json.dumps(stage, sort_keys=True, default=str).encode()).hexdigest()
        for name, stage in read_stages(text).items()
    }


def without_stage(text: str, name: str, comment: bool = False) -> str:
    """With `comment`, the comment above the stage goes too."""
    if name not in read_stages(text):
        return text
    lines = text.splitlines(keepends=True)
    above, start, end = _span(text, name)
    while end < len(lines) and not lines[end].strip():
        end += 1
    return "".join(lines[: above if comment else start] + lines[end:])


def with_stages(text: str, names: Collection[str], source: str) -> str:
    """`text` with the named stages as `source` has them, or without those that it lacks."""
    new = read_stages(source)
    wanted = {name: stage for name, stage in read_stages(text).items() if name not in names}
    wanted |= {name: new[name] for name in names if name in new}
    with suppress(UserError, YAMLError, KeyError, StopIteration):
        for name in names:
            text = _with_stage(text, name, source) if name in new else without_stage(text, name)
        if read_stages(text) == wanted:
            return text
    raise UserError(
        "the release's stages in dvc.yaml can't be replaced without changing yours; "
        "write each stage as a plain block, with no anchor in the release's, then upgrade"
    )


def _with_stage(text: str, name: str, source: str) -> str:
    """Comments inside a stage that is replaced move above it. A new stage comes first."""
    lines, stages = text.splitlines(keepends=True), load_yaml(text)["stages"]
    above, start, end = _span(source, name)
    new = source.splitlines(keepends=True)[start if name in stages else above : end]
    first, indent = stages.lc.key(next(iter(stages)))
    if name in stages:
        _, start, end = _span(text, name)
        comments = re.findall(r"(?:^|\s)(#.*)", "".join(lines[start:end]))
        before, after = "".join(f"{comment}\n" for comment in comments), ""
    else:
        start = end = _comment_start(lines, first)
        before, after = "", "\n"
    block = textwrap.indent(before + textwrap.dedent("".join(new)), " " * indent) + after
    return "".join([*lines[:start], block, *lines[end:]])


def _span(text: str, name: str) -> tuple[int, int, int]:
    """The numbers of the line where a stage's comment starts, of its first line, and of the one after it."""
    lines = text.splitlines()
    start = load_yaml(text)["stages"].lc.key(name)[0]
    return _comment_start(lines, start), start, block_end(lines, start)


def _comment_start(lines: list[str], number: int) -> int:
    while number and lines[number - 1].lstrip().startswith("#"):
        number -= 1
    return number
