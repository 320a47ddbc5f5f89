"""Migrate the one default of 0.1.0's `params.yaml` whose meaning has changed.

A table with no `task` and a target of a few whole numbers was a regression, and would now be classified.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tensorrail.data.reading.table import read_table
from tensorrail.data.sources.targets import infer_task
from tensorrail.errors import UserError
from tensorrail.settings.dataset import TableSource
from tensorrail.settings.editing import edit_yaml
from tensorrail.settings.params import parse_dataset, read_params
from tensorrail.workspace import paths


def keep_regressions(root: Path) -> list[str]:
    """Write `task: regression` for each such dataset. Returns their names."""
    if names := list(_would_change(root, read_params(root / paths.PARAMS))):
        with edit_yaml(root / paths.PARAMS) as document:
            for name in names:
                document["datasets"][name]["source"]["task"] = "regression"
    return names


def _would_change(root: Path, params: dict[str, Any]) -> Iterator[str]:
    for name in params["datasets"]:
        with suppress(UserError):  # The block's own stage reports it.
            source = parse_dataset(params, name).source
            if not isinstance(source, TableSource) or source.task:
                continue
            if (root / source.path).exists():
                target = read_table(root / source.path, source, [source.target]).frame[source.target]
                if (
                    target.dtype.kind == "f"
                    and target.nunique() > 2
                    and infer_task(target) == "classification"
                ):
                    yield name
            elif _was_scored_as_regression(root, params, name):
                yield name


def _was_scored_as_regression(root: Path, params: dict[str, Any], dataset: str) -> bool:
    """In a clone that has not pulled the data, the scores in git tell."""
    names = [
        name for name, block in params["experiments"].items() if block and block.get("dataset") == dataset
    ]
    files = [root / paths.REPORTS / name / "metrics.json" for name in names]
    return any(file.exists() and b'"rmse"' in file.read_bytes() for file in files)
