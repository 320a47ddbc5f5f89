"""Fetch one URL into one file."""

import gzip
import logging
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import requests
import urllib3
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

from tensorrail.errors import DownloadError, UserError
from tensorrail.files import whole_file
from tensorrail.settings.urls import filled_in, redacted

MAX_BYTES = 4 * 2**30
BLOCK_BYTES = 2**18
TIMEOUT_SECONDS = 30
GZIP = b"\x1f\x8b"

logging.getLogger("urllib3").setLevel(logging.ERROR)  # Its warnings quote the URL.


def download(url: str, destination: Path) -> None:
    """Write the body at `url` to `destination`, which is left as it was on any failure.

    No error shows a secret. None has a cause either, as the libraries' messages quote the URL.
    """
    address = filled_in(url)
    try:
        with whole_file(destination) as partial:
            _fetch(address, partial, destination.name)
    except UserError as error:
        raise type(error)(f"download of {redacted(url)} {error}") from None
    except (urllib3.exceptions.ProtocolError, EOFError, gzip.BadGzipFile, zlib.error):
        raise DownloadError(f"download of {redacted(url)} was cut off or damaged") from None
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise DownloadError(f"download of {redacted(url)} failed: {type(error).__name__}") from None


def _fetch(address: str, path: Path, name: str) -> None:
    headers = {"Accept-Encoding": "gzip"}
    with requests.get(address, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        if not response.ok:
            raise DownloadError(f"failed with status {response.status_code}")
        # urllib3 would unpack gzip too, but takes a stream that ends early for a whole one.
        packed = response.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip")
        size = response.raw.length_remaining
        _check_size(size or 0)
        _save(_with_progress(response.raw.stream(BLOCK_BYTES, decode_content=not packed), size, name), path)
    if packed:
        _unpack(path, keep_gzip=name.endswith(".gz"))
    else:
        _check_is_data(path)


def _unpack(path: Path, keep_gzip: bool) -> None:
    """Some servers pack a .gz file again, and others name its own packing as the encoding."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder, gzip.open(path) as file:
        _save(iter(lambda: file.read(BLOCK_BYTES), b""), unpacked := Path(folder, "unpacked"))
        _check_is_data(unpacked)
        if not keep_gzip or _start(unpacked).startswith(GZIP):
            unpacked.replace(path)


def _with_progress(blocks: Iterable[bytes], size: int | None, label: str) -> Iterator[bytes]:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn()
    with Progress(*columns, console=Console(stderr=True)) as progress:
        task = progress.add_task(label, total=size)
        for block in blocks:
            progress.advance(task, len(block))
            yield block


def _save(blocks: Iterable[bytes], path: Path) -> None:
    with path.open("wb") as file:
        for block in blocks:
            file.write(block)
            _check_size(file.tell())


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"is past the limit of {MAX_BYTES // 2**30} GiB")


def _check_is_data(path: Path) -> None:
    start = _start(path).lstrip().lower()
    if not start or start.startswith((b"<!doctype html", b"<html", b"<head", b"<body")):
        raise DownloadError(f"gave {'an HTML page' if start else 'nothing'} instead of data")


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1024)
