"""The dated forecast from the end of each series, and its totals."""

import numpy as np
import pandas as pd

from tensorrail.data.storage.dataset import Dataset
from tensorrail.models.predictor import Predictor
from tensorrail.tasks.series import intervals
from tensorrail.tasks.series.encoding import ForecastingEncoding
from tensorrail.tasks.series.quantiles import COLUMNS
from tensorrail.tasks.tables.answers import keyed

Widths = dict[int, list[float]]


def forecasts(predictor: Predictor, dataset: Dataset, origins: np.ndarray, steps: int) -> np.ndarray:
    assert isinstance(predictor.encoding, ForecastingEncoding)
    return predictor.encoding.predict(predictor.answer, dataset, origins, steps)


def forecast_columns(
    predictor: Predictor, dataset: Dataset, origins: np.ndarray, answers: np.ndarray, widths: Widths
) -> dict[str, np.ndarray]:
    """`forecast`, `median` if the members give quantiles, and each interval's ends: all [origins, steps]."""
    if (windowing := predictor.card.windowing).quantiles:
        return dict(zip(COLUMNS, np.moveaxis(answers, -1, 0), strict=True))
    columns, volatility = {"forecast": answers}, intervals.volatility(dataset, windowing, origins)
    for level, half_widths in widths.items():
        lower, upper = intervals.bands(dataset, origins, answers, volatility, half_widths)
        columns |= {f"lower_{level}": lower, f"upper_{level}": upper}
    return columns


def keys_of(dataset: Dataset, series: np.ndarray) -> dict[str, np.ndarray]:
    return {name: keys[series] for name, keys in dataset.series_keys().items()}


def future_table(predictor: Predictor, dataset: Dataset, steps: int, widths: Widths) -> pd.DataFrame:
    """Columns: the keys if any, the time, then those of `forecast_columns`.

    Where a series and its plan skip steps, its rows are the plan's first.
    """
    if predictor.card.windowing.quantiles:  # Other members read only the past of a known column.
        dataset.require_future(steps)
    if dataset.planned is None or not predictor.card.windowing.quantiles:
        return _every_step(predictor, dataset, steps, widths)
    given = dataset.future_given(dataset.planned.shape[1])[dataset.running]
    wanted = given & (given.cumsum(axis=1) <= steps)
    reach = int(np.flatnonzero(wanted.any(axis=0))[-1]) + 1
    return _every_step(predictor, dataset, reach, widths)[wanted[:, :reach].ravel()].reset_index(drop=True)


def _every_step(predictor: Predictor, dataset: Dataset, steps: int, widths: Widths) -> pd.DataFrame:
    (calendar, _, groups), series = dataset.timeline(), np.flatnonzero(dataset.running)
    origins, ahead = (np.bincount(groups).cumsum() - 1)[series], dataset.future_times(steps)[series]
    columns = forecast_columns(
        predictor, dataset, origins, forecasts(predictor, dataset, origins, steps), widths
    )
    keys = keys_of(dataset, np.repeat(series, steps))
    keys[str(dataset.schema.name_of("time"))] = calendar.show(ahead.ravel())
    closed = dataset.closed(ahead, series)
    return keyed(keys, {name: np.where(closed, 0, values).ravel() for name, values in columns.items()})


def totals_table(forecast: pd.DataFrame) -> pd.DataFrame:
    """`forecast` at each time for all series, then for each value of each key. A blank key means all."""
    *keys, time = forecast.columns[: list(forecast).index("forecast")]
    levels = [[], *([key] for key in keys if len(keys) > 1)]
    sums = [forecast.groupby([*level, time], as_index=False)[["forecast"]].sum() for level in levels]
    return pd.concat(sums, ignore_index=True).reindex(columns=[*keys, time, "forecast"])
