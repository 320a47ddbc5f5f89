"""Each row of a table is a case."""

import numpy as np

from tensorrail.data.schema import Schema
from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.data.storage.windows import Windowing, Windows
from tensorrail.errors import UserError
from tensorrail.settings.window import Window
from tensorrail.tasks.cases import CaseListing


class RowListing(CaseListing):
    def windows(self, dataset: Dataset, window: Window) -> Windows:
        if window != Window():
            raise UserError("window: only a series has windows; write `window: {}` for this dataset")
        train, validation, test = (np.flatnonzero(dataset.parts == part).astype(np.int32) for part in Part)
        return Windows(Windowing(), train, validation, test, np.arange(len(dataset.parts), dtype=np.int32))


class RegressionCaseListing(RowListing):
    def losses(self, schema: Schema) -> list[str]:
        return ["squared", "absolute", "asymmetric"]


class ClassificationCaseListing(RowListing):
    def losses(self, schema: Schema) -> list[str]:
        return [*["binary_cross_entropy"] * (len(schema.classes) == 2), "softmax_cross_entropy"]
