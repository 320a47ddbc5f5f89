"""Put raw data under DVC, and never lose a version of it."""

from pathlib import Path

from tensorrail.errors import UserError
from tensorrail.orchestration.dvc_internals import Pipeline


def require_saved(pipeline: Pipeline, path: Path) -> None:
    """Refuse to go on towards replacing data of which DVC has no copy."""
    if path.exists() and not pipeline.is_recorded(path):
        name = path.relative_to(pipeline.root)
        raise UserError(f"{name} was not replaced, as DVC has no copy of it as it is now; `dvc add` it")
