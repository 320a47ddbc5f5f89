"""`production/NAME/VERSION/`: a promoted model and the rows that it saw, under DVC. It never changes."""

import hashlib
import re
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tensorrail.data.storage import checksums
from tensorrail.errors import UserError
from tensorrail.files import whole_folder, write_whole
from tensorrail.production import journal
from tensorrail.production.history import VERSION_PATTERN
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

if TYPE_CHECKING:
    from tensorrail.orchestration.dvc_internals import Pipeline
    from tensorrail.production.seen import Seen

MODEL, SEEN, REFERENCE = "model", "seen.npz", "reference.json"
IGNORED = b"# DVC keeps the models.\n/*/\n"


def version_of(model: Path) -> str | None:
    """A model's version follows from its bytes. None where the folder holds no model."""
    try:
        return hashlib.sha256((model / checksums.FILE).read_bytes()).hexdigest()[:12]
    except (FileNotFoundError, NotADirectoryError):
        return None


def place(name: str, version: str) -> Path:
    """From the workspace's root."""
    return paths.PRODUCTION / name / version


def is_intact(name: str, version: str) -> bool:
    model = root() / place(name, version) / MODEL
    try:
        checksums.verify(model)
    except UserError:
        return False
    return version_of(model) == version


def require_intact(name: str, version: str) -> Path:
    """The model's folder."""
    if not is_intact(name, version):
        raise UserError(
            f"model {version} of {name} is missing or damaged; restore it with "
            f"`dvc pull --force {place(name, version)}` (without a remote, `dvc checkout --force` it)"
        )
    return root() / place(name, version) / MODEL


def ignore_folders(name: str) -> None:
    if not (ignore := root() / paths.PRODUCTION / name / ".gitignore").exists():
        write_whole(ignore, IGNORED)


def keep(
    pipeline: "Pipeline", name: str, version: str, model: Path, seen: "Seen | None", reference: str
) -> None:
    """Copy a model in. It is not in use until the history says so."""
    folder = root() / place(name, version)
    ignore_folders(name)
    if not is_intact(name, version) or (seen and not (folder / SEEN).exists()):
        with whole_folder(folder) as partial:
            shutil.copytree(model, partial / MODEL, copy_function=shutil.copyfile)
            checksums.verify(partial / MODEL)
            (partial / REFERENCE).write_text(reference, "utf-8")
            if seen:
                seen.save(partial / SEEN)
    pipeline.add_whole(folder)


def clear(name: str) -> None:
    """Delete every version. Files of the user's stay."""
    prune(name, kept=())
    folder = root() / paths.PRODUCTION / name
    for file, ours in ((".gitignore", IGNORED), (journal.ATTRIBUTES, journal.MERGE_RULE)):
        with suppress(OSError):
            if (folder / file).read_bytes() == ours:
                (folder / file).unlink()
    with suppress(OSError):
        folder.rmdir()
        folder.parent.rmdir()


def prune(name: str, kept: Collection[str]) -> None:
    """Delete the other versions, and what a killed promotion left. DVC's cache still holds the former."""
    ours = re.compile(rf"\.?({VERSION_PATTERN})(\.dvc)?(\.partial|\.old)?")
    # The .dvc files go first, so that none is left without its folder.
    for path in sorted((root() / paths.PRODUCTION / name).glob("*"), key=Path.is_dir):
        if (found := ours.fullmatch(path.name)) and (found[3] or found[1] not in kept):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
