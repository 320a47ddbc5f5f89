"""The code and data of a sweep, as they were when it started."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from tensorrail.errors import UserError
from tensorrail.orchestration.programs import ROOT
from tensorrail.workspace import paths

MAX_BYTES = 3 * 2**29  # Sending takes about five times as much memory.
LIBRARIES = ("tensorflow", "keras", "numpy")


@dataclass(frozen=True)
class Parcel:
    """Files by their path in a trainer's folder, and the versions of the libraries that decide a score."""

    files: dict[str, bytes]
    libraries: dict[str, str]

    def fingerprint(self) -> str:
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
        return hashlib.sha256(json.dumps([digests, self.libraries], sort_keys=True).encode()).hexdigest()[:16]


def pack(dataset: str) -> Parcel:
    paths = {path.relative_to(ROOT).as_posix(): path for path in _files(dataset)}
    paths["trainer.py"] = Path(__file__).with_name("trainer.py")
    if (size := sum(path.stat().st_size for path in paths.values())) > MAX_BYTES:
        raise UserError(
            f"dataset {dataset} takes {size / 2**30:.1f} GiB, and a sweep sends at most "
            f"{MAX_BYTES / 2**30:g} GiB to its workers; sweep on fewer rows"
        )
    files = {name: path.read_bytes() for name, path in paths.items()}
    return Parcel(files, {library: version(library) for library in LIBRARIES})


def _files(dataset: str) -> Iterator[Path]:
    yield from (ROOT / "stages").rglob("[!.]*.py")
    yield from (ROOT / paths.NORMALIZED / dataset).iterdir()
