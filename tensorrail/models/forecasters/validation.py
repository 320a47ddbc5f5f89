"""The weights and the intervals of a blend of quantiles, from one pass over the validation origins."""

from dataclasses import replace

import numpy as np

from tensorrail.data.storage.dataset import Part
from tensorrail.evaluation.metrics import coverage, known_mean
from tensorrail.models.blending import blend_weights
from tensorrail.models.card import Calibration, Card
from tensorrail.models.predictor import Graphs, Predictor
from tensorrail.models.scores import scores_of
from tensorrail.models.validation import Validation
from tensorrail.tasks.series.quantiles import COLUMNS, INTERVALS, LEVELS, MIDDLE, mean_weights, pinball

# To leave equal weights for one member of two, validation must gain half this share of the loss.
PULL = 0.1
STRETCHES = 2 ** np.linspace(-1.5, 2, 57)
PRIOR_FORECASTS = 10  # The members' own widths count as much as this many forecasts that don't overlap.
PLAIN_SKEW = 0.1  # Of the total. A smaller gap between means and medians is lost in the drift of the level.
MOST_VALUES = 2**16  # Origins × steps that the searches look at.


class QuantileValidation(Validation):
    def blend(self, card: Card, members: Graphs) -> Predictor:
        answers = self._answers(members)
        some = slice(None, None, self._cases.truth.actual.size // MOST_VALUES + 1)
        card = replace(card, calibration=Calibration(counts=self._is_of_counts()))
        card = self._weighted(card, answers, self._weights([each[some] for each in answers.values()], some))
        blend = np.sum([card.members[name].weight * each for name, each in answers.items()], axis=0)
        stretches = self._stretches(blend[some], self._cases.truth.actual[some], card.calibration)
        skew = _skew(blend, self._cases.truth.actual)
        calibration = card.calibration.model_copy(update={"stretches": stretches, "skew": skew})
        scores = scores_of(card, self._cases, self._finished(blend, calibration))
        return Predictor(replace(card, calibration=calibration, validation=scores), members)

    def _weights(self, answers: list[np.ndarray], some: slice) -> list[float]:
        """By the quantile loss in units of each series' naive error, so that no large one decides alone."""
        actual, scale = self._cases.truth.actual[some], np.asarray(self._cases.truth.scale)[some, None]
        scale = np.where(scale > 0, scale, np.inf) if scale.any() else np.ones_like(scale)

        def loss(quantiles: np.ndarray) -> float:
            return known_mean(pinball(actual, quantiles, LEVELS) / scale)

        return blend_weights(answers, loss, PULL * min(map(loss, answers)))

    def _stretches(self, blend: np.ndarray, actual: np.ndarray, plain: Calibration) -> dict[int, float]:
        """The factor at which each interval holds its share, drawn towards 1 where the cases are few."""
        held = np.array([self._held(blend, actual, plain, stretch) for stretch in STRETCHES])
        misses = np.abs(held - np.array(list(INTERVALS)) / 100) + 1e-6 * np.abs(np.log(STRETCHES))[:, None]
        rows = np.unique((self._cases.rows[:, None] + np.arange(actual.shape[1])).ravel())
        trust = (forecasts := len(rows) / actual.shape[1]) / (forecasts + PRIOR_FORECASTS)
        return dict(zip(INTERVALS, (STRETCHES[misses.argmin(axis=0)] ** trust).tolist(), strict=True))

    def _held(self, blend: np.ndarray, actual: np.ndarray, plain: Calibration, stretch: float) -> list[float]:
        finished = self._finished(
            blend, plain.model_copy(update={"stretches": dict.fromkeys(INTERVALS, stretch)})
        )
        ends = dict(zip(COLUMNS, np.moveaxis(finished, -1, 0), strict=True))
        return [coverage(actual, ends[f"lower_{level}"], ends[f"upper_{level}"]) for level in INTERVALS]

    def _is_of_counts(self) -> bool:
        targets = self._dataset.targets[self._dataset.parts == Part.TRAIN]
        return not (targets % 1 > 0).any()


def _skew(blend: np.ndarray, actual: np.ndarray) -> float:
    """The factor on the gap from median to mean at which the totals agree, drawn towards 1."""
    median, size = blend[..., MIDDLE], known_mean(np.abs(actual))
    if not (gap := known_mean((blend * mean_weights()).sum(axis=-1) - median + 0 * actual)):
        return 1.0
    trust = gap**2 / (gap**2 + (PLAIN_SKEW * size) ** 2)
    return float(np.clip(known_mean(actual - median) / gap, 0.5, 2) ** trust)
