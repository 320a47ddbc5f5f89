"""Stage: list an experiment's cases as row numbers, so that no window is ever stored."""

from stages.cases.listing import list_cases
from stages.runner import Run, run_stage
from stages.storage import layout
from stages.storage.dataset import Dataset


def window(run: Run) -> None:
    experiment = run.experiment("window")
    dataset = Dataset.load(run.input(layout.NORMALIZED / experiment.dataset))
    list_cases(dataset, experiment.window).save(run.output(layout.WINDOWS / run.name))


if __name__ == "__main__":
    run_stage("window", window)
