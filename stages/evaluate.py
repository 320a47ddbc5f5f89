"""Stage: score the saved model beside the naive baseline, and draw it."""

from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windows
from tensorrail.settings.experiment import parse_experiment
from tensorrail.workspace import paths
from tensorrail.workspace.stage import StageRun, run_stage


def evaluate(run: StageRun) -> None:
    experiment = parse_experiment(run.settings("experiments", "dataset", "evaluate"), run.name)
    dataset = Dataset.load(run.input(paths.NORMALIZED / experiment.dataset))
    windows = Windows.load(run.input(paths.WINDOWS / run.name))

    from tensorrail.models.predictor import Model
    from tensorrail.tasks.report import (
        build_report,
    )  # TensorFlow is slow to import: the settings are checked first.

    model = Model.load(run.input(paths.MODELS / run.name))
    report = build_report(model, dataset, windows, experiment.evaluate)
    report.save(lambda name: run.output(paths.REPORTS / run.name / name))
    print(f"{run.name}: {report.summary}")


if __name__ == "__main__":
    run_stage("evaluate", evaluate)
