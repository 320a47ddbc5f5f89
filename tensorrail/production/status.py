"""What `show` says of the model in use."""

from tensorrail.production import store
from tensorrail.production.history import History, read_history
from tensorrail.production.in_use import latest_version
from tensorrail.workspace.root import root


def status(name: str) -> str | None:
    """None where no decision was ever made."""
    history = read_history(name)
    if not history.entries:
        return None
    return f"{name}: {_in_use(name, history)} {_latest(name, history)}".strip()


def _in_use(name: str, history: History) -> str:
    if not history.in_use:
        return "no model is in use, so the latest build answers."
    builder = history.kept[-1].experiment
    origin = f", built as {builder}," if builder != name else ""
    missing = not (root() / store.place(name, history.in_use)).is_dir()
    advice = " Its files are missing: run `dvc pull` or `dvc checkout`." if missing else ""
    return f"model {history.in_use}{origin} is in use since {history.last_change.when}.{advice}"


def _latest(name: str, history: History) -> str:
    if not (latest := latest_version(name)):
        return ""
    fate = history.fate(latest)
    if fate == "in use":
        return "It is the latest build."
    if fate == "waiting":
        return f"A newer build, {latest}, waits for `tensorrail promote {name}`."
    if fate == "refused":
        reason = [entry.reason for entry in history.entries if entry.version == latest and entry.figures][-1]
        return f"The latest build, {latest}, was refused: {reason}."
    return f"The latest build, {latest}, was {fate}."
