"""The scores of a model's answers, and of a member's."""

from typing import TYPE_CHECKING

import numpy as np

from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windows
from tensorrail.evaluation.metrics import METRICS, known_mean
from tensorrail.models.backend import tf
from tensorrail.models.card import Card
from tensorrail.tasks.encoding import encoding_for
from tensorrail.tasks.scoring import HeldOut, Scores, held_out
from tensorrail.tasks.series.quantiles import COLUMN_LEVELS, pinball

if TYPE_CHECKING:
    from tensorrail.models.predictor import Predictor


def scores_of(card: Card, cases: HeldOut, answers: np.ndarray) -> Scores:
    """Of finished answers. Each metric judges the mean or the median of a forecast, as suits it."""
    first = cases.metrics[0]
    if not card.windowing.quantiles:
        return cases.scores(answers, first)
    of_mean, of_median = (cases.scores(answers[..., column], first) for column in (0, 1))
    scores = {name: (of_mean if METRICS[name].of_mean else of_median)[name] for name in cases.metrics}
    return scores | {"quantile_loss": quantile_loss(cases.truth.actual, answers[..., 1:])}


def member_scores(card: Card, cases: HeldOut, answers: np.ndarray) -> Scores:
    encoding = encoding_for(card.schema, card.scaling, card.windowing)
    return scores_of(card, cases, np.asarray(encoding.finish(tf.constant(answers), card.calibration)))


def quantile_loss(actual: np.ndarray, quantiles: np.ndarray) -> float | None:
    """Of the median and the intervals' ends [origins, steps, 5], as a share of the actual sizes."""
    size = known_mean(np.abs(actual))
    return known_mean(pinball(actual, quantiles, COLUMN_LEVELS)) / size if size else None


def scores_on_validation(predictor: "Predictor", dataset: Dataset, windows: Windows, metric: str) -> Scores:
    if predictor.card.validation:
        return leading_first(predictor.card.validation, metric)
    cases = held_out(predictor.card, dataset, windows.validation)
    return cases.scores(predictor.answer_cases(dataset, cases.rows), metric)


def leading_first(scores: Scores, metric: str) -> Scores:
    return {metric: scores[metric]} | scores
