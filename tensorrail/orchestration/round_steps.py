"""The steps of a round. Each says in one note what it did."""

from dataclasses import dataclass
from typing import Literal

from tensorrail.errors import DownloadError, UserError
from tensorrail.orchestration import refresh as refreshing
from tensorrail.orchestration.record import record_experiment
from tensorrail.production import promotion
from tensorrail.production.history import read_history
from tensorrail.production.in_use import latest_version
from tensorrail.settings.urls import redacted_message
from tensorrail.workspace.root import root


@dataclass(frozen=True)
class Note:
    """Only `failed` fails the round. One with no text is not shown."""

    kind: Literal["done", "unchanged", "warning", "failed"]
    text: str = ""

    def line(self, subject: str) -> str:
        text = redacted_message(" ".join(self.text.split())).removesuffix(".")
        return f"{subject}: {text}." if subject else f"{text}."


def adopt(name: str) -> Note | None:
    try:
        ruling = promotion.adopt(name)
    except UserError as error:  # The build may well mend it.
        return Note("warning", f"the model from before the first round can't be put in use: {error}")
    return Note("done", f"model {ruling.version} is in use, as {ruling.reason}") if ruling else None


def refresh(feed: refreshing.Feed, force: bool) -> Note:
    """A server that fails is no refusal, as the next round may well reach it."""
    try:
        change = refreshing.refresh(feed, force)
    except (UserError, OSError) as error:
        outcome = f"stopped, as {feed.path} was written over" if feed.in_place else "kept the last good data"
        return Note("warning" if isinstance(error, DownloadError) else "failed", f"{outcome}: {error}")
    return Note("done", change) if change else Note("unchanged", "same data")


def gate(name: str) -> Note:
    history, version = read_history(name), str(latest_version(name))
    if (fate := history.fate(version)) == "in use":
        return Note("unchanged", f"model {version} stays in use")
    if fate in ("rolled back", "set aside"):  # By a person, whom a schedule must not overrule.
        return Note("unchanged", f"build {version} was {fate}, so model {history.in_use} stays in use")
    ruling = promotion.promote(name)
    if ruling.passed:
        return Note("done", f"model {ruling.version} is now in use: {ruling.reason}")
    stays = f"Model {ruling.in_use} stays in use" if ruling.in_use else "No model is in use, so none predicts"
    return Note("warning", f"build {ruling.version} was refused: {ruling.reason}. {stays}")


def predict(name: str) -> Note:
    from tensorrail.production.monitoring.issuing import issue

    issued = issue(name)
    return Note("done" if issued.new else "unchanged", issued.summary)


def score(name: str) -> Note:
    from tensorrail.production.monitoring.live import live_score

    live = live_score(name)
    return Note("warning" if live.worse else "done", live.summary) if live else Note("unchanged")


def drift(name: str) -> Note:
    from tensorrail.production.monitoring import drift as drifting
    from tensorrail.production.monitoring.record import current_issue

    if not current_issue(name):
        return Note("unchanged")
    found = drifting.drift(name)
    return Note("warning" if found.moved else "done", found.summary)


def report(name: str) -> Note:
    from tensorrail.production.monitoring.page import write_report

    return Note("done", f"the report is {(root() / write_report(name)).relative_to(root())}")


def record(failed: bool) -> Note:
    try:
        name = record_experiment(failed)
    except UserError as error:
        return Note("warning", f"Not recorded: {error}")
    return (
        Note("done", f"Recorded as DVC experiment {name}") if name else Note("unchanged", "Nothing changed")
    )
