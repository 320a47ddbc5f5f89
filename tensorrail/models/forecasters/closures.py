"""Values of known columns that mean "closed", and so a target of 0."""

from dataclasses import replace

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.models.backend import tf
from tensorrail.models.forecasters import gaps
from tensorrail.models.member import FitRequest, Fitted
from tensorrail.settings.member import Member
from tensorrail.tasks.series.spans import coded, known_columns

FEWEST_ROWS, MOST_VALUES = 20, 20


def fit_to_open_steps(member: Member, request: FitRequest) -> Fitted:
    """The member sees closed steps as gaps, whose zeros would lower the level. It answers 0 for them."""
    dataset, length = request.dataset, request.encoding.windowing.length
    places = known_columns(dataset.schema)
    known = coded(dataset.values[:, places], places, dataset, dataset.schema)
    closures = [
        (at, value) for at, column in enumerate(known.T) for value in _closing_values(dataset, column)
    ]
    if not closures:
        return member.fit(request)
    values = dataset.values.copy()
    values[np.any([known[:, at] == value for at, value in closures], axis=0), 0] = np.nan
    fitted = member.fit(replace(request, dataset=replace(dataset, values=values, targets=values[:, 0])))

    def answer(raw: tf.Tensor, weights: list[tf.Tensor]) -> tf.Tensor:
        closed = tf.reduce_any([raw[..., places[at], None] == value for at, value in closures], axis=0)
        open_steps = tf.concat([gaps.blanked(raw[..., :1], closed), raw[..., 1:]], axis=-1)
        return tf.where(closed[:, length:], np.float64(0), fitted.answer(open_steps, weights))

    return replace(fitted, answer=answer)


def _closing_values(dataset: Dataset, column: np.ndarray) -> list[float]:
    """Those with which every training target is 0, in a series where zeros are otherwise the exception."""
    rows = (dataset.parts == Part.TRAIN) & ~np.isnan(dataset.targets) & ~np.isnan(column)
    values, which, counts = np.unique(column[rows], return_inverse=True, return_counts=True)
    active = np.bincount(which, dataset.targets[rows] != 0)
    closing = (active == 0) & (counts >= FEWEST_ROWS)
    if len(values) > MOST_VALUES or active.sum() <= counts[~closing].sum() / 2:
        return []
    return values[closing].tolist()
