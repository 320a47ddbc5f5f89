"""On data with no signal, a verdict of either kind comes up about one time in twenty at the most."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from tensorrail.data.sources.columns import table_dataset
from tensorrail.data.storage.windows import Windowing
from tensorrail.evaluation import significance
from tensorrail.evaluation.comparison import compare
from tensorrail.evaluation.metrics import METRICS, Truth
from tensorrail.models.card import Card
from tensorrail.settings.dataset import Normalize, Split
from tensorrail.tasks.preparation import prepare
from tensorrail.tasks.scoring import held_out

TRIALS = 300


def verdict(dataset, predicted, metric):
    dataset = prepare(dataset, Split(validation=0.1, test=0.3), Normalize(trusted=dataset.schema.input_names))
    card = Card(
        schema=dataset.schema,
        scaling=dataset.scaling,
        windowing=Windowing(),
        members={},
        loss="",
        settings={},
        libraries={},
    )
    cases = held_out(card, dataset, np.flatnonzero(dataset.parts == 2))
    rule = min(cases.rules.values(), key=lambda rule: METRICS[metric].error(cases.truth, rule))
    return compare(metric, cases, predicted(dataset)[cases.rows], rule)["beats"]


def fitted(dataset):
    """Least squares on the training rows, which finds whatever pattern chance put there."""
    inputs, seen = np.column_stack([dataset.values, np.ones(len(dataset.values))]), dataset.parts == 0
    values = inputs @ np.linalg.lstsq(inputs[seen], dataset.targets[seen])[0]
    return np.column_stack([1 - values, values]).clip(0.001, 0.999) if dataset.schema.classes else values


def table(values, task):
    return table_dataset({f"x{at}": column for at, column in enumerate(values[1:])}, values[0], task, "y")


def numbers(random, signal):
    values = random.normal(size=(4, 200))
    return table([np.exp(values[0]) + 2 * signal * values[1], *values[1:]], "regression"), "rmse"


def classes(random, signal):
    values = random.normal(size=(4, 200))
    return table([values[0] + 2 * signal * values[1] > 0, *values[1:]], "classification"), "accuracy"


def rare_class(random, signal):
    values = random.normal(size=(4, 200))
    target = values[0] + 2 * signal * values[1]
    return table([target > np.quantile(target, 0.85), *values[1:]], "classification"), "roc_auc"


def entities(random, signal):
    patients = np.arange(1500) % 100
    values = random.normal(size=(4, 100))[:, patients]
    inputs = values[1:] + random.normal(0, 0.01, (3, 1500))
    dataset = table([values[0] + 3 * signal * values[1] > 0, *inputs], "classification")
    return replace(dataset, groups=patients, hashes=patients.astype(np.uint64)), "accuracy"


def dated(random, signal):
    values = lfilter([1], [1, -0.95], random.normal(size=(4, 1500)))[:, 200:]
    dataset = table([values[0] + 2 * signal * values[1], *values[1:]], "regression")
    return replace(dataset, times=np.arange(1300.0)), "rmse"


def panel(random, signal):
    stores, days = np.arange(6000) % 30, np.arange(6000) // 30
    values = lfilter([1], [1, -0.7], random.normal(size=(4, 200)))[:, days] + random.normal(0, 0.1, (4, 6000))
    dataset = table([values[0] + 3 * signal * values[1], *values[1:]], "regression")
    return replace(dataset, times=days.astype(float), groups=stores, hashes=stores.astype(np.uint64)), "rmse"


@pytest.mark.parametrize("kind", [numbers, classes, rare_class, entities, dated, panel])
def test_noise_beats_the_baseline_at_most_about_one_time_in_forty_and_a_signal_mostly_does(kind):
    def share(trials, signal):
        draws = (kind(np.random.default_rng(seed), signal) for seed in range(trials))
        return np.mean([verdict(dataset, fitted, metric) is True for dataset, metric in draws])

    noise, signal = share(TRIALS, 0), share(30, 1)
    assert noise <= 0.04
    assert signal >= 0.7


@pytest.mark.parametrize("overlap", [1, 14])
def test_the_rate_holds_where_forecasts_overlap(overlap):
    random = np.random.default_rng(0)
    trials = [np.convolve(random.normal(size=500), np.ones(overlap), "valid") for _ in range(TRIALS)]
    assert 0.01 < np.mean([significance.p_value(gains, overlap) < 0.05 for gains in trials]) < 0.08
    assert significance.p_value(trials[0] + trials[0].std(), overlap) < 0.05


def test_a_few_disagreements_get_the_exact_test():
    assert significance.p_value(np.repeat([1.0, 0.0], [4, 996]), None) == pytest.approx(0.125)
    assert significance.p_value(np.repeat([3.0, 2.0, 0.0], [2, 2, 996]), None) == pytest.approx(
        0.125, abs=0.01
    )


def test_too_few_occasions_give_no_verdict():
    assert significance.p_value(np.ones(11), overlap=12) is None
    assert significance.p_value(np.ones(5), overlap=None) is None


def test_a_tiny_class_does_not_hide_what_the_others_show():
    actual = np.repeat([0, 1, 2], [100, 100, 2])
    predicted = (
        np.eye(3)[np.append(actual[:-1], 0)] * 0.7 + np.random.default_rng(0).dirichlet([9] * 3, 202) * 0.3
    )
    gains = significance.gains(
        METRICS["roc_auc"], Truth(actual), predicted, np.full((202, 3), 1 / 3), np.arange(202)
    )
    assert significance.p_value(gains, None) < 0.001
