"""Refuse a new file that can't be read, or that looks broken beside the old one."""

from collections.abc import Iterator
from pathlib import Path

from tensorrail.data.reading.files import is_plain_text
from tensorrail.data.sources.load import load_source
from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.warning_signs import warning_signs
from tensorrail.errors import UserError
from tensorrail.settings.dataset import FileSource, Source

FORCE_ADVICE = ". If it is right, use --force"


def check_new_data(source: Source, old: Path, new: Path, force: bool, arrived: Path | None = None) -> None:
    """Refuse `new` if it can't be read or, without `force`, looks broken. `arrived` is its appended part."""
    try:
        dataset = load_copy(source, new)
    except UserError as error:
        raise unreadable(source.path, new, error) from error
    if not force:
        check_against_old(source, old, dataset, arrived or new)


def load_copy(source: Source, path: Path) -> Dataset:
    """Another file or folder by the source's settings, without the reader's notes."""
    return load_source(source.model_copy(update={"path": str(path)}), note=lambda _: None)


def unreadable(name: str, copy: Path, error: UserError) -> UserError:
    return UserError(f"the new data for {name} can't be read: {str(error).replace(str(copy), copy.name)}")


def check_line_end(name: str, old: Path, new: Path) -> None:
    _refuse(name, list(_cut_off(old, new)))


def check_against_old(source: Source, home: Path, new: Dataset, new_path: Path) -> None:
    """Refuse `new` if it looks broken beside the data of `source` at `home`, where that can be read."""
    try:
        old = load_copy(source, home)
    except UserError:
        return
    cut_off = _cut_off(home, new_path) if isinstance(source, FileSource) else ()
    _refuse(source.path, [*warning_signs(old, new), *cut_off])


def _refuse(name: str, signs: list[str]) -> None:
    if signs:
        raise UserError(f"the new data did not replace {name}: {'; '.join(signs)}{FORCE_ADVICE}")


def _cut_off(old: Path, new: Path) -> Iterator[str]:
    if old.is_file() and _ends_open(new) and is_plain_text(old) and not _ends_open(old):
        yield "its last line may be cut off, as it lacks the line end that the old file has"


def _ends_open(path: Path) -> bool:
    """Whether a text file's last line lacks its end. In UTF-16 that is followed by a zero."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2))
        return is_plain_text(path) and not file.read().rstrip(b"\0").endswith((b"\n", b"\r"))
