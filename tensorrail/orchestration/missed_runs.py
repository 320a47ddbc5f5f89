"""Keep runs from piling up while a schedule can't be served. Prefect would run every one of them."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter, WorkPoolFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort
from prefect.exceptions import ObjectNotFound


def drop_missed_runs(client: SyncPrefectClient, pool: WorkPoolFilter) -> None:
    """Delete the overdue runs of each schedule but the latest, and that too if the schedule is off."""
    overdue = FlowRunFilter.model_validate(
        {"state": {"type": {"any_": ["SCHEDULED"]}}, "expected_start_time": {"before_": datetime.now(UTC)}}
    )
    while runs := client.read_flow_runs(
        work_pool_filter=pool, flow_run_filter=overdue, sort=FlowRunSort.EXPECTED_START_TIME_DESC
    ):
        deployments = [one for one in client.read_deployments(work_pool_filter=pool) if not one.paused]
        active = {schedule.id for one in deployments for schedule in one.schedules if schedule.active}
        if not (dropped := needless(runs, active)):
            return
        for run in reversed(dropped):
            with suppress(ObjectNotFound):
                client.delete_flow_run(run.id)


def needless(latest_first: Sequence[FlowRun], active_schedules: Collection[UUID]) -> list[FlowRun]:
    """A run that a person started, retried or resumed is never among them."""
    owed, dropped = set(active_schedules), []
    for run in latest_first:
        if run.auto_scheduled and run.created_by and not run.run_count:
            if run.created_by.id in owed:
                owed.remove(run.created_by.id)
            else:
                dropped.append(run)
    return dropped
