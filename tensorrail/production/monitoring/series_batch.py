"""A series' file, to be forecast from its end."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tensorrail.data.calendars.calendar import WEEK
from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.production.monitoring import shifts
from tensorrail.production.monitoring.batch import Batch
from tensorrail.production.monitoring.record import Issue
from tensorrail.production.monitoring.truth import moments
from tensorrail.production.monitoring.wording import amount
from tensorrail.tasks.series import naive
from tensorrail.tasks.series.prediction import ForecastingPrediction

LARGEST = 20  # So many series are tested one by one, besides the total.


class SeriesBatch(Batch):
    @cached_property
    def dataset(self) -> Dataset:
        return ForecastingPrediction(self.predictor).read(self.query)

    def fingerprint(self) -> bytes:
        dataset, digest = self.dataset, hashlib.sha256(repr((self.dataset.labels, self._steps)).encode())
        for array in (dataset.values, dataset.times, dataset.groups, dataset.future):
            digest.update(b"" if array is None else np.nan_to_num(array, nan=-np.inf).tobytes())
        return digest.digest()

    def answers(self) -> pd.DataFrame:
        dataset, season = self.dataset, self.predictor.card.windowing.season
        answers = ForecastingPrediction(self.predictor).forecast(self.query, dataset, self._steps)
        (calendar, times, groups), keys = dataset.timeline(), len(self.question.keys)
        reach = max(self._steps, 0 if dataset.planned is None else dataset.planned.shape[1])
        series, when = np.zeros(len(answers), int), moments(answers.iloc[:, keys])
        if keys:
            known = pd.MultiIndex.from_frame(pd.DataFrame(dataset.series_keys()))
            series = known.get_indexer(pd.MultiIndex.from_frame(answers.iloc[:, :keys]))
        ahead = moments(calendar.show(dataset.future_times(reach).ravel()))
        grid = pd.MultiIndex.from_arrays([np.arange(len(ahead)) // reach, ahead])
        step = grid.get_indexer(pd.MultiIndex.from_arrays([series, when])) % reach
        origins = np.bincount(groups).cumsum() - 1
        rules = naive.forecasts(dataset, origins, reach, season)
        whole = replace(dataset, parts=np.zeros_like(dataset.parts))
        kept = {
            "@case": np.array(dataset.labels.groups, object)[series],
            "@origin": moments(calendar.show(times[origins]))[series],
            "@time": when,
            "@step": step + 1,
            "@baseline": rules.get(self.question.rule, rules["last value"])[series, step],
            "@scale": naive.in_sample_error(whole, season, Part.TEST)[series],
        }
        return answers.assign(**kept)

    def findings(self, answers: pd.DataFrame, earlier: list[Issue]) -> dict[str, Any]:
        calendar, times, groups = self.dataset.timeline()
        until, seasons = float(times.max()), [*calendar.seasons, self.predictor.card.windowing.season]
        before = max((each.until for each in earlier if each.until and each.until < until), default=None)
        window = self.question.horizon if before is None else int(np.bincount(groups[times > before]).max())
        window = max(window, calendar.seasons[0] if calendar.seconds < WEEK and calendar.seasons else 1)
        columns = list(self._columns(answers, window, shifts.rows_needed(window, seasons)))
        drift = {}
        for name, values in columns:
            if found := shifts.shift(values, window, seasons, len(columns)):
                steps = f"{window:,} steps" if window > 1 else "step"
                drift[name] = (
                    f"averages {amount(found.found)} over the latest {steps}, where its past suggests "
                    f"{amount(found.expected)}"
                )
        enough = np.bincount(groups).max() >= (shifts.FEWEST_WINDOWS + 3) * window - 1
        return {
            "origin": calendar.spell(np.array([until]))[0],
            "until": until,
            "drift": drift if enough else None,
        }

    @property
    def _steps(self) -> int:
        return self.query.steps or self.question.horizon

    def _columns(self, answers: pd.DataFrame, window: int, length: int) -> Iterator[tuple[str, np.ndarray]]:
        """The latest rows of each column of numbers, over all series; and of the target in the largest."""
        dataset, groups = self.dataset, self.dataset.timeline()[2]
        counts = np.bincount(groups)
        length, series = min(length, int(np.median(counts[dataset.running]))), np.flatnonzero(dataset.running)
        series = series[
            counts[series] >= length
        ]  # One that began later would look like a shift in the total.
        rows = counts.cumsum()[series, None] + np.arange(-length, 0)
        for at, column in enumerate(dataset.schema.inputs):
            values = dataset.values[rows, at]
            if column.type != "number" or (at and np.isin(values[~np.isnan(values)], (0, 1)).all()):
                continue
            filled = pd.DataFrame(values.T).ffill().bfill().loc[:, lambda frame: frame.notna().any()]
            together = (filled.mean(axis=1) if at else filled.sum(axis=1)).to_numpy()
            yield column.name, (together := np.where(np.isnan(values).all(axis=0), np.nan, together))
            if at:
                continue
            names = np.array(dataset.labels.groups, object)[series]
            ahead = answers[answers["@case"].isin(names)].groupby("@step").forecast.sum().to_numpy()
            if len(ahead) >= window and not np.isnan(values[:, -window:]).any():
                yield "forecast" + "_" * (column.name == "forecast"), np.append(together, ahead[:window])
            for own in np.argsort(-np.nansum(np.abs(values), axis=1))[: LARGEST * (len(counts) > 1)]:
                yield f"{column.name} of {names[own]}", values[own]
