"""Bring a data file up to date with the URL that it came from."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tensorrail.data.sources.download import download
from tensorrail.errors import UserError
from tensorrail.orchestration.dvc_internals import locked_pipeline
from tensorrail.orchestration.raw_data import same_content, store
from tensorrail.settings.dataset import SeriesSource, TableSource
from tensorrail.settings.experiment import parse_experiment
from tensorrail.settings.params import parse_dataset, read_params
from tensorrail.settings.urls import refuse_secrets
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

FileSource = TableSource | SeriesSource


def url_sources(experiments: Sequence[str]) -> dict[str, FileSource]:
    """By dataset, the sources with a URL that `experiments` use, or all of them if none is named."""
    params = read_params(root() / paths.PARAMS)
    refuse_secrets(params)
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


def refresh(source: FileSource, force: bool = False) -> bool:
    """Say whether the content changed. On any failure the file is left as it was.

    `force` takes data that looks broken beside the old, as long as it can be read.
    """
    assert source.url
    home = root() / source.path
    (scratch := root() / paths.SCRATCH).mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        download(source.url, fetched := Path(folder, home.name))
        if same_content(fetched, home):
            return False
        with locked_pipeline(root()) as pipeline:
            _check(source, home, fetched, force)
            store(pipeline, fetched, home)
    return True


def _check(source: FileSource, home: Path, fetched: Path, force: bool) -> None:
    # They import pandas, which most runs can do without.
    from tensorrail.data.changes import check_against_old
    from tensorrail.data.sources.load import load_source

    try:
        dataset = load_source(source.model_copy(update={"path": str(fetched)}), note=lambda _: None)
    except UserError as error:
        cause = str(error).replace(str(fetched), fetched.name)
        raise UserError(f"the new data for {source.path} can't be read: {cause}") from error
    if not force:
        check_against_old(source, home, dataset, fetched)
