"""How a table is split, checked and scaled."""

import numpy as np

from tensorrail.data import splits
from tensorrail.data.leaks import tables as leaks
from tensorrail.data.scaling import fit_scaler, training_targets
from tensorrail.data.storage.dataset import Dataset, Part, Scaling
from tensorrail.errors import UserError
from tensorrail.settings.dataset import Split
from tensorrail.tasks.preparation import Preparation


class RegressionPreparation(Preparation):
    def split(self, dataset: Dataset, split: Split) -> np.ndarray:
        return splits.of_rows(dataset, split)

    def leaks(self, dataset: Dataset) -> dict[str, str]:
        return leaks.in_regression(dataset)

    def scaling(self, dataset: Dataset, method: str) -> Scaling:
        target = fit_scaler(training_targets(dataset, method)[:, None], method)
        return _for_inputs(dataset, method).model_copy(
            update={"target": target, "logarithm": method == "log"}
        )


class ClassificationPreparation(Preparation):
    def split(self, dataset: Dataset, split: Split) -> np.ndarray:
        name, (first, *others) = dataset.schema.target.name, dataset.schema.classes
        if not others:
            raise UserError(f"{name!r} has only one class, {first!r}; two are needed")
        return splits.of_rows(dataset, split)

    def leaks(self, dataset: Dataset) -> dict[str, str]:
        return leaks.in_classification(dataset)

    def scaling(self, dataset: Dataset, method: str) -> Scaling:
        if method == "log":
            raise UserError("normalize.method: log is for a numeric target, not for classes")
        return self.input_scaling(dataset, method)

    def input_scaling(self, dataset: Dataset, method: str) -> Scaling:
        return _for_inputs(dataset, method)


def _for_inputs(dataset: Dataset, method: str) -> Scaling:
    values = dataset.values[dataset.parts == Part.TRAIN]
    values[:, [column.name in dataset.labels.inputs for column in dataset.schema.inputs]] = (
        0  # Codes have no scale.
    )
    incomplete = np.flatnonzero(np.isnan(values).any(axis=0)).tolist()
    return Scaling(inputs=fit_scaler(values, method), incomplete=incomplete)
