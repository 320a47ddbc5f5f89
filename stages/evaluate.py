"""Stage: score the saved model beside the naive baseline, and draw it."""

from stages.runner import Run, run_stage
from stages.storage import layout
from stages.storage.dataset import Dataset
from stages.storage.windows import Windows


def evaluate(run: Run) -> None:
    experiment = run.experiment("evaluate")
    dataset = Dataset.load(run.input(layout.NORMALIZED / experiment.dataset))
    windows = Windows.load(run.input(layout.WINDOWS / run.name))

    from stages.reports.build import (
        build_report,
    )  # TensorFlow is slow to import: the settings are checked first.
    from stages.tasks.model import Model

    model = Model.load(run.input(layout.MODELS / run.name))
    report = build_report(model, dataset, windows, experiment.evaluate)
    report.save(lambda name: run.output(layout.REPORTS / run.name / name))
    print(f"{run.name}: {report.summary}")


if __name__ == "__main__":
    run_stage("evaluate", evaluate)
