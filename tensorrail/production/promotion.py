"""Put a build in use, go back to the model before, or forget them all.

A kill at any point leaves the old model in use or the new: all else is in place before the history changes.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from filelock import FileLock

from tensorrail.errors import UserError
from tensorrail.files import write_whole
from tensorrail.orchestration.dvc_internals import Pipeline, locked_pipeline
from tensorrail.production import store
from tensorrail.production.builds import Build
from tensorrail.production.fetching import require_experiment
from tensorrail.production.gate import Ruling, judge
from tensorrail.production.history import Entry, history_file, read_history
from tensorrail.production.in_use import latest_version
from tensorrail.production.monitoring import record
from tensorrail.production.monitoring.reference import reference_of
from tensorrail.production.seen import Seen
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

# A file here marks a name whose first round has begun. `adopt` then leaves its builds to the gate.
BEGUN = paths.SCRATCH / "begun"


def promote(
    name: str, experiment: str | None = None, force: bool = False, on_wait: Callable[[], None] = lambda: None
) -> Ruling:
    """Judge the latest build of `experiment`, by default `name`, record the ruling, and act on it.

    It takes DVC's lock, and so waits for a build. A refusal is returned, not raised.
    """
    require_experiment(name)
    with locked_pipeline(root(), on_wait) as pipeline, _deciding(name):
        build = Build(experiment or name)
        return _enact(pipeline, name, build, judge(name, build, force))


def adopt(name: str) -> Ruling | None:
    """Before a round builds: if it is the first, put in use the build that has been answering until now.

    Later its data would be gone, and with it the knowledge of which rows it was fitted on.
    """
    begun, ruling = root() / BEGUN / name, None
    try:
        if not (begun.exists() or read_history(name).entries) and latest_version(name):
            with locked_pipeline(root()) as pipeline, _deciding(name):
                build = Build(name)
                forced = replace(judge(name, build, force=True), reason="it was there before the first round")
                ruling = _enact(pipeline, name, build, forced)
    except UserError:
        write_whole(begun, "")
        raise
    write_whole(begun, "")
    return ruling


def rollback(name: str) -> Entry:
    """It does not wait for a build."""
    if not read_history(name).in_use:
        require_experiment(name)
        raise UserError(f"{name} has no model in use, and so none to go back from")
    with _deciding(name):
        history = read_history(name)
        if len(history.kept) < 2:
            raise UserError(f"{name} has no earlier model to go back to; {history.in_use} stays in use")
        earlier = history.kept[-2]
        store.require_intact(name, earlier.version)
        entry = Entry(
            action="rolled back",
            version=earlier.version,
            experiment=earlier.experiment,
            in_use_before=history.in_use,
            reason=f"back to the model that was promoted on {earlier.when}",
        )
        entry.append_to(history_file(name))
        return entry


def forget(name: str) -> None:
    """Delete the history, the promoted models and what they issued. It can be repeated."""
    with _deciding(name):
        (root() / history_file(name)).unlink(missing_ok=True)
        record.clear(name)
        (root() / BEGUN / name).unlink(missing_ok=True)
        store.clear(name)


def _enact(pipeline: Pipeline, name: str, build: Build, ruling: Ruling) -> Ruling:
    if ruling.passed:
        reference = reference_of(build).model_dump_json()
        store.keep(pipeline, name, build.version, build.model, _seen_by(build), reference)
    if not (ruling.passed and ruling.version == ruling.in_use):
        _record_once(name, ruling, build.name)
    store.prune(name, [entry.version for entry in read_history(name).kept])
    return ruling


def _deciding(name: str) -> FileLock:
    return FileLock(root() / paths.SCRATCH / "deciding" / name)


def _seen_by(build: Build) -> Seen | None:
    with suppress(UserError):  # A build that was forced in may have lost its data.
        return Seen.of(build.dataset)
    return None


def _record_once(name: str, ruling: Ruling, experiment: str) -> None:
    entry = Entry(
        action="promoted" if ruling.passed else "refused",
        version=ruling.version,
        experiment=experiment,
        in_use_before=ruling.in_use,
        passed_over=latest_version(name) if ruling.passed and experiment != name else None,
        reason=ruling.reason,
        figures=ruling.figures,
    )
    same = {"action", "version", "in_use_before", "reason"}
    last = [each.model_dump(include=same) for each in read_history(name).entries[-1:]]
    if [entry.model_dump(include=same)] != last:
        entry.append_to(history_file(name))
