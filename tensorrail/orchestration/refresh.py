"""Bring a data file up to date with the URL that it came from."""

import filecmp
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tensorrail.data.sources.download import download
from tensorrail.errors import UserError
from tensorrail.orchestration.dvc_internals import locked_pipeline
from tensorrail.orchestration.raw_data import require_saved
from tensorrail.settings.dataset import SeriesSource, TableSource
from tensorrail.settings.experiment import parse_experiment
from tensorrail.settings.params import parse_dataset, read_params
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

FileSource = TableSource | SeriesSource


def url_sources(experiments: Sequence[str]) -> dict[str, FileSource]:
    """By dataset, the sources with a URL that `experiments` use, or all of them if none is named."""
    params = read_params(root() / paths.PARAMS)
    datasets = [] if experiments else list(params["datasets"])
    sources = {}
    # A bad block is left for its own stage to report, so that it stops nothing else.
    for name in experiments:
        with suppress(UserError):
            datasets.append(parse_experiment(params, name).dataset)
    for name in datasets:
        with suppress(UserError):
            source = parse_dataset(params, name).source
            if isinstance(source, FileSource) and source.url:
                sources[name] = source
    return sources


def refresh(source: FileSource) -> bool:
    """Say whether the content changed. On any failure the file is left as it was."""
    assert source.url
    path = root() / source.path
    with tempfile.TemporaryDirectory(dir=root() / paths.SCRATCH) as folder:
        fetched = Path(folder, path.name)
        download(source.url, fetched)
        if path.exists() and filecmp.cmp(fetched, path, shallow=False):
            return False
        _check_readable(source, fetched)
        _replace(path, fetched)
    return True


def _check_readable(source: FileSource, fetched: Path) -> None:
    from tensorrail.data.sources.load import load_source  # Imports pandas, which most runs can do without.

    try:
        load_source(source.model_copy(update={"path": str(fetched)}), note=lambda _: None)
    except UserError as error:
        cause = str(error).replace(str(fetched), fetched.name)
        raise UserError(f"download of {source.url} can't be read: {cause}") from error


def _replace(path: Path, fetched: Path) -> None:
    with locked_pipeline(root()) as pipeline:
        require_saved(pipeline, path)
        path.parent.mkdir(parents=True, exist_ok=True)
        fetched.replace(path)
        pipeline.add(path)
