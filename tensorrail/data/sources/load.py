"""The register of sources."""

import importlib
from collections.abc import Callable
from pathlib import Path

from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.settings.dataset import Source

# Modules with `load(source, path, note)`. They are imported on use, as some need slow libraries.
SOURCES = {
    "generator": "tensorrail.data.sources.generator",
    "table": "tensorrail.data.sources.table",
    "series": "tensorrail.data.sources.series",
    "mnist": "tensorrail.data.sources.mnist",
    "images": "tensorrail.data.sources.images",
}


def load_source(source: Source, note: Callable[[str], None] = print) -> Dataset:
    """Read a source. `note` is told of everything that was left out or looks wrong."""
    path = Path(source.path)
    if not path.exists():
        raise UserError(f"source.path: {path} does not exist; if DVC tracks it, run `dvc pull`")
    return importlib.import_module(SOURCES[source.kind]).load(source, path, note)
