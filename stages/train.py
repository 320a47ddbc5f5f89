"""Stage: train a model and save it with all that prediction needs."""

import shutil
from pathlib import Path

from stages.cases.suitability import check_suits
from stages.runner import Run, run_stage
from stages.storage import layout
from stages.storage.dataset import Dataset
from stages.storage.windows import Windows


def train(run: Run) -> None:
    experiment = run.experiment("model", "train")
    dataset = Dataset.load(run.input(layout.NORMALIZED / experiment.dataset))
    windows = Windows.load(run.input(layout.WINDOWS / run.name))
    check_suits(dataset.meaning, windows.plan.window, experiment.model, experiment.train)

    from stages.learning import learn  # TensorFlow is slow to import: the settings are checked first.

    key = run.fingerprint()
    logs, checkpoints = layout.LOGS / run.name / key, _keep_only(layout.CHECKPOINTS / run.name / key)
    model = learn(dataset, windows, experiment.model, experiment.train, checkpoints, logs, title=run.name)
    model.save(run.output(layout.MODELS / run.name))
    shutil.rmtree(checkpoints.parent, ignore_errors=True)


def _keep_only(checkpoints: Path) -> Path:
    """Remove the checkpoints of killed runs that had other inputs."""
    for other in set(checkpoints.parent.glob("*")) - {checkpoints}:
        shutil.rmtree(other, ignore_errors=True)
    return checkpoints


if __name__ == "__main__":
    run_stage("train", train)
