"""Check the settings before any work starts.

DVC can't: it stumbles over some mistakes, and sees no change in a key that no stage reads.
"""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from tensorrail.errors import UserError
from tensorrail.settings.experiment import parse_experiment
from tensorrail.settings.params import GROUPS, parse_dataset, read_params
from tensorrail.settings.section import suggest
from tensorrail.settings.urls import refuse_secrets
from tensorrail.workspace import paths


def check_settings(root: Path, names: Sequence[str]) -> list[str]:
    """Check the experiments `names` and their datasets, or every block if there is none.

    Returns the experiments that were checked.
    """
    params = read_params(root / paths.PARAMS)
    refuse_secrets(params)  # First, as another message could quote the URL.
    for group in GROUPS:
        _refuse_mixed_keys(params[group], group)
    chosen = choose(names, params["experiments"])
    used = [parse_experiment(params, name).dataset for name in chosen]
    for dataset in used if names else params["datasets"]:
        parse_dataset(params, dataset)
    return chosen


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and jobs < 1:
        raise UserError(f"--jobs should be at least 1, found {jobs}")


def choose(names: Sequence[str], experiments: Collection[str]) -> list[str]:
    """`names`, each of which must be among `experiments`, or all of those if there is none."""
    for name in names:
        if name not in experiments:
            raise UserError(f"no experiment is named {name!r}; {suggest(name, experiments)}")
    return list(dict.fromkeys(names or experiments))


def _refuse_mixed_keys(value: Any, place: str) -> None:
    """In any block, they crash DVC as it sorts them. YAML reads `{steps: 10,000}` as having a key 0."""
    if isinstance(value, dict):
        if 0 < len(odd := [key for key in value if not isinstance(key, str)]) < len(value):
            raise UserError(
                f"{place}: unexpected key {odd[0]}; write numbers without commas, and quote such a key"
            )
        for key, inner in value.items():
            _refuse_mixed_keys(inner, f"{place}.{key}")
    elif isinstance(value, list):
        for inner in value:
            _refuse_mixed_keys(inner, place)
