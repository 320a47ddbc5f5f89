"""The state of a name for people: as one HTML page, and as Markdown."""

import base64
import hashlib
import textwrap
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tensorrail.files import write_whole
from tensorrail.phrases import counted, listed, shorten
from tensorrail.production.monitoring import wording
from tensorrail.production.monitoring.chart import LONGEST_NAME, as_json
from tensorrail.production.monitoring.exhibits import Exhibits, exhibits
from tensorrail.production.monitoring.record import latest_folder
from tensorrail.production.monitoring.status import Status
from tensorrail.workspace import installed

TEMPLATES = Path(__file__).with_name("templates")


def write_report(name: str, path: Path | None = None) -> Path:
    status = Status.of(name)
    page = render(status, exhibits(status))
    write_whole(path := path or latest_folder(name) / "report.html", page)
    return path


def render(status: Status, shown: Exhibits) -> str:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "words": wording,
        "counted": counted,
        "listed": listed,
        "shorten": partial(shorten, most=LONGEST_NAME),
        "status": status,
        "shown": shown,
    }
    script = (TEMPLATES / "chart.js").read_text("utf-8") if shown.chart else ""
    return environment.get_template("report.html").render(
        data=as_json(shown.chart),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        written=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        release=installed.release(),
    )


def summary_markdown(name: str) -> str:
    """The page's assessments and the gate's last word. What may quote the user's data is indented as code."""
    status = Status.of(name)
    parts = [
        (f"Model: {status.version}", "It is in use." if status.history.in_use else "None is promoted yet.")
    ]
    parts += [(f"Gate: {each.action} {each.version}", each.reason) for each in status.history.entries[-1:]]
    in_full = {"New data": status.drift.summary} if status.drift.moved else {}
    parts += [
        (f"{each.topic}: {each.headline}", in_full.get(each.topic, each.detail))
        for each in status.assessments
    ]
    return "\n\n".join(f"**{heading}**\n\n{_as_code(text)}" for heading, text in parts)


def _as_code(text: str) -> str:
    """Prefect's UI does not wrap code, and shows about 65 characters of it on a laptop."""
    return textwrap.indent(textwrap.fill(" ".join(text.split()), 64, break_on_hyphens=False), "    ")
