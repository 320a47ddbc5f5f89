"""The Dask cluster that a sweep trains on: a local one, or the user's own."""

import hashlib
import logging
import platform
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker, get_worker
from prefect_dask import DaskTaskRunner

from tensorrail import process
from tensorrail.errors import UserError
from tensorrail.orchestration import fork_request
from tensorrail.orchestration.sweeps import worker
from tensorrail.orchestration.sweeps.gpus import trials_at_once, usable_gpus
from tensorrail.orchestration.sweeps.sweep import Sweep
from tensorrail.orchestration.sweeps.trials import TrainingResult
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

HOST = "127.0.0.1"
RETRIES = 2
CONNECT_SECONDS = 10
LOST = "lost Dask's scheduler; once it is back, the same command resumes the sweep"

cloudpickle.register_pickle_by_value(worker)
cloudpickle.register_pickle_by_value(fork_request)


class Cluster:
    def __init__(self, client: Client, plugin: str) -> None:
        self._client, self._plugin = client, plugin

    def threads(self) -> int:
        """How many trials it can train at once, with the workers it has now."""
        try:
            return sum(self._client.nthreads().values())
        except (OSError, AttributeError) as error:  # A client that has given up has no scheduler.
            raise UserError(LOST) from error

    def train(self, request: str) -> TrainingResult:
        """Wait for one training. If its worker dies, Dask gives it to another."""
        plugin = self._plugin

        def trial(request: str) -> dict[str, Any]:  # Local, so that it is sent by value.
            return get_worker().plugins[plugin].train(request)  # type: ignore[attr-defined]

        try:
            return TrainingResult(**self._client.submit(trial, request, pure=False, retries=RETRIES).result())
        except CancelledError as error:
            raise UserError(LOST) from error
        except KilledWorker:
            return TrainingResult(error="every worker that took it died", accident=True)
        except (RuntimeError, OSError, ImportError) as error:
            return TrainingResult(error=str(error), accident=True)


@contextmanager
def open_cluster(sweep: Sweep) -> Iterator[Cluster]:
    """A cluster whose workers hold the sweep's code and data until the block ends."""
    config = sweep.config
    gpus = [] if config.scheduler else usable_gpus()
    jobs = min(config.jobs or trials_at_once(gpus), config.size * len(config.seeds))
    threads = None if config.scheduler else max(1, process.cores() // jobs)
    # The same name each time, so that a resumed sweep replaces what a killed one left on the workers.
    workspace = hashlib.sha256(f"{platform.node()}:{root()}".encode()).hexdigest()[:12]
    plugin = f"tensorrail-{config.name}-{workspace}"
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # Its failures reach us as exceptions.
    with _remote(config.scheduler) if config.scheduler else _local(jobs) as runner:
        try:
            client = runner.client
            client.register_plugin(
                worker.Trainers(sweep.bundle.files, sweep.bundle.libraries, threads, gpus), plugin
            )
        except OSError as error:
            place = f"Dask's scheduler at {config.scheduler}" if config.scheduler else "a local Dask cluster"
            raise UserError(f"can't use {place}: {' '.join(str(error).split())}") from error
        try:
            yield Cluster(client, plugin)
        finally:
            with suppress(OSError, AttributeError):
                client.unregister_worker_plugin(plugin)


def _remote(address: str) -> DaskTaskRunner:
    return DaskTaskRunner(address=address, client_kwargs={"timeout": CONNECT_SECONDS})


def _local(jobs: int) -> DaskTaskRunner:
    """Threads are enough for the worker, since each only waits for its trainer process."""
    return DaskTaskRunner(
        cluster_kwargs={
            "processes": False,
            "n_workers": 1,
            "threads_per_worker": jobs,
            "memory_limit": None,
            "local_directory": str(root() / paths.SCRATCH / "dask"),
            "silence_logs": logging.CRITICAL,
            "host": HOST,
            # Throwaway keys: whoever can reach a scheduler can run code, and other users can reach this host.
            "protocol": "tls://",
            "security": True,
            # The scheduler opens this HTTP port even with no dashboard, by default on every interface.
            "dashboard_address": f"{HOST}:0",
            "scheduler_kwargs": {"dashboard": False},
        }
    )
