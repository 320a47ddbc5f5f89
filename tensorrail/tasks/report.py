"""The part of a report that every task shares: the scores, the verdict and the learning curves."""

from abc import ABC, abstractmethod

from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windows
from tensorrail.evaluation.comparison import compare
from tensorrail.evaluation.learning import learning_curves
from tensorrail.evaluation.metrics import METRICS
from tensorrail.evaluation.report import Evaluation, Report
from tensorrail.models.predictor import Predictor
from tensorrail.settings.evaluate import Evaluate
from tensorrail.tasks.register import TaskStep
from tensorrail.tasks.scoring import Scores, held_out, leading_metric


class Reporting(TaskStep, ABC):
    @abstractmethod
    def add_to(self, report: Report, test: Evaluation) -> None:
        """The task's own metrics, tables and plots."""


def build_report(predictor: Predictor, dataset: Dataset, windows: Windows, settings: Evaluate) -> Report:
    card, metric = predictor.card, leading_metric(predictor.card, settings)
    validation = _validation_scores(predictor, dataset, windows, metric)
    cases = held_out(card, dataset, windows.test)
    predicted = predictor.answer_cases(dataset, cases.rows)
    rule = min(cases.rules, key=lambda name: METRICS[metric].error(cases.truth, cases.rules[name]))
    metrics = {
        "validation": validation,
        "test": cases.scores(predicted, metric),
        "baseline": {**cases.scores(cases.rules[rule], metric), "rule": rule},
        "comparison": compare(metric, cases, predicted, cases.rules[rule]),
    }
    if len(card.members) > 1:
        metrics["members"] = {name: {"weight": member.weight} for name, member in card.members.items()}
    report = Report(metrics, plots=learning_curves(card))
    if len(cases.rows) < len(windows.test):
        report.metrics["sample"] = {"scored": len(cases.rows), "of": len(windows.test)}
    test = Evaluation(predictor, dataset, settings, cases, predicted, metric, rule)
    Reporting.of(card.schema.task)().add_to(report, test)
    return report


def _validation_scores(predictor: Predictor, dataset: Dataset, windows: Windows, metric: str) -> Scores:
    cases = held_out(predictor.card, dataset, windows.validation)
    return cases.scores(predictor.answer_cases(dataset, cases.rows), metric)
