"""The leading score, and the choices that follow it."""

import numpy as np
import pandas as pd
import pytest

from tensorrail.data.sources.columns import table_dataset
from tensorrail.errors import UserError
from tensorrail.settings.evaluate import Evaluate
from tensorrail.tasks.report import build_report

X = np.random.default_rng(0).normal(size=(3, 6000))
LINEAR, TRAIN = (
    {"kind": "linear"},
    {"steps": 300, "learning_rate": 0.05, "batch_size": 256, "schedule": "cosine"},
)
RARE = table_dataset(
    {"a": X[0], "b": X[1]}, np.where(X[0] + X[2] > 2.3, "ill", "well"), "classification", "y"
)


@pytest.fixture
def built(trained):
    def build(dataset, evaluate, model=LINEAR, train=TRAIN):
        predictor, dataset, windows = trained(dataset, model, train, evaluate=evaluate)
        return predictor, build_report(predictor, dataset, windows, Evaluate(**evaluate))

    return build


def test_a_rare_class_is_scored_by_ranking_and_predicted_at_a_chosen_threshold(built, tmp_path):
    from tensorrail.models.backend import tf

    predictor, report = built(RARE, {})
    metrics = report.metrics
    assert (next(iter(metrics["test"])), metrics["baseline"]["roc_auc"]) == ("roc_auc", 0.5)
    assert (metrics["comparison"]["beats"], metrics["decision"]["positive"]) == (True, "ill")
    assert {"roc", "precision_recall", "calibration"} < set(report.plots)
    assert {"probability_ill", "probability_well"} < set(report.tables["predictions"])
    frame = pd.DataFrame({"a": np.linspace(0, 3, 50), "b": 0.0})
    answers, threshold = predictor.predict(frame), metrics["decision"]["threshold"]
    assert threshold < 0.45
    assert (answers.prediction == "ill").equals(answers.probability_ill > threshold)
    predictor.export(tmp_path / "export")
    exported = tf.saved_model.load(str(tmp_path / "export"))
    served = exported.predict({name: tf.constant(frame[name]) for name in frame})["prediction"].numpy()
    assert [label.decode() for label in served] == answers.prediction.tolist()


@pytest.mark.parametrize(("key", "wanted"), [("recall", 0.9), ("precision", 0.4)])
def test_a_wanted_recall_or_precision_is_just_reached_on_validation(built, key, wanted):
    assert wanted <= built(RARE, {key: wanted})[1].metrics["validation"][key] < wanted + 0.04


def test_costs_set_the_threshold_and_lead_the_scores(built):
    metrics = built(RARE, {"false_negative_cost": 19}, train=TRAIN | {"steps": 2000})[1].metrics
    assert metrics["decision"]["threshold"] == pytest.approx(1 / 20)
    assert (metrics["comparison"]["metric"], metrics["comparison"]["beats"]) == ("cost", True)
    assert metrics["baseline"]["cost"] == pytest.approx(0.95, abs=0.2)


def test_costs_score_each_member_of_a_blend(built):
    blend = {"kind": "blend", "members": {"line": LINEAR, "ridge": {"kind": "ridge"}}}
    predictor, report = built(RARE, {"false_negative_cost": 19}, blend)
    assert report.metrics["decision"]["threshold"] == pytest.approx(1 / 20)
    costs = [member.validation["cost"] for member in predictor.card.members.values()]
    assert costs == pytest.approx([report.metrics["validation"]["cost"]] * 2, rel=0.2)


def test_a_precision_out_of_reach_is_refused(built):
    noise = table_dataset({"a": X[0].round()}, X[2] > 1, "classification", "y")
    with pytest.raises(UserError, match=r"no threshold reaches 0\.99"):
        built(noise, {"precision": 0.99})


def test_the_asymmetric_loss_is_scored_on_its_own_cost_against_the_cheapest_constant(built):
    noise = table_dataset({"a": X[0]}, X[2], "regression", "y")
    report = built(noise, {}, train=TRAIN | {"loss": "asymmetric", "too_low_cost": 10})[1]
    assert (report.metrics["comparison"]["metric"], report.metrics["comparison"]["beats"]) == ("cost", False)
    assert report.metrics["baseline"]["rule"] == "cheapest constant"
    assert "residuals" in report.plots


def test_early_stopping_and_a_blend_follow_the_chosen_metric(built):
    skewed = table_dataset({"a": X[0]}, np.exp(1.2 * X[2]), "regression", "y")
    start = {"kind": "linear", "initializer": "normal", "initial_deviation": 0.001, "initial_bias": -1.0}
    train = {"steps": 100, "learning_rate": 0.02, "batch_size": 6000, "patience": 50}
    by_rmse, by_mae = (
        built(skewed, settings, start, train)[1].metrics for settings in ({}, {"metric": "mae"})
    )
    assert by_mae["validation"]["mae"] < 0.9 * by_rmse["validation"]["mae"]
    assert by_mae["validation"]["rmse"] > by_rmse["validation"]["rmse"]
    curve = table_dataset({"a": X[0]}, X[0] ** 2, "regression", "y")
    blend = {"kind": "blend", "members": {"line": LINEAR, "net": {"kind": "dense", "units": [16]}}}
    assert built(curve, {"metric": "mae"}, blend)[1].metrics["members"]["net"]["weight"] >= 0.9
