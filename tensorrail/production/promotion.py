"""Put a build in use, or go back to the model before."""

from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock

from tensorrail.errors import UserError
from tensorrail.production import store
from tensorrail.production.history import Entry, read_history, record
from tensorrail.workspace import paths
from tensorrail.workspace.root import root


def promote(name: str, experiment: str | None = None, force: bool = False) -> Entry:
    from tensorrail.cli.adding.tracking import workspace_held
    from tensorrail.production.builds import Build
    from tensorrail.production.seen import Seen

    with workspace_held() as pipeline, deciding(name), ExitStack() as stack:
        build, history, seen = Build(experiment or name, None, stack), read_history(name), None
        if build.version == history.in_use:
            return history.kept[-1]
        with suppress(UserError):
            seen = Seen.of(build.dataset)
        store.keep(pipeline, name, build.version, build.model, seen)
        entry = Entry(
            action="promoted",
            version=build.version,
            experiment=build.name,
            in_use_before=history.in_use,
            reason="forced",
        )
        record(name, entry)
        store.prune(name, [kept.version for kept in read_history(name).kept])
        return entry


def rollback(name: str) -> Entry:
    with deciding(name):
        history = read_history(name)
        if len(history.kept) < 2:
            raise UserError(f"{name} has no earlier model to go back to")
        earlier = history.kept[-2]
        store.require_intact(name, earlier.version)
        entry = Entry(
            action="rolled back",
            version=earlier.version,
            experiment=earlier.experiment,
            in_use_before=history.in_use,
            reason="asked for",
        )
        record(name, entry)
        return entry


def deciding(name: str) -> FileLock:
    return FileLock(root() / paths.SCRATCH / Path("deciding", name))
