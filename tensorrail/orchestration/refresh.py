"""Bring a data file up to date with its origin, or take in what another job wrote over it."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tensorrail.errors import UserError
from tensorrail.orchestration import raw_data
from tensorrail.orchestration.dvc_internals import Pipeline, locked_pipeline
from tensorrail.orchestration.origins import fetch_patiently, local_path
from tensorrail.orchestration.raw_data import pointer, same_content
from tensorrail.settings.dataset import FileSource, GeneratorSource, SeriesSource, Source, TableSource
from tensorrail.settings.origin import Origin
from tensorrail.settings.params import dataset_of, parse_dataset, read_params
from tensorrail.settings.urls import refuse_secrets
from tensorrail.workspace import paths
from tensorrail.workspace.git import git
from tensorrail.workspace.root import root

FETCHED = paths.SCRATCH / "fetched"
NEW = "new data"


@dataclass(frozen=True)
class Feed:
    """A file or folder that a dataset reads. With no origin, it changes only where it lies."""

    dataset: str
    source: Source
    path: str
    origin: Origin | None
    to_predict: bool = False

    @property
    def label(self) -> str:
        return self.dataset + ".predict" * self.to_predict

    @property
    def in_place(self) -> bool:
        """Whether new data lands where a build reads it, before any check."""
        if self.origin and self.origin.path:
            return (root() / Path(self.origin.path).expanduser()).resolve() == (root() / self.path).resolve()
        return not self.origin


def feeds_of(experiments: Sequence[str]) -> list[Feed]:
    """Those that `experiments` use, or all of them if none is named."""
    params, feeds = read_params(root() / paths.PARAMS), []
    refuse_secrets(params)
    for name in dict.fromkeys(dataset_of(params, each) for each in experiments) or params["datasets"]:
        settings = parse_dataset(params, name)
        source = settings.source
        if settings.origin or (
            not isinstance(source, GeneratorSource) and pointer(root() / source.path).exists()
        ):
            feeds.append(Feed(name, source, source.path, settings.origin))
        if isinstance(source, TableSource) and source.predict:
            feeds.append(Feed(name, source, source.predict, settings.refresh_predict, to_predict=True))
    return feeds


def refresh(feed: Feed, force: bool = False) -> str | None:
    """Say what changed, if anything did. On any failure the file is left as it was. Run one at a time.

    `force` takes data that looks broken beside the old, as long as it can be read.
    """
    home, origin = root() / feed.path, None if feed.in_place else feed.origin
    raw_data.finish_interrupted(root())
    if origin and origin.path and same_content(local_path(origin), home):
        return None
    with _scratch() as folder:
        if not origin:
            with locked_pipeline(root()) as pipeline:
                return _take_in_place(pipeline, feed, folder / home.name, force)
        if not _fetch_rows(feed, origin, fetched := folder / home.name) or same_content(fetched, home):
            return None
        with locked_pipeline(root()) as pipeline:
            if origin.append and (home.exists() or pointer(home).exists()):
                return _append(pipeline, feed, fetched, force)
            if pointer(home).exists() and not (home.exists() or feed.to_predict or force):
                raise UserError(
                    f"{feed.path} is missing, so the new data can't be checked against it; run `dvc pull` "
                    "(without a remote, `dvc checkout`), or use --force"
                )
            if not _is_news(feed, home, fetched, force):
                return None
            raw_data.store(pipeline, fetched, home)
            return NEW


@contextmanager
def _scratch() -> Iterator[Path]:
    """Always the same folder, so that killed rounds don't pile up copies."""
    shutil.rmtree(folder := root() / FETCHED, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _fetch_rows(feed: Feed, origin: Origin, fetched: Path) -> bool:
    """A week may bring no rows to add or to predict. A whole dataset without any is broken."""
    has_rows = fetch_patiently(origin, fetched)
    if isinstance(feed.source, FileSource) and fetched.is_dir():
        raise UserError(f"{origin} is a folder, and {feed.path} a file; name the file")
    if isinstance(feed.source, FileSource) and (origin.append or feed.to_predict):
        return has_rows and not _is_empty_export(fetched, root() / feed.path, feed.source)
    if not has_rows:
        raise UserError(f"{origin} gave no rows")
    return True


def _is_empty_export(fetched: Path, home: Path, source: FileSource) -> bool:
    """A lone line that lacks most of the old columns' names is something else, such as a server's error."""
    from tensorrail.data.appending import is_header_alone
    from tensorrail.data.reading.table import header

    if not is_header_alone(fetched, source):
        return False
    if not home.exists():
        return True
    line = fetched.read_text(source.encoding, errors="replace").casefold()
    names = header(home, source)
    found = [name for name in names if re.search(rf"(?<!\w){re.escape(name.casefold())}(?!\w)", line)]
    return 2 * len(found) > len(names)


def _append(pipeline: Pipeline, feed: Feed, fetched: Path, force: bool) -> str | None:
    from tensorrail.data.appending import append_rows
    from tensorrail.data.changes import check_new_data

    assert isinstance(feed.source, TableSource | SeriesSource)
    home, joined = root() / feed.path, fetched.with_name(f"joined-{fetched.name}")
    if not home.exists():
        raise UserError(f"{feed.path} is missing, so there is nothing to append to; run `dvc pull`")
    with _reading(feed, fetched):
        appended = append_rows(feed.source, home, fetched, joined)
    if not appended:
        return None
    check_new_data(feed.source, home, joined, force, arrived=fetched)
    raw_data.store(pipeline, joined, home)
    return f"{NEW}: {appended}"


def _take_in_place(pipeline: Pipeline, feed: Feed, old: Path, force: bool) -> str | None:
    home = root() / feed.path
    if not pointer(home).exists():
        if not git(
            root(), "--literal-pathspecs", "ls-files", "--others", "--exclude-standard", "--", feed.path
        ):
            return None  # Git or a stage keeps it, or it is not there.
    elif not (home.exists() and pipeline.differs(home)):
        return None
    raw_data.require_current(pipeline, home)
    pipeline.copy_recorded(home, old)
    if not _is_news(feed, old, home, force):
        shutil.copyfile(old, copy := old.with_name(f"copy-{old.name}"))  # `old` may be a link to the cache.
        copy.replace(home)
        return None
    raw_data.store(pipeline, home, home)
    return NEW


def _is_news(feed: Feed, old: Path, new: Path, force: bool) -> bool:
    """Whether `new` has other rows than `old`. If it does, it must pass the checks."""
    # They import pandas, which most rounds can do without.
    from tensorrail.data.appending import cells_of, same_rows
    from tensorrail.data.changes import check_line_end, check_new_data

    if isinstance(source := feed.source, FileSource):
        if same_rows(old, new, source):
            return False
        if feed.to_predict:
            with _reading(feed, new):
                cells_of(new, source)
            if not force:
                check_line_end(feed.path, old, new)
            return True
    check_new_data(source, old, new, force)
    return True


@contextmanager
def _reading(feed: Feed, copy: Path) -> Iterator[None]:
    from tensorrail.data.changes import unreadable

    try:
        yield
    except UserError as error:
        raise unreadable(feed.path, copy, error) from error
