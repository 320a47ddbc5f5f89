"""What the report of a table adds."""

import math

import numpy as np

from tensorrail.evaluation.report import Evaluation, Report
from tensorrail.tasks.report import Reporting
from tensorrail.tasks.tables import class_report, importance, regression_report


class RegressionReporting(Reporting):
    def add_to(self, report: Report, test: Evaluation) -> None:
        regression_report.add_to(report, test)
        importance.add_to(report, test)


class ClassificationReporting(Reporting):
    def add_to(self, report: Report, test: Evaluation) -> None:
        class_report.add_to(report, test, lambda rows: self.pictures(test, rows))
        importance.add_to(report, test)

    def pictures(self, test: Evaluation, rows: np.ndarray) -> np.ndarray | None:
        """Those rows as images, if the inputs are a square of columns named pixel…"""
        names = test.dataset.schema.input_names
        side = math.isqrt(len(names))
        is_square = side**2 == len(names) and all(name.lower().startswith("pixel") for name in names)
        return test.dataset.values[rows].reshape(-1, side, side) if is_square else None
