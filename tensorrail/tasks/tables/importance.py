"""Which columns matter: how much worse the test rows are predicted when one is shuffled."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tensorrail.evaluation.metrics import METRICS
from tensorrail.evaluation.report import Evaluation, Report
from tensorrail.evaluation.style import ACTUAL, MODEL, figure
from tensorrail.phrases import shorten
from tensorrail.tasks.scoring import smooth_metric
from tensorrail.tasks.tables.encoding import RowEncoding

ANSWERS, FEWEST_ROWS = 12_000, 50  # For all columns together; and for each.
MOST_SHUFFLES = 5
SHOWN = 20


def add_to(report: Report, test: Evaluation) -> None:
    if len(test.dataset.schema.inputs) > 1 and len(test.cases.rows) > 1:
        table = report.tables["importance"] = _table(test)
        report.plots["importance"] = _plot(table[:SHOWN], len(table))


def _table(test: Evaluation) -> pd.DataFrame:
    dataset, predictor, random = test.dataset, test.predictor, np.random.default_rng(0)
    names, encoding = dataset.schema.input_names, predictor.encoding
    metric = METRICS[name := smooth_metric(predictor.card)]
    terms = metric.terms
    assert terms and isinstance(encoding, RowEncoding)
    wanted = max(ANSWERS // len(names), FEWEST_ROWS)
    cases = random.permutation(len(test.cases.rows))[:wanted]
    shuffles = min(wanted // len(cases), MOST_SHUFFLES)
    truth = test.cases.truth.take(np.tile(cases, shuffles))
    values = np.tile(dataset.values[test.cases.rows[cases]], (shuffles, 1))
    donors = np.concatenate([random.permutation(len(cases)) for _ in range(shuffles)])
    raw = encoding.raw(values, dataset.labels)
    before = terms(truth, test.predicted[np.tile(cases, shuffles)])

    def after(position: int) -> np.ndarray:
        answers = encoding.in_batches(predictor.answer, encoding.with_cells_of(raw, position, donors))
        return terms(truth, answers).reshape(shuffles, -1).mean(axis=0)

    rises = np.array([after(position) for position in range(len(names))]) - before[: len(cases)]
    rise, error = rises.mean(axis=1), rises.std(axis=1, ddof=1) / math.sqrt(len(cases))
    if metric.root:
        plain, shuffled = math.sqrt(before.mean()), np.sqrt(np.maximum(before.mean() + rise, 0))
        rise, error = shuffled - plain, error / np.maximum(2 * shuffled, 1e-300)
    table = pd.DataFrame({"column": names, f"{name}_increase": rise, "standard_error": error})
    return table.sort_values(f"{name}_increase", ascending=False, kind="stable", ignore_index=True)


def _plot(table: pd.DataFrame, columns: int) -> Figure:
    names, rises, errors = (table[name] for name in table)
    drawing, (axes,) = figure(7, 1.4 + 0.28 * len(table))
    labels = [shorten(name, 30) for name in names]
    axes.barh(range(len(table), 0, -1), rises, xerr=2 * errors, color=MODEL, ecolor=ACTUAL, tick_label=labels)
    which = f": {len(table)} of {columns:,}" if columns > len(table) else ""
    metric = str(rises.name).removesuffix("_increase")
    axes.set(
        title=f"Which columns matter{which}",
        xlabel=f"rise in test {metric} when shuffled, ± 2 standard errors",
    )
    return drawing
