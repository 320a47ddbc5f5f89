"""The part of a report that every task shares: the scores, the verdict and the learning curves."""

from abc import ABC, abstractmethod

import numpy as np

from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windows
from tensorrail.evaluation.comparison import compare
from tensorrail.evaluation.learning import learning_curves
from tensorrail.evaluation.metrics import METRICS
from tensorrail.evaluation.report import Evaluation, Report
from tensorrail.models.predictor import Predictor
from tensorrail.models.scores import leading_first, member_scores, scores_of, scores_on_validation
from tensorrail.settings.evaluate import Evaluate
from tensorrail.tasks.register import TaskStep
from tensorrail.tasks.scoring import HeldOut, Scores, held_out, leading_metric


class Reporting(TaskStep, ABC):
    def __init__(self, answers: np.ndarray) -> None:
        """`answers` are those for the test cases, whole: a forecast's have its intervals."""
        self.answers = answers

    @abstractmethod
    def add_to(self, report: Report, test: Evaluation) -> None:
        """The task's own metrics, tables and plots."""


def build_report(predictor: Predictor, dataset: Dataset, windows: Windows, settings: Evaluate) -> Report:
    card, metric = predictor.card, leading_metric(predictor.card, settings)
    validation = scores_on_validation(predictor, dataset, windows, metric)
    cases = held_out(card, dataset, windows.test)
    answers, members = _test_answers(predictor, dataset, cases, metric)
    predicted = predictor.encoding.point(answers, metric)
    rule = min(cases.rules, key=lambda name: METRICS[metric].error(cases.truth, cases.rules[name]))
    metrics = {
        "validation": validation,
        "test": leading_first(scores_of(card, cases, answers), metric),
        "baseline": {**cases.scores(cases.rules[rule], metric), "rule": rule},
        "comparison": compare(metric, cases, predicted, cases.rules[rule]),
    }
    report = Report(metrics, plots=learning_curves(card))
    if len(members) > 1:
        report.metrics["members"] = members
    if len(cases.rows) < len(windows.test):
        report.metrics["sample"] = {"scored": len(cases.rows), "of": len(windows.test)}
    test = Evaluation(predictor, dataset, settings, cases, predicted, metric, rule)
    Reporting.of(card.schema.task)(answers).add_to(report, test)
    return report


def _test_answers(
    predictor: Predictor, dataset: Dataset, cases: HeldOut, metric: str
) -> tuple[np.ndarray, dict[str, Scores]]:
    """The blend's answers, and each member's weight and scores. One with no weight was not kept to test."""
    card, encoding = predictor.card, predictor.encoding
    answers = {
        name: encoding.predict(member, dataset, cases.rows) for name, member in predictor.members.items()
    }
    tested = {
        name: member_scores(card, cases, each) for name, each in answers.items() if len(card.members) > 1
    }
    members = {
        name: {
            "weight": member.weight,
            f"validation_{metric}": member.validation.get(metric),
            f"test_{metric}": tested.get(name, {}).get(metric),
        }
        for name, member in card.members.items()
    }
    return np.asarray(predictor.blend(answers)), members
