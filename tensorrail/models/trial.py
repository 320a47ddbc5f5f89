"""One training of a sweep."""

import math
from pathlib import Path

from tensorrail.custom.files import Files
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.evaluation.metrics import METRICS
from tensorrail.models.learning import learn
from tensorrail.models.scores import scores_on_validation
from tensorrail.settings.experiment import Experiment
from tensorrail.tasks.cases import list_cases
from tensorrail.tasks.scoring import held_out, leading_metric

DIVERGED = 1000  # Times the error of the worst naive rule.


def validation_scores(dataset_folder: Path, experiment: Experiment, files: Files) -> dict[str, float]:
    """What `dvc repro` would write under `validation` in metrics.json, less any undefined score."""
    dataset = Dataset.load(dataset_folder)
    windows = list_cases(dataset, experiment.window)
    predictor = learn(dataset, windows, experiment, files)
    cases = held_out(predictor.card, dataset, windows.validation)
    metric = leading_metric(predictor.card, experiment.evaluate)
    scores = scores_on_validation(predictor, dataset, windows, metric)
    check_converged(
        metric, scores[metric], [cases.scores(rule, metric)[metric] for rule in cases.rules.values()]
    )
    return {name: score for name, score in scores.items() if score is not None}


def check_converged(metric: str, score: float | None, naive: list[float | None]) -> None:
    """Adam's steps and the absolute loss are bounded, so a run can blow up and still have a finite loss."""
    if score is None:
        raise UserError(
            f"its validation {metric} is undefined: lower train.learning_rate, or change the metric"
        )
    limit = DIVERGED * max(rule or 0 for rule in naive)
    if not math.isfinite(score) or (not METRICS[metric].higher_is_better and score > limit > 0):
        raise UserError(f"it diverged, to a validation {metric} of {score:.2g}: lower train.learning_rate")
