"""The dated forecast from the end of each series."""

import numpy as np
import pandas as pd

from tensorrail.data.storage.dataset import Dataset
from tensorrail.models.predictor import Predictor
from tensorrail.tasks.series import intervals
from tensorrail.tasks.series.encoding import Forecasting
from tensorrail.tasks.tables.answers import keyed


def forecasts(predictor: Predictor, dataset: Dataset, origins: np.ndarray, steps: int) -> np.ndarray:
    assert isinstance(predictor.encoding, Forecasting)
    return predictor.encoding.predict(predictor.answer, dataset, origins, steps)


def future_table(
    predictor: Predictor, dataset: Dataset, steps: int, widths: dict[int, list[float]]
) -> pd.DataFrame:
    """Columns: the group if any, the time, `forecast`, then `lower_80`, `upper_80` and so on."""
    calendar, times, groups = dataset.timeline()
    origins, group = np.bincount(groups).cumsum() - 1, dataset.schema.name_of("entity")
    predicted = forecasts(predictor, dataset, origins, steps)
    keys = {group: np.repeat(dataset.labels.groups, steps)} if group else {}
    keys[str(dataset.schema.name_of("time"))] = calendar.show(calendar.future(times[origins], steps).ravel())
    columns, volatility = (
        {"forecast": predicted.ravel()},
        intervals.volatility(dataset, predictor.card.windowing, origins),
    )
    for level, half_widths in widths.items():
        lower, upper = intervals.bands(dataset, origins, predicted, volatility, half_widths)
        columns |= {f"lower_{level}": lower.ravel(), f"upper_{level}": upper.ravel()}
    return keyed(keys, columns)
