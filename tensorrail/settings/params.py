"""Read `params.yaml`, and turn each mistake in it into one line."""

import copy
import difflib
import functools
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from tensorrail.errors import UserError
from tensorrail.settings.dataset import DatasetSettings, Source
from tensorrail.settings.section import Section, suggest

GROUPS = ("datasets", "experiments")
Block = TypeVar("Block", bound=Section)


def read_params(path: Path) -> dict[str, Any]:
    """The file as plain mappings. Only the names are checked, so one bad block stops no other."""
    try:
        params = copy.deepcopy(_parsed(path.read_bytes(), str(path)))
    except YAMLError as error:
        raise UserError(f"{path.name} is not valid YAML: {' '.join(str(error).split())}") from error
    for group in GROUPS:
        if not isinstance(params, dict) or not isinstance(params.get(group), dict):
            raise UserError(f"{path.name} needs a mapping named {group!r}; an empty one is `{group}: {{}}`")
        for name in params[group]:
            check_name(name)
    for key in params.keys() - GROUPS:  # Others may be for the user's own DVC stages.
        if near := difflib.get_close_matches(str(key).lower(), GROUPS, n=1, cutoff=0.75):
            raise UserError(f"{path.name}: unknown key {key!r}; did you mean {near[0]!r}?")
    return params


@functools.lru_cache(maxsize=4)
def _parsed(content: bytes, name: str) -> Any:
    """Parsing a hundred experiments takes a third of a second, and a command reads them many times."""
    stream = io.BytesIO(content)
    stream.name = name  # Given a stream, an error names it and quotes none of its text.
    return YAML(typ="safe").load(stream)


def check_name(name: object) -> None:
    """Names become folders, shell words and DVC stage names; DVC skips a number without a word."""
    if not isinstance(name, str) or not re.fullmatch(r"[^\W\d][\w-]{0,99}", name):
        raise UserError(f"bad name {name!r}: start with a letter, then use letters, digits, _ and - alone")


def parse_dataset(params: dict[str, Any], name: str) -> DatasetSettings:
    settings = parse_block(DatasetSettings, params, "datasets", name)
    path = Path(settings.source.path)
    if path.is_absolute() or path.parts[:1] in [("..",), ("~",)]:
        raise UserError(
            f"datasets.{name}.source.path: {path} is outside the workspace, so it would not be versioned; "
            "copy it into data/raw, or use `tensorrail add`"
        )
    return settings


def parse_source(source: dict[str, Any]) -> Source:
    """A source on its own, which may be anywhere."""
    block = {"source": source, "split": {}, "normalize": {}}
    return parse_block(DatasetSettings, {"datasets": {"new": block}}, "datasets", "new").source


def dataset_of(params: dict[str, Any], experiment: str) -> str:
    name = _block(params, "experiments", experiment).get("dataset")
    if not isinstance(name, str) or name not in params["datasets"]:
        hint = suggest(str(name), params["datasets"])
        raise UserError(f"experiments.{experiment}.dataset: no dataset is named {name!r}; {hint}")
    return name


def parse_section(kind: type[Block], params: dict[str, Any], experiment: str, section: str) -> Block:
    """One section of an experiment, for a stage that needs no other."""
    return _validated(
        kind, _block(params, "experiments", experiment).get(section), "experiments", experiment, section
    )


def parse_block(kind: type[Block], params: dict[str, Any], group: str, name: str) -> Block:
    return _validated(kind, _block(params, group, name), group, name)


def _block(params: dict[str, Any], group: str, name: str) -> dict[str, Any]:
    if name not in params[group]:
        raise UserError(f"{group} has no block named {name!r}; {suggest(name, params[group])}")
    if not isinstance(block := params[group][name], dict):
        raise UserError(f"{group}.{name}: should be a mapping, found {block!r}")
    return block


def _validated(kind: type[Block], given: Any, *place: str) -> Block:
    try:
        return kind.model_validate(given)
    except ValidationError as failure:
        error = failure.errors()[0]
        raise UserError(f"{'.'.join([*place, *_keys(given, error['loc'])])}: {explain(error)}") from failure


def _keys(given: Any, location: tuple[int | str, ...]) -> Iterator[str]:
    """pydantic's path to a mistake, without the kinds that it puts in."""
    kind = None
    for key in location:
        if key == kind:
            kind = None
            continue
        if not isinstance(given, dict | list) or (isinstance(given, list) and isinstance(key, str)):
            return  # It goes on to name each type of a union.
        yield str(key)
        given = given.get(key) if isinstance(given, dict) else given[int(key)]
        kind = given.get("kind") if isinstance(given, dict) else None


def explain(error: Any) -> str:
    match error["type"]:
        case "value_error":
            return str(error["ctx"]["error"])
        case "missing":
            return "is missing"
        case "union_tag_not_found":
            return "needs a `kind`"
        case "union_tag_invalid":
            kinds = re.findall(r"\w+", error["ctx"]["expected_tags"])
            return f"unknown kind {error['ctx']['tag']!r}; {suggest(error['ctx']['tag'], kinds)}"
        case "model_type" | "model_attributes_type":
            return f"should be a mapping (an empty one is {{}}), found {error['input']!r}"
    return f"{error['msg'].removeprefix('Input ')}, found {error['input']!r}"
