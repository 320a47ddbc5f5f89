"""Fetch one URL into one file."""

from pathlib import Path

import requests
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

from tensorrail.errors import DownloadError, UserError

MAX_BYTES = 4 * 2**30
TIMEOUT_SECONDS = 30


def download(url: str, destination: Path) -> None:
    """Write the body at `url` to `destination`, which is left as it was on any failure."""
    partial = destination.with_name(f"{destination.name}.partial")
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
            response.raise_for_status()
            _save(response, partial, label=destination.name)
        with partial.open("rb") as file:
            start = file.read(1024).lstrip().lower()
        if not start or start.startswith((b"<!doctype html", b"<html", b"<head", b"<body")):
            raise DownloadError(
                f"download of {url} gave {'an HTML page' if start else 'nothing'} instead of data"
            )
        partial.replace(destination)
    except requests.exceptions.ChunkedEncodingError as error:
        raise DownloadError(f"download of {url} was cut off") from error
    except requests.HTTPError as error:
        raise DownloadError(f"download of {url} failed with status {response.status_code}") from error
    except requests.RequestException as error:
        raise DownloadError(f"download of {url} failed: {type(error).__name__}") from error
    finally:
        partial.unlink(missing_ok=True)


def _save(response: requests.Response, path: Path, label: str) -> None:
    announced = int(response.headers.get("Content-Length", 0))
    columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn()
    with path.open("wb") as file, Progress(*columns, console=Console(stderr=True)) as progress:
        task = progress.add_task(label, total=announced or None)
        for block in response.iter_content(2**18):
            if max(announced, file.tell()) > MAX_BYTES:
                raise UserError(f"download of {response.url} is past the limit of {MAX_BYTES // 2**30} GiB")
            progress.advance(task, file.write(block))
