import numpy as np
import pandas as pd
import pytest

from tensorrail.production.monitoring.decline import has_declined
from tensorrail.production.monitoring.outcomes import Outcomes
from tensorrail.production.monitoring.record import Question

CHURN = Question(
    target="y", metric="roc_auc", rule="majority class", shares={"n": 0.7, "y": 0.3}, positive="y"
)


def test_classes_are_scored_as_they_were_answered_and_a_new_class_is_a_miss():
    columns = {"actual": list("nyyz"), "prediction": list("nynn"), "probability_y": [0.1, 0.3, 0.2, 0.1]}
    frame = pd.DataFrame(columns).assign(baseline="n", probability_n=lambda each: 1 - each.probability_y)
    assert Outcomes(frame, CHURN).score("accuracy") == 0.5
    known = Outcomes(frame[:3], CHURN)
    assert (known.score("roc_auc"), known.score("recall"), known.score("accuracy", True)) == (1, 0.5, 1 / 3)


def numbers(random, noise, count=200):
    frame = pd.DataFrame({"actual": random.normal(0, noise, count), "prediction": 0.0, "baseline": 0.0})
    return Outcomes(frame, Question(target="y", metric="rmse", rule="mean"))


def classes(random, noise, count=200):
    signal = random.normal(size=count)
    actual = np.where(signal + random.normal(0, noise, count) > 0.5, "y", "n")
    chance = 1 / (1 + np.exp(-signal))
    frame = pd.DataFrame({"actual": actual, "probability_y": chance, "probability_n": 1 - chance})
    return Outcomes(frame.assign(prediction="n", baseline="n"), CHURN)


def forecasts(random, noise, count=42):
    """The errors of one week share a level."""
    errors = noise * (random.normal(size=count) + random.normal(size=count // 7).repeat(7))
    frame = pd.DataFrame({"actual": errors, "time": range(count)}).assign(forecast=0, baseline=0, scale=1)
    return Outcomes(frame, Question(target="y", time="t", horizon=7, metric="mae", rule="drift"))


@pytest.mark.parametrize(("outcomes", "rounds"), [(numbers, 40), (classes, 6), (forecasts, 40)])
def test_a_decline_is_told_from_the_luck_of_both_scores(outcomes, rounds):
    random = np.random.default_rng(0)

    def declines(noise):
        tested = outcomes(random, 1)
        scores = {(metric := tested.question.metric): tested.score(metric)}
        return has_declined(outcomes(random, noise), scores, len(tested.frame))

    assert np.mean([declines(1) for _ in range(rounds)]) <= 0.05
    assert all(declines(6) for _ in range(3))
