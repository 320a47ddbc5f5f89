"""The register of sources."""

import importlib
from collections.abc import Callable
from pathlib import Path

from stages.errors import UserError
from stages.settings.dataset import Source
from stages.storage.dataset import Dataset

# Modules with `load(source, path, note)`. They are imported on use, as some need slow libraries.
SOURCES = {
    "generator": "stages.sources.generator",
    "table": "stages.sources.table",
    "series": "stages.sources.series",
    "mnist": "stages.sources.mnist",
    "images": "stages.sources.images",
}


def load_source(source: Source, note: Callable[[str], None] = print) -> Dataset:
    """Read a source. `note` is told of everything that was left out or looks wrong."""
    path = Path(source.path)
    if not path.exists():
        raise UserError(f"source.path: {path} does not exist; if DVC tracks it, run `dvc pull`")
    return importlib.import_module(SOURCES[source.kind]).load(source, path, note)
