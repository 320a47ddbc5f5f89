"""A sweep that is ready to run: its dataset built, its code and data packed, its journal open."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from filelock import FileLock, Timeout

from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.models.suitability import check_suits
from tensorrail.orchestration.build import sole_run
from tensorrail.orchestration.programs import ROOT, STATE, call
from tensorrail.orchestration.sweeps.journal import Journal
from tensorrail.orchestration.sweeps.parcel import Parcel, pack
from tensorrail.orchestration.sweeps.plan import Plan
from tensorrail.tasks.cases import list_cases
from tensorrail.workspace import paths

SWEEPS = STATE / "sweeps"


@dataclass(frozen=True)
class Sweep:
    plan: Plan
    parcel: Parcel
    journal: Journal
    say: Callable[[str], None]


@contextmanager
def open_sweep(plan: Plan, say: Callable[[str], None]) -> Iterator[Sweep]:
    """The workspace is held only while the parcel is made: builds and edits may go on during the trials."""
    SWEEPS.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(SWEEPS / f"{plan.name}.lock", blocking=False))
        except Timeout as error:
            raise UserError(f"a sweep of {plan.name} is running already; wait for it, or end it") from error
        with sole_run(say):
            say(f"Bringing dataset {plan.base.dataset} up to date")
            call("dvc", "--wait-for-lock", "repro", f"normalize@{plan.base.dataset}")
            _check_against_data(plan, say)
            parcel = pack(plan.base.dataset)
        yield Sweep(plan, parcel, Journal(SWEEPS / plan.name, parcel.fingerprint()), say)


def _check_against_data(plan: Plan, say: Callable[[str], None]) -> None:
    dataset = Dataset.load(ROOT / paths.NORMALIZED / plan.base.dataset)
    experiments = [plan.experiment(point) for point in plan.corners()]
    for experiment in experiments:
        check_suits(dataset.meaning, experiment.window, experiment.model, experiment.train)
    windows = dict.fromkeys(experiment.window for experiment in experiments)
    counts = {(window.horizon, len(list_cases(dataset, window).validation)) for window in windows}
    if len(counts) > len({window.horizon for window in windows}):
        say("Some series are too short for the longer windows, which are scored on fewer validation cases.")
