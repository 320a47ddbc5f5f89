"""The code and data of a sweep, as they were when it started."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import tensorrail
from tensorrail.custom.files import Files, used_files
from tensorrail.errors import UserError
from tensorrail.orchestration.sweeps.config import SweepConfig
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

MAX_BYTES = 3 * 2**29  # Sending takes about five times as much memory.
LIBRARIES = ("tensorflow", "keras", "numpy")
LIBRARY = Path(tensorrail.__file__).parent


@dataclass(frozen=True)
class Bundle:
    """Files by their path in a trainer's folder, and the versions of the libraries that decide a score."""

    files: Files
    libraries: dict[str, str]

    def fingerprint(self) -> str:
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
        return hashlib.sha256(json.dumps([digests, self.libraries], sort_keys=True).encode()).hexdigest()[:16]


def pack(config: SweepConfig) -> Bundle:
    """The installed library, the dataset, and the user's files that any trial uses."""
    files = _dataset(config.base.dataset) | _read(LIBRARY.rglob("[!.]*.py"), LIBRARY.parent)
    files |= used_files(root(), dict(enumerate(map(config.block, config.corners()))))
    return Bundle(files, {library: version(library) for library in LIBRARIES})


def _dataset(name: str) -> Files:
    files = [path for path in (root() / paths.NORMALIZED / name).rglob("*") if path.is_file()]
    if (size := sum(path.stat().st_size for path in files)) > MAX_BYTES:
        raise UserError(
            f"dataset {name} takes {size / 2**30:.1f} GiB, and a sweep sends at most "
            f"{MAX_BYTES / 2**30:g} GiB to its workers; sweep on fewer rows"
        )
    return _read(files, root())


def _read(files: Iterable[Path], start: Path) -> Files:
    return {path.relative_to(start).as_posix(): path.read_bytes() for path in files}
