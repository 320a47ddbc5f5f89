"""The state of a name for people: as one HTML page, and as Markdown."""

import html
from pathlib import Path

from tensorrail.files import write_whole
from tensorrail.production.history import read_history
from tensorrail.production.monitoring.drift import drift
from tensorrail.production.monitoring.live import live_score, why_unscored
from tensorrail.production.monitoring.record import latest_folder


def write_report(name: str, path: Path | None = None) -> Path:
    path = path or latest_folder(name) / "report.html"
    lines = "".join(f"<p>{html.escape(line)}" for line in _summary(name))
    write_whole(path, f'<!doctype html><meta charset="utf-8"><title>{name}</title>{lines}')
    return path


def summary_markdown(name: str) -> str:
    """Indented as code, since a line may quote the user's data."""
    return "\n\n".join(f"    {' '.join(line.split())}" for line in _summary(name))


def _summary(name: str) -> list[str]:
    live = live_score(name)
    gate = [
        f"Model {each.version} was {each.action}: {each.reason}." for each in read_history(name).entries[-1:]
    ]
    return [*gate, live.summary if live else why_unscored(name), drift(name).summary]
