"""Tables and plots for Prefect's UI."""

import base64
import re
from collections.abc import Iterable
from pathlib import Path

from prefect.artifacts import Artifact, create_markdown_artifact
from prefect.context import FlowRunContext


def publish_markdown(name: str, markdown: str) -> None:
    create_markdown_artifact(markdown, key=_key(name))


def publish_plots(name: str, plots: Iterable[Path]) -> None:
    """One artifact that holds PNG files. A browser won't load `file://` images, so they go inside it."""
    markdown = "\n\n".join(
        f"![{plot.stem}](data:image/png;base64,{base64.b64encode(plot.read_bytes()).decode()})"
        for plot in plots
    )
    if markdown and not _repeats_on_schedule(name, markdown):
        publish_markdown(name, markdown)


def _repeats_on_schedule(name: str, markdown: str) -> bool:
    """An hourly schedule would otherwise fill the database with copies of the same images."""
    context = FlowRunContext.get()
    if not (context and context.flow_run and context.flow_run.auto_scheduled):
        return False
    latest = Artifact.get(_key(name))
    return getattr(latest, "data", None) == markdown


def _key(name: str) -> str:
    """Keys hold only a-z, 0-9 and dashes, so any other letter becomes its code."""
    return re.sub(r"[^a-z0-9-]", lambda letter: f"{ord(letter[0]):x}", name.lower().replace("_", "-"))
