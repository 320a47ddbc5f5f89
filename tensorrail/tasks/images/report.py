"""The report of images is that of a table of classes, with its mistakes as pictures."""

import numpy as np

from tensorrail.evaluation.report import Evaluation
from tensorrail.tasks.tables.report import ClassificationReporting


class ImageClassificationReporting(ClassificationReporting):
    def pictures(self, test: Evaluation, rows: np.ndarray) -> np.ndarray | None:
        return test.dataset.values[rows]
