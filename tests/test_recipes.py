"""The shipped recipes reach their scores on three seeds. `benchmarks/recipes.py` covers the slow two."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tensorrail.custom.files import used_files
from tensorrail.data.sources.load import load_source
from tensorrail.models.learning import learn
from tensorrail.settings.evaluate import Evaluate
from tensorrail.settings.experiment import load_params
from tensorrail.tasks.cases import list_cases
from tensorrail.tasks.preparation import prepare
from tensorrail.tasks.scoring import held_out, leading_metric

ROOT = Path(__file__).parents[1]
PARAMS = load_params(ROOT / "params.yaml")
pytestmark = pytest.mark.parametrize("seed", [1, 2, 3])


def build(name, **changes):
    experiment = PARAMS.experiments[name]
    settings = PARAMS.datasets[experiment.dataset]
    source = settings.source.model_copy(update={"path": str(ROOT / settings.source.path)})
    dataset = prepare(load_source(source), settings.split, settings.normalize)
    windows = list_cases(dataset, experiment.window)
    experiment = experiment.model_copy(update={"train": experiment.train.model_copy(update=changes)})
    predictor = learn(dataset, windows, experiment, used_files(ROOT, experiment.model_dump()))
    cases, metric = (
        held_out(predictor.card, dataset, windows.test),
        leading_metric(predictor.card, Evaluate()),
    )
    return SimpleNamespace(
        answer=lambda raw: predictor.encoding.in_batches(predictor.answer, raw),
        scores=cases.scores(predictor.answer_cases(dataset, cases.rows), metric),
        naive={name: cases.scores(rule, metric) for name, rule in cases.rules.items()},
    )


@pytest.mark.parametrize(("name", "most"), [("quadratic", 0.065), ("sum_deep", 0.15), ("sine_lstm", 0.0004)])
def test_rmse(name, most, seed):
    assert build(name, seed=seed).scores["rmse"] <= most


@pytest.mark.parametrize(
    ("name", "least"), [("sum_classifier", 0.97), ("digits_dropout", 0.96), ("digits_custom", 0.96)]
)
def test_accuracy(name, least, seed):
    assert build(name, seed=seed).scores["accuracy"] >= least


@pytest.mark.parametrize(("name", "most"), [("stock_lstm", 1.02), ("stock_features", 0.9)])
def test_mae_beside_the_last_value(name, most, seed):
    test = build(name, seed=seed)
    assert test.scores["mae"] <= most * test.naive["last value"]["mae"]


def test_the_line_s_weight_and_bias(seed):
    bias, at_one = build("linear", seed=seed).answer(np.array([[0.0], [1.0]]))
    assert (at_one - bias, bias) == pytest.approx((0.1, 0.3), abs=0.001)


@pytest.mark.parametrize(("too_low", "too_high", "weight"), [(10.0, 1.0, 1.04), (1.0, 10.0, 0.96)])
def test_the_costs_push_the_weights(too_low, too_high, weight, seed):
    model = build("sum_asymmetric", seed=seed, too_low_cost=too_low, too_high_cost=too_high)
    assert model.answer(np.eye(2)) == pytest.approx([weight, weight], abs=0.03)
