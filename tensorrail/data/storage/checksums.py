"""Checksums inside an output. DVC trusts its cache, and checks out a damaged file as if it were whole."""

import hashlib
import shlex
from pathlib import Path

from tensorrail.errors import UserError

FILE = "SHA256SUMS"
SEALED = (".json", ".npy", ".graph.pb", ".weights.npz", ".weights.h5")


def seal(folder: Path) -> None:
    (folder / FILE).write_bytes(_listing(folder))


def verify(folder: Path) -> None:
    if not folder.is_dir():
        raise UserError(f"{folder} is missing; run `dvc repro`")
    if not (folder / FILE).is_file() or (folder / FILE).read_bytes() != _listing(folder):
        mend = f"chmod -R u+w .dvc/cache/files && rm -r {shlex.quote(str(folder))} && dvc repro"
        raise UserError(f"{folder} is damaged; rebuild it with `{mend}`")


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _listing(folder: Path) -> bytes:
    files = sorted(path for path in folder.iterdir() if path.name.endswith(SEALED))
    return "".join(f"{digest(file)}  {file.name}\n" for file in files).encode()
