"""Get a private copy of what an origin holds now."""

import time
from pathlib import Path

from tensorrail.data.sources.download import download
from tensorrail.errors import DownloadError, UserError
from tensorrail.files import file_states
from tensorrail.orchestration.raw_data import copy_data
from tensorrail.settings.origin import Origin
from tensorrail.workspace.root import root


def fetch_patiently(origin: Origin, destination: Path) -> bool:
    """As `fetch`, with further tries."""
    for delay in DownloadError.retry_delays_seconds:
        try:
            return fetch(origin, destination)
        except DownloadError:
            time.sleep(delay)
    return fetch(origin, destination)


def fetch(origin: Origin, destination: Path) -> bool:
    """False where a query gave no rows, and so no file."""
    if origin.query and origin.connection:
        from tensorrail.data.sources.database import run_query  # SQLAlchemy and pandas are slow to import.

        return run_query(origin.query, origin.connection, destination)
    if origin.url:
        download(origin.url, destination)
    else:
        _copy_at_rest(local_path(origin), destination)
    return True


def local_path(origin: Origin) -> Path:
    path = root() / Path(str(origin.path)).expanduser()
    if not path.exists():
        raise UserError(f"{origin} does not exist")
    if root().is_relative_to(path.resolve()):
        raise UserError(f"{origin} holds the workspace itself; name the folder of the data")
    return path


def _copy_at_rest(path: Path, destination: Path) -> None:
    before = file_states(path)
    copy_data(path, destination)
    if file_states(path) != before:
        raise DownloadError(f"{path} was being written while it was copied")
