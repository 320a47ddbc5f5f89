"""The `stamps` stage: for each block, a small file that holds its optional dependencies.

DVC's `foreach` can't give a dependency to some blocks alone, nor read a key that a block may lack. So this
cheap stage depends on all of `custom/` and `params.yaml`, and `ingest` and `train` on their own stamp.
"""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any

from tensorrail.custom.files import Files, used_files
from tensorrail.errors import UserError
from tensorrail.files import whole_folder
from tensorrail.settings.params import GROUPS, read_params
from tensorrail.settings.urls import refuse_secrets
from tensorrail.workspace import paths
from tensorrail.workspace.arguments import unspelled


def stamp(block: Any, files: Files) -> bytes:
    """Its custom files' hashes, the `evaluate` keys that training follows, and what commands can't show."""
    sections = block if isinstance(block, dict) else {}
    evaluate = sections.get("evaluate")
    choices = evaluate if isinstance(evaluate, dict) else {}
    content = {
        "files": {name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
        "evaluate": {str(key): repr(value) for key, value in choices.items() if key != "forecast_steps"},
        "unspelled": {name: unspelled(sections.get(name, {})) for name in ("source", "model", "train")},
    }
    return json.dumps(content, indent=1, sort_keys=True).encode()


def all_stamps(root: Path, params: dict[str, Any]) -> dict[Path, bytes]:
    """By path from the root, each stamp as it would be written now."""
    return {
        paths.STAMPS / group / name: stamp(block, used_files(root, block))
        for group in GROUPS
        for name, block in params[group].items()
    }


def write_stamps(root: Path) -> None:
    params = read_params(root / paths.PARAMS)
    refuse_secrets(params)  # Every other stage waits for this one, so DVC has recorded nothing yet.
    with whole_folder(root / paths.STAMPS) as folder:
        for group in GROUPS:
            (folder / group).mkdir(parents=True)
        for path, content in all_stamps(root, params).items():
            (folder / path.relative_to(paths.STAMPS)).write_bytes(content)


if __name__ == "__main__":
    try:
        write_stamps(Path.cwd())
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
