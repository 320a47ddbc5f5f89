"""Keep what users saved on a deployment in the UI, which `prefect deploy` resets."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import DeploymentScheduleUpdate, DeploymentUpdate
from prefect.client.schemas.filters import WorkPoolFilter
from prefect.client.schemas.responses import DeploymentResponse
from prefect.exceptions import ObjectNotFound

from tensorrail.files import write_whole
from tensorrail.orchestration.server import HOME
from tensorrail.workspace.root import root

FILE = HOME / "choices.json"


@contextmanager
def keeping_choices(client: SyncPrefectClient, pool: WorkPoolFilter) -> Iterator[None]:
    """Put them back after the block. They wait on disk, so that the next start does so if this one dies."""
    path = root() / FILE
    saved = {str(one.id): _choices(one) for one in client.read_deployments(work_pool_filter=pool)}
    saved |= json.loads(path.read_text()) if path.exists() else {}
    write_whole(path, json.dumps(saved))
    yield
    for deployment in client.read_deployments(work_pool_filter=pool):
        if choices := saved.get(str(deployment.id)):
            client.update_deployment(deployment.id, _restored(deployment, choices))
    path.unlink()


def hand_over(client: SyncPrefectClient, old_name: str, new_name: str) -> None:
    """If both deployments exist, the new one takes the choices and schedules of the old, which goes."""
    with suppress(ObjectNotFound):
        old, new = map(client.read_deployment_by_name, (old_name, new_name))
        update, fields = _restored(new, _choices(old)), {"schedule", "active", "parameters", "slug"}
        update.schedules = [
            DeploymentScheduleUpdate(**one.model_dump(include=fields)) for one in old.schedules
        ]
        client.update_deployment(new.id, update)
        client.delete_deployment(old.id)


def _choices(deployment: DeploymentResponse) -> dict[str, Any]:
    limit = deployment.global_concurrency_limit
    fields = {"parameters", "tags", "job_variables", "paused", "concurrency_options"}
    return deployment.model_dump(mode="json", include=fields) | {"concurrency_limit": limit and limit.limit}


def _restored(deployment: DeploymentResponse, saved: dict[str, Any]) -> DeploymentUpdate:
    """What prefect.yaml sets comes first. A parameter that the flow has lost would fail every run."""
    declared, known = _choices(deployment), (deployment.parameter_openapi_schema or {}).get("properties", {})
    parameters = {name: value for name, value in saved["parameters"].items() if name in known}
    merged = {key: declared[key] or saved[key] for key in declared} | {
        "parameters": parameters | declared["parameters"],
        "job_variables": saved["job_variables"] | declared["job_variables"],
        "tags": sorted({*saved["tags"], *declared["tags"]}),
    }
    return DeploymentUpdate.model_validate(merged)
