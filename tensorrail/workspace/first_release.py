"""What release 0.1.0 left in a workspace, which held a copy of the library and no `tensorrail.lock`."""

import json
from pathlib import Path
from typing import Any

from tensorrail.errors import UserError
from tensorrail.workspace import paths

RELEASE = "0.1.0"
RECORD = ".tensorrail-release.json"
# dvc.lock as the upgrade found it. It tells which code built the models, even if it was never committed.
LAST_DVC_LOCK = paths.SCRATCH / f"dvc-{RELEASE}.lock"


def needs_upgrade(root: Path) -> bool:
    return (root / RECORD).exists()


def shipped_hashes(root: Path) -> dict[str, str]:
    """The SHA-256 of each file and stage, as the release wrote it into this workspace."""
    try:
        return _facts()["unrecorded"] | json.loads((root / RECORD).read_bytes())["files"]
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{RECORD} is damaged; restore it from an earlier commit") from error


def code_hashes(stage: str) -> dict[str, str]:
    """The MD5 that dvc.lock records for each of a stage's code deps, if nobody has edited them."""
    return _facts()["code"][stage]


def _facts() -> dict[str, Any]:
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())
