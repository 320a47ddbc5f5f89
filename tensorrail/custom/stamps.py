"""The `custom_code` stage: for each block, a stamp that lists the hashes of the custom files it uses.

DVC's `foreach` can't give a dependency to some blocks alone. So this cheap stage depends on all of `custom/`,
and `ingest` and `train` on their own stamp, which changes only when one of their files does.
"""

import hashlib
import sys
from pathlib import Path
from typing import Any

from tensorrail.custom.files import Files, used_files
from tensorrail.errors import UserError
from tensorrail.files import whole_folder
from tensorrail.settings.params import GROUPS, read_params
from tensorrail.workspace import paths


def stamp(files: Files) -> bytes:
    lines = [f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in files.items()]
    return "".join(lines or ["No custom code.\n"]).encode()


def all_stamps(root: Path, params: dict[str, Any]) -> dict[Path, bytes]:
    """By path from the root, each stamp as it would be written now."""
    return {
        paths.STAMPS / group / name: stamp(used_files(root, block))
        for group in GROUPS
        for name, block in params[group].items()
    }


def write_stamps(root: Path) -> None:
    with whole_folder(root / paths.STAMPS) as folder:
        for group in GROUPS:
            (folder / group).mkdir(parents=True)
        for path, content in all_stamps(root, read_params(root / paths.PARAMS)).items():
            (folder / path.relative_to(paths.STAMPS)).write_bytes(content)


if __name__ == "__main__":
    try:
        write_stamps(Path.cwd())
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
