"""Stage: list an experiment's cases as row numbers, so that no window is ever stored."""

from tensorrail.data.storage.dataset import Dataset
from tensorrail.tasks.cases import list_cases
from tensorrail.workspace import paths
from tensorrail.workspace.stage import Run, run_stage


def window(run: Run) -> None:
    experiment = run.experiment("window")
    dataset = Dataset.load(run.input(paths.NORMALIZED / experiment.dataset))
    list_cases(dataset, experiment.window).save(run.output(paths.WINDOWS / run.name))


if __name__ == "__main__":
    run_stage("window", window)
