"""Which experiments' scores don't match the library, the user's code, the settings or the data."""

import time

from tensorrail.errors import UserError
from tensorrail.orchestration.dvc_internals import stale_stage_names
from tensorrail.orchestration.events import LAST_STAGE
from tensorrail.workspace.root import root


def stale_experiments() -> set[str]:
    """It takes no lock, and so also answers during a build."""
    while True:
        try:
            names = stale_stage_names(root())
            return {name.removeprefix(LAST_STAGE) for name in names if name.startswith(LAST_STAGE)}
        except (UserError, FileNotFoundError):
            # A running `dvc repro` rewrites its lock file in place, and deletes outputs as we hash them.
            if not _lock_file_is_changing():
                raise
            time.sleep(0.3)


def _lock_file_is_changing() -> bool:
    lock_file = root() / "dvc.lock"
    return lock_file.exists() and abs(time.time() - lock_file.stat().st_mtime) < 3
