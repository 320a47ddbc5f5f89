"""The model that answers for a name: the one in use, or the latest build where none was promoted."""

from contextlib import suppress
from typing import TYPE_CHECKING

from tensorrail.errors import UserError
from tensorrail.production import store
from tensorrail.production.fetching import latest_model
from tensorrail.production.history import read_history
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

if TYPE_CHECKING:
    from tensorrail.models.predictor import Predictor

ATTEMPTS = 5


def version(name: str) -> str | None:
    """That of the model which `load(name)` would give now, if any. It reads two small files at most."""
    return read_history(name).in_use or latest_version(name)


def latest_version(name: str) -> str | None:
    return store.version_of(root() / paths.MODELS / name)


def load_with_version(name: str) -> tuple[str, "Predictor"]:
    """The two belong together, whatever builds, promotions and rollbacks run meanwhile."""
    for _ in range(ATTEMPTS):
        in_use = read_history(name).in_use
        if found := (_promoted(name, in_use) if in_use else _latest(name)):
            return found
    raise UserError(f"the model of {name} keeps changing while it is read; try again")


def _promoted(name: str, in_use: str) -> tuple[str, "Predictor"] | None:
    """None if the model went out of use, and was deleted, while it was read."""
    try:
        folder = store.require_intact(name, in_use)
        from tensorrail.models.predictor import Predictor

        predictor = Predictor.load(folder)
        store.require_intact(name, in_use)  # Had its refit been deleted meanwhile, it would load without.
        return in_use, predictor
    except (UserError, OSError):
        if read_history(name).in_use == in_use:
            raise
        return None


def _latest(name: str) -> tuple[str, "Predictor"] | None:
    """None if a build or `dvc checkout`, which replace the files one by one, touched any meanwhile."""
    folder = latest_model(name)
    from tensorrail.models.predictor import Predictor

    before = _file_states(name)
    try:
        found, predictor = store.version_of(folder), Predictor.load(folder)
    except Exception:  # A file that is half written fails in many ways.
        if _file_states(name) == before:
            raise
        return None
    return (found, predictor) if found and _file_states(name) == before else None


def _file_states(name: str) -> set[tuple[str, int, int, int]]:
    states = set()
    with suppress(FileNotFoundError):
        for path in (root() / paths.MODELS / name).iterdir():
            states.add((path.name, (stat := path.stat()).st_ino, stat.st_size, stat.st_ctime_ns))
    return states
