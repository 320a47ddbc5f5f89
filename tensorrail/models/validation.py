"""The choices that are made on the validation cases: when to stop, the members' weights, the calibration."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windows
from tensorrail.evaluation.decisions import Decision
from tensorrail.evaluation.metrics import METRICS
from tensorrail.evaluation.thresholds import choose_decision
from tensorrail.models.blending import blend_weights
from tensorrail.models.card import Calibration, Card
from tensorrail.settings.evaluate import Evaluate
from tensorrail.tasks.encoding import TensorFunction, encoding_for
from tensorrail.tasks.scoring import HeldOut, held_out, leading_metric, metric_of_loss


class Validation:
    def __init__(self, card: Card, dataset: Dataset, windows: Windows, settings: Evaluate) -> None:
        self.encoding = encoding_for(card.schema, card.scaling, card.windowing)
        self._card, self._dataset, self._windows, self._settings = card, dataset, windows, settings

    def answer_error(self, answer: TensorFunction) -> float:
        return self._error(self._predictions(answer))

    def weights(self, members: Mapping[str, TensorFunction]) -> dict[str, float]:
        if len(members) == 1:
            return dict.fromkeys(members, 1.0)
        predictions = [self._predictions(member) for member in members.values()]
        return dict(zip(members, blend_weights(predictions, self._error), strict=True))

    def calibrate(self, answer: TensorFunction) -> Calibration:
        two_classes = len(self._card.schema.classes) == 2
        return Calibration(
            intervals=self.encoding.intervals(answer, self._dataset),
            decision=self._decision(self._predictions(answer)) if two_classes else None,
        )

    @cached_property
    def _cases(self) -> HeldOut:
        return held_out(self._card, self._dataset, self._windows.validation)

    def _predictions(self, answer: TensorFunction) -> np.ndarray:
        return self.encoding.predict(answer, self._dataset, self._cases.rows)

    def _decision(self, predicted: np.ndarray) -> Decision:
        metric = leading_metric(self._card, self._settings)
        return choose_decision(self._card.schema, self._cases.truth, predicted, metric, self._settings)

    def _error(self, predicted: np.ndarray) -> float:
        """By the user's metric, or else the loss's own, which is steadier than a count of mistakes."""
        truth = self._cases.truth
        if len(self._card.schema.classes) == 2:
            truth = truth.deciding(self._decision(predicted))
        return METRICS[self._settings.metric or metric_of_loss(self._card)].error(truth, predicted)
