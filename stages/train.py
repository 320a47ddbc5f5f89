"""Stage: train a model and save it with all that prediction needs."""

import shutil
from pathlib import Path

from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windows
from tensorrail.models.checks import check_suits
from tensorrail.settings.experiment import parse_experiment
from tensorrail.workspace import paths
from tensorrail.workspace.stage import StageRun, run_stage


def train(run: StageRun) -> None:
    experiment = parse_experiment(run.settings("experiments", "dataset", "model", "train"), run.name)
    dataset = Dataset.load(run.input(paths.NORMALIZED / experiment.dataset))
    windows = Windows.load(run.input(paths.WINDOWS / run.name))
    files = run.custom_files("experiments")
    check_suits(dataset.schema, experiment)

    # TensorFlow is slow to import: the settings are checked first.
    from tensorrail.models.devices import training_device
    from tensorrail.models.learning import learn

    print(f"{run.name}: training on {training_device()}", flush=True)
    key = run.fingerprint()
    logs, checkpoints = paths.LOGS / run.name / key, _keep_only(paths.CHECKPOINTS / run.name / key)
    predictor = learn(dataset, windows, experiment, files, checkpoints, logs, title=run.name)
    predictor.save(run.output(paths.MODELS / run.name))
    shutil.rmtree(checkpoints.parent, ignore_errors=True)


def _keep_only(checkpoints: Path) -> Path:
    """Remove the checkpoints of killed runs that had other inputs."""
    for other in set(checkpoints.parent.glob("*")) - {checkpoints}:
        shutil.rmtree(other, ignore_errors=True)
    return checkpoints


if __name__ == "__main__":
    run_stage("train", train)
