"""The dated forecast from the end of each series."""

import numpy as np
import pandas as pd

from tensorrail.data.storage.dataset import Dataset
from tensorrail.tasks.encoding import Predict
from tensorrail.tasks.series import intervals
from tensorrail.tasks.series.encoding import Forecasting


def future_table(
    task: Forecasting, predict: Predict, dataset: Dataset, steps: int, widths: dict[int, list[float]]
) -> pd.DataFrame:
    """Columns: the group if any, the time, `forecast`, then `lower_80`, `upper_80` and so on."""
    calendar, times, _ = dataset.timeline()
    meaning, origins = dataset.meaning, np.unique(dataset.bounds()[1]) - 1
    forecasts = task.forecast(predict, dataset, origins, steps)
    keys = {meaning.group: np.repeat(meaning.series, steps)} if meaning.group else {}
    keys[str(meaning.time)] = calendar.show(calendar.future(times[origins], steps).ravel())
    columns = {"forecast": forecasts.ravel()}
    for level, half_widths in widths.items():
        lower, upper = intervals.bands(dataset, task.window, origins, forecasts, half_widths)
        columns |= {f"lower_{level}": lower.ravel(), f"upper_{level}": upper.ravel()}
    return pd.DataFrame({name + "_" * (name in columns): key for name, key in keys.items()} | columns)
