"""Every use of Prefect other than its command line and its documented API for flows and clients.

tests/orchestration/test_prefect_internals.py fails when a release of Prefect changes what this relies on.
Prefect reads its settings when it is imported, so each function imports it for itself.
"""

from typing import Any

SERVER_FACTORY = "prefect.server.api.server:create_app"

# A server that lives for one run only records it: no UI, scheduler, automations or event feed.
FOR_ONE_RUN = {
    "PREFECT__SERVER_EPHEMERAL": "1",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
}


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
