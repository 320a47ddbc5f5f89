"""Every use of Prefect other than its command line and its documented API for flows and clients.

tests/orchestration/test_prefect_internals.py fails when a release of Prefect changes what this relies on.
Prefect reads its settings when it is imported, so each function imports it for itself.
"""

import logging
from typing import Any

from tensorrail import process
from tensorrail.orchestration.retrying import App, retrying

SERVER_FACTORY = f"{__name__}:create_server"

# A server that lives for one run only records it: no UI, scheduler, automations or event feed.
FOR_ONE_RUN = {
    "PREFECT__SERVER_EPHEMERAL": "1",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
}


def create_server() -> App:
    with process.long_lived_objects():
        from prefect.server.api.server import create_app

        return retrying(create_app())


def drop_needless_tracebacks() -> None:
    """A flow or task that returns Failed has named its cause, which Prefect logs as the final state."""
    for name in ("prefect.flow_runs", "prefect.task_runs"):
        logging.getLogger(name).addFilter(_adds_to_the_final_state)


def _adds_to_the_final_state(record: logging.LogRecord) -> bool:
    from prefect.exceptions import CancelledRun, FailedRun

    # Prefect raises the returned state of a flow, and logs that of a task with an empty traceback.
    return not record.exc_info or not isinstance(record.exc_info[1], FailedRun | CancelledRun | None)


def send_backlog() -> None:
    """Task states and logs travel in the background. They must arrive before the server stops."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    EventsWorker.drain_all(timeout=5)
    APILogWorker.drain_all(timeout=5)


def process_pool_template() -> dict[str, Any]:
    """The job template of a work pool that runs each flow as a process on this machine."""
    from prefect.workers.process import ProcessWorker

    return ProcessWorker.get_default_base_job_template()
