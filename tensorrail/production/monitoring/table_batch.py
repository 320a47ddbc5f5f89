"""The rows of a table's configured input."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tensorrail.data.reading.columns import for_pandas
from tensorrail.data.reading.labels import without_point_zero
from tensorrail.data.schema import Schema
from tensorrail.models.predictor import Predictor
from tensorrail.production.monitoring import truth
from tensorrail.production.monitoring.batch import Batch
from tensorrail.production.monitoring.profiles import moved_columns
from tensorrail.production.monitoring.question import constant_of
from tensorrail.production.monitoring.record import Issue
from tensorrail.production.monitoring.reference import Reference
from tensorrail.production.monitoring.snapshot import located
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
            known, _ = truth.values(self.source, located(self.source.path), self.question)
            cases = without_point_zero(answers[keys[0]])
            answers["@case"] = cases.mask(cases.isin(known.case))
        return answers

    def issue_fields(self, answers: pd.DataFrame, earlier: list[Issue]) -> dict[str, Any]:
        schema, profiles, batch = self.predictor.schema, dict(self.reference.inputs), dict(self._read[0])
        if self.reference.predictions:
            name = "prediction" + "_" * ("prediction" in batch)
            profiles[name] = self.reference.predictions
            batch[name] = answers.prediction.to_numpy(object if schema.classes else float)
        return {"drift": dict(moved_columns(profiles, batch)) if profiles else None}

    @cached_property
    def _read(self) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The model's inputs by name, and the rows' hashes in order of size."""
        schema, parts, hashes = self.predictor.schema, [], []
        for piece, raw in NewRows(schema).read(self.query):
            parts.append(_inputs(schema, raw))
            cells = pd.DataFrame({name: for_pandas(piece.columns[name]) for name in sorted(piece.columns)})
            hashes.append(pd.util.hash_pandas_object(cells, index=False).to_numpy())
        inputs = {name: np.concatenate([part[name] for part in parts]) for name in schema.input_names}
        return inputs, np.sort(np.concatenate(hashes))


def _inputs(schema: Schema, raw: Any) -> dict[str, np.ndarray]:
    """A model's raw cases as columns, with each category under its name."""
    values, texts = raw if isinstance(raw, tuple) else (raw, np.empty((0, 0)))
    found = {}
    for column, own in zip(schema.inputs, values.T, strict=True):
        names = np.array([*column.categories, None], object)  # An unseen value has the code −1.
        found[column.name] = names[own.astype(int)] if column.categories else own
    return found | dict(
        zip((each.name for each in schema.inputs if each.type == "text"), texts.T, strict=True)
    )
