"""Cut a series around an origin: its history, and what is known of the steps after it."""

import numpy as np

from tensorrail.data.schema import Schema
from tensorrail.data.storage.dataset import Dataset
from tensorrail.tasks.tables.categories import category_codes


def known_columns(schema: Schema) -> list[int]:
    """The places among the inputs of those that are known in advance."""
    return [place for place, column in enumerate(schema.inputs) if column.role == "known"]


def coded(values: np.ndarray, places: list[int], dataset: Dataset, schema: Schema) -> np.ndarray:
    """A copy of the columns at `places` of the inputs, with text as a model's categories, or −1."""
    values = np.array(values, float)
    for at, column in enumerate(schema.inputs[place] for place in places):
        if column.type == "category" and (labels := dataset.labels.inputs.get(column.name)):
            codes = np.append(category_codes(np.array(labels, object), column.categories), np.nan)
            values[..., at] = codes[np.nan_to_num(values[..., at], nan=-1).astype(int)]
    return values


class Spans:
    """Raw spans are [origins, length + steps, columns + 1]: the inputs of a model's schema, then the time.

    NaN stands before a series begins, and after the origin in every column that is not known in advance.
    """

    def __init__(self, dataset: Dataset, schema: Schema) -> None:
        self._dataset, self._schema, self._known = dataset, schema, known_columns(schema)
        self._places = list(range(len(schema.inputs)))

    def cut(self, origins: np.ndarray, length: int, steps: int) -> np.ndarray:
        dataset, (calendar, times, _) = self._dataset, self._dataset.timeline()
        rows, starts = origins[:, None] + np.arange(1 - length, 1), dataset.bounds(origins)[0][:, None]
        raw = np.full((len(origins), length + steps, len(self._places) + 1), np.nan)
        history, inside = raw[:, :length], np.maximum(rows, starts)
        history[..., :-1], history[..., -1] = dataset.values[inside], times[inside]
        history[rows < starts] = np.nan
        distinct, which = np.unique(times[origins], return_inverse=True)
        raw[:, length:, -1] = calendar.future(distinct, steps)[which]
        if self._known:
            raw[:, length:, self._known] = self._known_ahead(origins, steps)
        raw[..., :-1] = coded(raw[..., :-1], self._places, dataset, self._schema)
        return raw

    def _known_ahead(self, origins: np.ndarray, steps: int) -> np.ndarray:
        """[origins, steps, known columns], from the rows that follow and then from the planned ones."""
        dataset, groups = self._dataset, self._dataset.timeline()[2]
        rows, ends = origins[:, None] + np.arange(1, steps + 1), dataset.bounds(origins)[1][:, None]
        ahead = dataset.values[np.minimum(rows, ends - 1)][..., self._known]
        ahead[rows >= ends] = np.nan
        if dataset.future is not None:
            case, step = np.nonzero((rows >= ends) & (rows < ends + dataset.future.shape[1]))
            ahead[case, step] = dataset.future[groups[origins[case]], (rows - ends)[case, step]]
        return ahead


def outcomes(dataset: Dataset, origins: np.ndarray, steps: int, last_part: int | np.ndarray) -> np.ndarray:
    """[origins, steps] of the targets that followed; NaN in a gap, and past `last_part` or the series."""
    ahead = origins[:, None] + np.arange(1, steps + 1)
    rows = np.minimum(ahead, dataset.bounds(origins)[1][:, None] - 1)
    return np.where((rows == ahead) & (dataset.parts[rows] <= last_part), dataset.targets[rows], np.nan)
