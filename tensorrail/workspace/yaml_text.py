"""Edit YAML and keep its author's comments and layout."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML


def load_yaml(source: str | Path) -> Any:
    """A ruamel.yaml document, which knows the line of each key."""
    return _yaml().load(source)


def dump_yaml(document: Any) -> str:
    _yaml().dump(document, text := io.StringIO())
    return text.getvalue()


def block_end(lines: list[str], start: int) -> int:
    """The line after the last setting that belongs to the key on line `start`."""
    end = start + 1
    for number, line in enumerate(lines[end:], end):
        if line.strip() and not line.lstrip().startswith("#"):
            if _indent(line) <= _indent(lines[start]):
                break
            end = number + 1
    return end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 10_000
    return yaml
