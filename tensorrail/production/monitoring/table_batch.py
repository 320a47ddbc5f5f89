"""The rows of a table's configured input."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tensorrail.data.reading.columns import for_pandas
from tensorrail.data.reading.labels import without_point_zero
from tensorrail.models.predictor import Predictor
from tensorrail.production.monitoring import truth
from tensorrail.production.monitoring.batch import Batch
from tensorrail.production.monitoring.profiles import moved_columns
from tensorrail.production.monitoring.question import constant_of
from tensorrail.production.monitoring.record import Issue
from tensorrail.production.monitoring.reference import Reference
from tensorrail.settings.dataset import TableSource
from tensorrail.tasks.prediction import Prediction
from tensorrail.tasks.tables.new_rows import NewRows


class TableBatch(Batch):
    def __init__(self, predictor: Predictor, reference: Reference, file: Path, source: TableSource) -> None:
        super().__init__(predictor, reference, file, None)
        self.source = source

    def fingerprint(self) -> bytes:
        return self._read[1].tobytes()

    def answers(self) -> pd.DataFrame:
        predictor, keys = self.predictor, self.question.keys
        answers = Prediction.of(predictor.schema.task)(predictor).answers(replace(self.query, notes=[]))
        answers["@baseline"] = constant_of(predictor.card, self.reference)
        if keys and keys[0] in answers:
            # A row whose outcome is known already may be one that the model learned from.
            cases, known = (
                without_point_zero(answers[keys[0]]),
                truth.table_values(self.source, self.question)[0],
            )
            answers["@case"] = cases.mask(cases.isin(known.case))
        return answers

    def findings(self, answers: pd.DataFrame, earlier: list[Issue]) -> dict[str, Any]:
        schema, profiles, batch = self.predictor.schema, dict(self.reference.inputs), {}
        for column, values in zip(schema.inputs, self._read[0].T, strict=True):
            names = np.array([*column.categories, None], object)  # An unseen value has the code −1.
            batch[column.name] = names[values.astype(int)] if column.categories else values
        if self.reference.predictions:
            name = "prediction" + "_" * ("prediction" in batch)
            profiles[name] = self.reference.predictions
            batch[name] = answers.prediction.to_numpy(object if schema.classes else float)
        return {"drift": dict(moved_columns(profiles, batch)) if profiles else None}

    @cached_property
    def _read(self) -> tuple[np.ndarray, np.ndarray]:
        """The model's [rows, inputs], and the rows' hashes in order of size."""
        values, hashes = [], []
        for piece, raw in NewRows(self.predictor.schema).read(self.query):
            values.append(raw[0] if isinstance(raw, tuple) else raw)
            cells = pd.DataFrame({name: for_pandas(piece.columns[name]) for name in sorted(piece.columns)})
            hashes.append(pd.util.hash_pandas_object(cells, index=False).to_numpy())
        return np.concatenate(values), np.sort(np.concatenate(hashes))
