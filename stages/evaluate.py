"""Stage: score the saved model beside the naive baseline, and draw it."""

from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windows
from tensorrail.settings.evaluate import Evaluate
from tensorrail.settings.params import dataset_of, parse_section
from tensorrail.workspace import paths
from tensorrail.workspace.stage import StageRun, run_stage


def evaluate(run: StageRun) -> None:
    params = run.settings("experiments", "dataset", "evaluate")
    settings = parse_section(Evaluate, params, run.name, "evaluate")
    dataset = Dataset.load(run.input(paths.NORMALIZED / dataset_of(params, run.name)))
    windows = Windows.load(run.input(paths.WINDOWS / run.name))
    # TensorFlow is slow to import: the settings are checked first.
    from tensorrail.models.predictor import Predictor
    from tensorrail.tasks.report import build_report

    report = build_report(Predictor.load(run.input(paths.MODELS / run.name)), dataset, windows, settings)
    report.save(lambda name: run.output(paths.REPORTS / run.name / name))
    print(f"{run.name}: {report.summary}")


if __name__ == "__main__":
    run_stage("evaluate", evaluate)
