"""A series' file, to be forecast from its end."""

import hashlib
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.production.monitoring.batch import Batch
from tensorrail.production.monitoring.record import Issue
from tensorrail.production.monitoring.series_drift import moved_series
from tensorrail.production.monitoring.truth import moments
from tensorrail.tasks.series import naive
from tensorrail.tasks.series.prediction import ForecastingPrediction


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

    def issue_fields(self, answers: pd.DataFrame, earlier: list[Issue]) -> dict[str, Any]:
        calendar, times, groups = self.dataset.timeline()
        until = float(times.max())
        before = max((each.until for each in earlier if each.until and each.until < until), default=None)
        new = self.question.horizon if before is None else int(np.bincount(groups[times > before]).max())
        forecast = answers.pivot_table("forecast", "@case", "@step")
        drift = moved_series(self.dataset, new, self.predictor.card.windowing.season, forecast)
        return {"origin": calendar.spell(np.array([until]))[0], "until": until, "drift": drift}

    @property
    def _steps(self) -> int:
        return self.query.steps or self.question.horizon
