"""The choices that are made on the validation cases: when to stop, the members' weights, the calibration."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from tensorrail.evaluation.decisions import Decision
from tensorrail.evaluation.metrics import METRICS
from tensorrail.evaluation.thresholds import choose_decision
from tensorrail.models.backend import tf
from tensorrail.models.blending import blend_weights
from tensorrail.models.card import Calibration, Card
from tensorrail.models.member import FitRequest, Judge
from tensorrail.models.predictor import Graphs, Predictor
from tensorrail.models.scores import member_scores
from tensorrail.settings.evaluate import Evaluate
from tensorrail.tasks.encoding import TensorFunction
from tensorrail.tasks.scoring import HeldOut, Scores, held_out, leading_metric, metric_of_loss

LEAST_WEIGHT = 0.1  # Less gains too little for the time that a member takes to refit and to answer.


class Validation:
    """`answered` keeps each member's answers. The caller adds the out-of-fold ones."""

    def __init__(self, card: Card, request: FitRequest, settings: Evaluate) -> None:
        self.encoding, self.folds = request.encoding, request.folds
        self._card, self._dataset, self._settings = card, request.dataset, settings
        self._rows = request.train if request.validation is None else request.validation
        self.answered: dict[str, np.ndarray] = {}

    def answer_error(self, answer: TensorFunction) -> float:
        return self._error(self._predictions(answer))

    def judge(self, earlier: Graphs) -> Judge | None:
        """For the member that follows those."""
        return None

    def blend(self, card: Card, members: Graphs) -> Predictor:
        """Those of the fitted members that earn a weight, calibrated. `card` lists them all."""
        card = self._with_weights(card, members)
        intervals = self.encoding.intervals(Predictor(card, members).answer, self._dataset)
        return Predictor(replace(card, calibration=Calibration(intervals=intervals)), members)

    def _with_weights(self, card: Card, members: Graphs) -> Card:
        if len(members) == 1:
            return card
        answers = self._answers(members)
        return self._weighted(
            card, answers, blend_weights(list(answers.values()), self._error, least=LEAST_WEIGHT)
        )

    def _answers(self, members: Graphs) -> dict[str, np.ndarray]:
        for name in members.keys() - self.answered.keys():
            self.answered[name] = self._predictions(members[name])
        return {name: self.answered[name] for name in members}

    def _weighted(self, card: Card, answers: Mapping[str, np.ndarray], weights: list[float]) -> Card:
        members = {
            name: member.model_copy(
                update={"weight": weight, "validation": self._scores(card, answers[name])}
            )
            for (name, member), weight in zip(card.members.items(), weights, strict=True)
        }
        return replace(card, members=members)

    def _scores(self, card: Card, answers: np.ndarray) -> Scores:
        """A member's. The cost of mistaken classes needs a threshold, and the blend has none yet."""
        cases = self._cases
        if card.costs and card.schema.classes:
            cases = replace(cases, truth=cases.truth.deciding(self._decision(answers)))
        return member_scores(card, cases, answers)

    @cached_property
    def _cases(self) -> HeldOut:
        return held_out(self._card, self._dataset, self._rows)

    @cached_property
    def _tuning_cases(self) -> np.ndarray:
        """The cases that decide the weights and the intervals."""
        return np.arange(len(self._cases.rows))

    def _predictions(self, answer: TensorFunction) -> np.ndarray:
        return self.encoding.predict(answer, self._dataset, self._cases.rows)

    def _finished(self, blend: np.ndarray, calibration: Calibration) -> np.ndarray:
        return np.asarray(self.encoding.finish(tf.constant(blend), calibration))

    def _decision(self, predicted: np.ndarray) -> Decision:
        metric = leading_metric(self._card, self._settings)
        return choose_decision(self._card.schema, self._cases.truth, predicted, metric, self._settings)

    def _error(self, predicted: np.ndarray) -> float:
        """By the user's metric, or else the loss's own, which is steadier than a count of mistakes."""
        truth = self._cases.truth
        if len(self._card.schema.classes) == 2:
            truth = truth.deciding(self._decision(predicted))
        metric, some = METRICS[self._settings.metric or metric_of_loss(self._card)], self._tuning_cases
        return metric.error(truth.take(some), predicted[some])
