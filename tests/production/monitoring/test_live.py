import numpy as np
import pandas as pd
import pytest

from tensorrail.production.monitoring import live
from tensorrail.production.monitoring.actuals import TrueValues
from tensorrail.production.monitoring.record import Issue, Question


def issue(number, rule, positive, recall, share=0.5):
    shares = {"n": 1 - share, "y": share}
    question = Question(
        target="y", keys=["id"], metric="accuracy", rule=rule, shares=shares, positive=positive
    )
    fields = {
        "rows": 4,
        "source": "new.csv",
        "source_md5": "",
        "backtest": {"accuracy": 0.8, "recall": recall},
    }
    return Issue(id=f"{number:016}", model=f"{number:012}", question=question, **fields)


def test_the_rule_and_the_backtest_are_those_of_what_was_scored(monkeypatch):
    issues = [issue(0, "minority class", "n", 0.1), issue(1, "majority class", "y", 0.9)]
    columns = {"issue": [0] * 4 + [1] * 4, "prediction": list("nyny") * 2, "baseline": "n"}
    frame = pd.DataFrame(columns).assign(probability_n=0.5, probability_y=0.5, actual=[*"nyyn", *[None] * 4])
    monkeypatch.setattr(live.record, "read_issues", lambda name: issues)
    monkeypatch.setattr(live, "_matched", lambda *_: (frame, 0))
    figures = live.live_score("churn").figures
    assert (figures["rule"], figures["backtest"]) == ("minority class", {"accuracy": 0.8})
    frame["actual"] = list("nyyn") * 2
    figures = live.live_score("churn").figures
    assert (figures["rule"], figures["backtest"]["recall"]) == ("each model's naive rule", 0.9)


def test_the_baseline_gives_the_class_shares_of_the_model_that_issued(monkeypatch):
    issues = [issue(number, "majority class", "y", 0.5, share) for number, share in enumerate([0.1, 0.4])]
    answers = {"@baseline": "n", "prediction": "n", "probability_n": 0.5, "probability_y": 0.5}
    labels = pd.DataFrame({"case": [each.id for each in issues], "actual": "y"})
    values = TrueValues(issues[-1].question, labels, labels[:0].assign(since=issues[0].time))
    monkeypatch.setattr(live.record, "read_issues", lambda name: issues)
    monkeypatch.setattr(
        live.record, "read_answers", lambda _, line: pd.DataFrame({"@case": [line.id]} | answers)
    )
    monkeypatch.setattr(TrueValues, "of", lambda *_: values)
    assert live.live_score("churn").figures["baseline"]["log_loss"] == pytest.approx(
        -np.log([0.1, 0.4]).mean()
    )
