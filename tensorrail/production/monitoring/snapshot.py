"""The data that true values are read from: the source file, unless a round would refuse it."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tensorrail.data.changes import FORCE_ADVICE, check_new_data
from tensorrail.errors import UserError
from tensorrail.orchestration.dvc_internals import open_pipeline
from tensorrail.orchestration.raw_data import pointer
from tensorrail.production.fetching import require_experiment
from tensorrail.settings.dataset import Source
from tensorrail.settings.params import dataset_of, parse_dataset, read_params
from tensorrail.workspace import paths
from tensorrail.workspace.root import root


def source_of(name: str) -> Source:
    require_experiment(name)
    params = read_params(root() / paths.PARAMS)
    return parse_dataset(params, dataset_of(params, name)).source


def located(path: str, setting: str = "source.path") -> Path:
    if not (file := root() / Path(path).expanduser()).exists():
        raise UserError(f"{setting}: {path} does not exist; if DVC tracks it, run `dvc pull`")
    return file


@contextmanager
def accepted(source: Source) -> Iterator[Path]:
    """A file that was written over the snapshot gets a round's checks. If it fails, DVC's copy is given."""
    file = located(source.path)
    with tempfile.TemporaryDirectory() as folder:
        if _copied_if_overwritten(file, recorded := Path(folder, file.name)):
            try:
                check_new_data(source, recorded, file, force=False)
            except UserError as error:
                cause = str(error).removesuffix(FORCE_ADVICE)
                print(f"Using {source.path} as DVC recorded it, since {cause}.", file=sys.stderr)
                file = recorded
        yield file


def _copied_if_overwritten(file: Path, copy: Path) -> bool:
    if pointer(file).exists():
        with open_pipeline(root()) as pipeline:
            if pipeline.differs(file):
                pipeline.copy_recorded(file, copy)
    return copy.exists()
