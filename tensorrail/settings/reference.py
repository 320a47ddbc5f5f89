"""Write docs/settings.md from the settings' types: `python -m tensorrail.settings.reference`."""

import inspect
import json
import types
from pathlib import Path
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from tensorrail.settings import dataset, model, networks
from tensorrail.settings.evaluate import Evaluate
from tensorrail.settings.origin import Origin
from tensorrail.settings.reading import Reading
from tensorrail.settings.section import Section
from tensorrail.settings.train import Train
from tensorrail.settings.window import Window

PAGE = Path(__file__).parents[2] / "docs" / "settings.md"
WORDS = {
    int: "whole number",
    float: "number",
    str: "text",
    bool: "true, false",
    list: "list",
    dict: "mapping",
}
OPENING = """\
# Settings

`params.yaml` has two groups of named blocks. **Every block needs all of its sections**; write `{}` for one
that keeps its defaults.

| Group | Sections of each block |
|---|---|
| `datasets` | `source`, `split`, `normalize` |
| `experiments` | `dataset` (a dataset's name), `window`, `model`, `train`, `evaluate` |

A dataset may also have `refresh` and `refresh_predict`, which [share their keys](#refresh).

A name starts with a letter and has only letters, digits, `_` and `-`. Paths start from the workspace's root.
Two limits come from DVC: put a value that looks like a date in quotes, and use no YAML anchors, which break
`dvc exp run -S`. A layer is at most 16,384 wide, and a window or a forecast 10,000 steps long.

`python -m tensorrail.settings.reference` writes this page from the types in `tensorrail/settings/`.
"""
SECTIONS: dict[str, list[type[Section]]] = {
    "source": [*get_args(dataset.Source), Reading],
    "split": [dataset.Split],
    "normalize": [dataset.Normalize],
    "refresh": [Origin],
    "window": [Window],
    "model": [networks.NetworkSettings, *get_args(get_args(model.ModelSettings)[0])],
    "train": [Train],
    "evaluate": [Evaluate],
}
SHARED = {
    Reading: "How a `table` or `series` file is read",
    networks.NetworkSettings: "Every built-in network",
}


def render() -> str:
    parts = [OPENING]
    for name, kinds in SECTIONS.items():
        parts.append(f"## {name}\n")
        parts += [_describe(kind, others=[other for other in kinds if other is not kind]) for kind in kinds]
    return "\n".join(parts)


def _describe(section: type[Section], others: list[type[Section]]) -> str:
    """A section's own keys. Those that it shares with another one on the page stand there."""
    bases = [base for base in others if issubclass(section, base)]
    listed = {"kind", *(key for base in bases for key in base.model_fields)}
    lines = []
    if others:
        lines += [f"### {SHARED.get(section) or 'kind: ' + _kinds(section)}", ""]
    if others and section not in SHARED:
        also = [f"It has the keys of {_kinds(base)} too." for base in bases if base not in SHARED]
        lines += [" ".join([inspect.getdoc(section) or "", *also]), ""]
    rows = [_row(key, field) for key, field in section.model_fields.items() if key not in listed]
    return "\n".join(
        lines + ["| Key | Values | Default | Meaning |", "|---|---|---|---|", *rows, ""] * bool(rows)
    )


def _kinds(section: type[Section]) -> str:
    return _values(section.model_fields["kind"].annotation)


def _row(key: str, field: FieldInfo) -> str:
    default = (
        "required" if field.is_required() else "" if field.default is None else json.dumps(field.default)
    )
    return f"| `{key}` | {_values(field.annotation)} | {default.strip(chr(34))} | {field.description} |"


def _values(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return ", ".join(f"`{value}`" for value in arguments)
    if origin in (Annotated, Union, types.UnionType):  # Limits, or None, beside the first.
        return _values(arguments[0])
    return WORDS[origin or annotation]


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
