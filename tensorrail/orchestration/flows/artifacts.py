"""Tables and plots for Prefect's UI."""

import base64
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from prefect.artifacts import create_markdown_artifact
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import ArtifactFilter
from prefect.client.schemas.sorting import ArtifactSort
from prefect.context import FlowRunContext
from prefect.exceptions import ObjectNotFound

from tensorrail.orchestration.server import workspace_name

KEPT_VERSIONS = 10


def publish_markdown(name: str, markdown: str) -> None:
    create_markdown_artifact(markdown, key=_key(name))


def publish_plots(name: str, plots: Iterable[Path]) -> None:
    """One artifact that holds PNG files. A browser won't load `file://` images, so they go inside it.

    They would soon fill the database. So a schedule leaves out a repeat, and the oldest versions go.
    """
    markdown = "\n\n".join(
        f"![{plot.stem}](data:image/png;base64,{base64.b64encode(plot.read_bytes()).decode()})"
        for plot in plots
    )
    if not markdown:
        return
    key, owner = _key(name), f"From the workspace {workspace_name()}"
    with get_client(sync_client=True) as client:
        same_key = ArtifactFilter.model_validate({"key": {"any_": [key]}})
        found = client.read_artifacts(artifact_filter=same_key, sort=ArtifactSort.CREATED_DESC)
        earlier = [artifact for artifact in found if artifact.description == owner]  # A server may be shared.
        if earlier and earlier[0].data == markdown and _is_scheduled():
            return
        create_markdown_artifact(markdown, key=key, description=owner)
        for artifact in earlier[KEPT_VERSIONS - 1 :]:
            with suppress(ObjectNotFound):
                client.delete_artifact(artifact.id)


def _is_scheduled() -> bool:
    context = FlowRunContext.get()
    return bool(context and context.flow_run and context.flow_run.auto_scheduled)


def _key(name: str) -> str:
    """Keys hold only a-z, 0-9 and dashes, so any other letter becomes its code."""
    return re.sub(r"[^a-z0-9-]", lambda letter: f"{ord(letter[0]):x}", name.lower().replace("_", "-"))
