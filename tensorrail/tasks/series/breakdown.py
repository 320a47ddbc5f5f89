"""The tables of a forecaster's report. `columns` are those of `forecast.csv`, each [origins, steps]."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tensorrail.evaluation.metrics import absolute_errors, coverage, known_mean, scaled_errors
from tensorrail.evaluation.report import Evaluation
from tensorrail.tasks.scoring import HeldOut
from tensorrail.tasks.series.future import keys_of
from tensorrail.tasks.series.intervals import LEVELS
from tensorrail.tasks.tables.answers import keyed

Columns = Mapping[str, np.ndarray]


def median_of(columns: Columns) -> np.ndarray:
    return columns.get("median", columns["forecast"])


def coverages(actual: np.ndarray, columns: Columns, step: int | slice = slice(None)) -> dict[str, float]:
    return {
        f"coverage_{level}": coverage(
            actual[:, step], columns[f"lower_{level}"][:, step], columns[f"upper_{level}"][:, step]
        )
        for level in LEVELS
    }


def by_step(cases: HeldOut, columns: Columns) -> pd.DataFrame:
    """The errors and coverages at each step ahead."""
    steps = np.flatnonzero(~np.isnan(cases.truth.actual).all(axis=0))
    table = pd.DataFrame({"step": steps + 1})
    for name, values in {
        "": median_of(columns),
        **{f"{rule} ": each for rule, each in cases.rules.items()},
    }.items():
        errors = absolute_errors(cases.truth, values)
        table[f"{name}mae".replace(" ", "_")] = [known_mean(errors[:, step]) for step in steps]
    return table.join(pd.DataFrame([coverages(cases.truth.actual, columns, int(step)) for step in steps]))


def by_series(test: Evaluation, columns: Columns) -> pd.DataFrame:
    """Each scored series' errors, the largest series first. The index is its number."""
    truth, median = test.cases.truth, median_of(columns)
    series, which = np.unique(test.dataset.timeline()[2][test.cases.rows], return_inverse=True)

    def mean(terms: np.ndarray) -> np.ndarray:
        counts = np.bincount(which, np.isfinite(terms).sum(axis=1))
        return np.bincount(which, np.nansum(terms, axis=1)) / np.where(counts > 0, counts, np.nan)

    size, mae = mean(np.abs(truth.actual)), mean(absolute_errors(truth, median))
    divisor = np.where(size > 0, size, np.nan)
    scores = {
        "origins": np.bincount(which),
        "mean_actual": mean(truth.actual),
        "mae": mae,
        "baseline_mae": mean(absolute_errors(truth, test.baseline)),
        "mase": mean(scaled_errors(truth, median)),
        "wape": mae / divisor,
        "bias": mean(columns["forecast"] - truth.actual) / divisor,
    }
    return (
        keyed(keys_of(test.dataset, series), scores).set_axis(series).iloc[np.argsort(-size, kind="stable")]
    )


def predictions(test: Evaluation, columns: Columns) -> pd.DataFrame:
    """Every forecast that was scored."""
    actual, (calendar, times, groups) = test.cases.truth.actual, test.dataset.timeline()
    case, step = np.nonzero(~np.isnan(actual))
    origins = test.cases.rows[case]
    lines = {
        "origin": calendar.show(times[origins]),
        "step": step + 1,
        "time": calendar.show(times[origins + step + 1]),
        "actual": actual[case, step],
        **{name: columns[name][case, step] for name in ("forecast", "median") if name in columns},
        "baseline": test.baseline[case, step],
    }
    return keyed(keys_of(test.dataset, groups[origins]), lines)
