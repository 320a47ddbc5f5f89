"""Predictions beside their true values, and the scores of those."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tensorrail.evaluation.comparison import compare
from tensorrail.evaluation.decisions import Decision
from tensorrail.evaluation.metrics import METRICS, Truth, coverage
from tensorrail.production.monitoring.record import Question
from tensorrail.tasks.scoring import HeldOut, Scores


def baseline_shares(question: Question) -> dict[str, float]:
    """The baseline's probability of each class, by the name of its column."""
    return {f"baseline_{name}": share for name, share in question.shares.items()}


@dataclass(frozen=True)
class Outcomes:
    """`frame` has `predict`'s columns, with `actual`, `baseline` and `baseline_shares`.

    A series' also has `time` and `scale`.
    """

    frame: pd.DataFrame
    question: Question

    @property
    def metrics(self) -> list[str]:
        question = self.question
        usual = (
            ["accuracy", "precision", "recall", "log_loss"] if question.shares else ["mae", "rmse", "bias"]
        )
        return list(dict.fromkeys([question.metric, *usual, *["wape"] * bool(question.time)]))

    @cached_property
    def cases(self) -> HeldOut:
        """Numbers are [cases, 1]. All forecasts for one time are one occasion."""
        frame, question = self.frame, self.question
        if question.shares:
            two = question.positive is not None and len(self._classes) == 2
            decision = Decision(positive=self._classes.get_loc(question.positive)) if two else None
            truth = Truth(self._classes.get_indexer(pd.Index(frame.actual)), None, question.costs, decision)
        else:
            scale = frame["scale"].to_numpy() if question.time else None
            truth = Truth(frame[["actual"]].to_numpy(float), scale, question.costs)
        rows = np.arange(len(frame))
        if not question.time:
            return HeldOut(rows, truth, {}, rows, None)
        return HeldOut(rows, truth, {}, np.unique(frame.time, return_inverse=True)[1], question.horizon)

    def predicted(self, metric: str) -> np.ndarray:
        frame = self.frame
        if METRICS[metric].of_probabilities:
            return self._probabilities("probability")
        if self.question.shares:  # Each model has decided by its own threshold.
            return self._one_hot(frame.prediction)
        mean = frame["forecast" if self.question.time else "prediction"]
        middle = mean if METRICS[metric].of_mean or "median" not in frame else frame["median"].fillna(mean)
        return middle.to_numpy(float)[:, None]

    def baseline(self, metric: str) -> np.ndarray:
        if METRICS[metric].of_probabilities:
            return self._probabilities("baseline")
        if self.question.shares:
            return self._one_hot(self.frame.baseline)
        return self.frame[["baseline"]].to_numpy(float)

    def score(self, metric: str, of_baseline: bool = False) -> float | None:
        if metric == "cost" and self.question.shares and not self.cases.truth.decision:
            return None  # A third class has come, which has no costs.
        score = METRICS[metric].score(
            self.cases.truth, (self.baseline if of_baseline else self.predicted)(metric)
        )
        return score if math.isfinite(score) else None

    def scores(self, of_baseline: bool = False) -> Scores:
        scores = {metric: self.score(metric, of_baseline) for metric in self.metrics}
        for level in () if of_baseline else (80, 95):
            ends = self.frame.reindex(columns=["actual", f"lower_{level}", f"upper_{level}"]).dropna()
            if len(ends):
                scores[f"coverage_{level}"] = coverage(*ends.to_numpy(float).T)
        return scores

    def verdict(self) -> str:
        """Against the baseline, in the words of metrics.json."""
        if self.score(metric := self.question.metric) is None:
            return "too few cases to tell"
        return str(compare(metric, self.cases, self.predicted(metric), self.baseline(metric))["verdict"])

    @cached_property
    def _classes(self) -> pd.Index:
        seen = (
            name for column in ("actual", "prediction", "baseline") for name in self.frame[column].unique()
        )
        return pd.Index(list(dict.fromkeys([*self.question.shares, *seen])))

    def _probabilities(self, prefix: str) -> np.ndarray:
        """A model gives 0 to a class that it lacks."""
        columns = [f"{prefix}_{name}" for name in self._classes]
        return self.frame.reindex(columns=columns).fillna(0).to_numpy(float)

    def _one_hot(self, names: pd.Series) -> np.ndarray:
        return 1.0 * (self._classes.get_indexer(pd.Index(names))[:, None] == np.arange(len(self._classes)))
