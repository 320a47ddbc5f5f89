"""The weights and the calibration of a table's or images' blend, from answers for rows that were held out."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from tensorrail.evaluation.metrics import METRICS
from tensorrail.models.blending import blend_weights
from tensorrail.models.card import Calibration, Card
from tensorrail.models.member import Judge
from tensorrail.models.predictor import Graphs, Predictor
from tensorrail.models.validation import Validation
from tensorrail.tasks.scoring import smooth_metric
from tensorrail.tasks.tables.intervals import fit_bands

FEWEST_LATEST = 50
SHARPNESSES = 2 ** np.linspace(-1, 1, 41)


class RowValidation(Validation):
    def judge(self, earlier: Graphs) -> Judge:
        metric, truth = smooth_metric(self._card), self._cases.truth

        def error(answers: np.ndarray) -> float:
            return METRICS[metric].error(truth, answers)

        def rival() -> np.ndarray | None:
            answers = list(self._answers(earlier).values())
            return np.average(answers, axis=0, weights=blend_weights(answers, error)) if answers else None

        return Judge(metric, error, rival)

    def blend(self, card: Card, members: Graphs) -> Predictor:
        card = self._with_weights(card, members)
        blend = sum(card.members[name].weight * each for name, each in self._answers(members).items())
        card = replace(card, calibration=self._calibration(card, np.asarray(blend)))
        if self.folds is not None:
            cases = replace(self._cases, truth=self._cases.truth.deciding(card.calibration.decision))
            scores = cases.scores(self._finished(np.asarray(blend), card.calibration), cases.metrics[0])
            card = replace(card, validation=scores)
        return Predictor(card, members)

    @cached_property
    def _tuning_cases(self) -> np.ndarray:
        """By time, only the last span is answered from its past alone, as new rows will be."""
        times, folds = self._dataset.times, self.folds
        by_time = times is not None and self._dataset.groups is None
        latest = np.flatnonzero(folds == folds.max()) if by_time and folds is not None else np.zeros(0, int)
        return latest if len(latest) >= FEWEST_LATEST else np.arange(len(self._cases.rows))

    def _calibration(self, card: Card, blend: np.ndarray) -> Calibration:
        actual = self._cases.truth.actual
        if not card.schema.classes:
            return Calibration(bands=fit_bands(actual[self._tuning_cases], blend[self._tuning_cases]))
        plain = Calibration(sharpness=1.0 if self.folds is None else _sharpness(actual, blend))
        if len(card.schema.classes) > 2:
            return plain
        return plain.model_copy(update={"decision": self._decision(self._finished(blend, plain))})


def _sharpness(actual: np.ndarray, probabilities: np.ndarray) -> float:
    """Temperature scaling, on labels smoothed as in Platt's method, so that it never reaches certainty."""
    logs, doubt = np.log(probabilities.clip(1e-15)), 1 / (len(actual) + 2)
    wanted = (1 - doubt) * logs[np.arange(len(actual)), actual].mean() + doubt * logs.mean()

    def loss(power: float) -> float:
        return np.log(np.exp(power * logs).sum(axis=1)).mean() - power * wanted

    return float(min(SHARPNESSES, key=loss))
