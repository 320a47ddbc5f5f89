"""A sweep that is ready to run: its dataset built, its code and data packed, its journal open."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from filelock import FileLock, Timeout

from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.models.checks import check_suits
from tensorrail.orchestration.build import sole_run, start_build
from tensorrail.orchestration.sweeps.bundle import Bundle, pack
from tensorrail.orchestration.sweeps.config import SweepConfig
from tensorrail.orchestration.sweeps.journal import Journal
from tensorrail.tasks.cases import list_cases
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

SWEEPS = paths.SCRATCH / "sweeps"


@dataclass(frozen=True)
class Sweep:
    config: SweepConfig
    bundle: Bundle
    journal: Journal
    say: Callable[[str], None]


@contextmanager
def open_sweep(config: SweepConfig, say: Callable[[str], None]) -> Iterator[Sweep]:
    """The workspace is held only while the bundle is made: builds and edits may go on during the trials."""
    folder = root() / SWEEPS
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / f"{config.name}.lock", blocking=False))
        except Timeout as error:
            raise UserError(f"a sweep of {config.name} is running already; wait for it, or end it") from error
        with sole_run(say):
            say(f"Bringing dataset {config.base.dataset} up to date")
            with start_build([f"normalize@{config.base.dataset}"], None, lambda _: None) as build:
                build.ended.wait()
            build.check()
            _check_against_data(config, say)
            bundle = pack(config)
        yield Sweep(config, bundle, Journal(folder / config.name, bundle.fingerprint()), say)


def _check_against_data(config: SweepConfig, say: Callable[[str], None]) -> None:
    dataset = Dataset.load(root() / paths.NORMALIZED / config.base.dataset)
    experiments = [config.experiment(point) for point in config.corners()]
    for experiment in experiments:
        check_suits(dataset.schema, experiment)
    windows = dict.fromkeys(experiment.window for experiment in experiments)
    counts = {(window.horizon, len(list_cases(dataset, window).validation)) for window in windows}
    if len(counts) > len({window.horizon for window in windows}):
        say("Some series are too short for the longer windows, which are scored on fewer validation cases.")
