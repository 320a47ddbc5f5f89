"""Stage: list an experiment's cases as row numbers, so that no window is ever stored."""

from tensorrail.data.storage.dataset import Dataset
from tensorrail.settings.experiment import parse_experiment
from tensorrail.tasks.cases import list_cases
from tensorrail.workspace import paths
from tensorrail.workspace.stage import StageRun, run_stage


def window(run: StageRun) -> None:
    experiment = parse_experiment(run.settings("experiments", "dataset", "window"), run.name)
    dataset = Dataset.load(run.input(paths.NORMALIZED / experiment.dataset))
    list_cases(dataset, experiment.window).save(run.output(paths.WINDOWS / run.name))


if __name__ == "__main__":
    run_stage("window", window)
