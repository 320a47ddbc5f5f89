"""One round's inputs, read as the model takes them."""

from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from tensorrail.models.predictor import Predictor
from tensorrail.production.monitoring.question import question_of
from tensorrail.production.monitoring.record import Issue
from tensorrail.production.monitoring.reference import Reference
from tensorrail.tasks.prediction import Query, new_query


class _UnattendedQuery(Query):
    def refusal(self, objections: list[str]) -> str:
        return f"{self.name} is unlike the training data: {'; '.join(objections)}. Nothing was issued"


class Batch(ABC):
    def __init__(self, predictor: Predictor, reference: Reference, file: Path, steps: int | None) -> None:
        self.predictor, self.reference = predictor, reference
        self.question = question_of(predictor.card, reference)
        query = replace(new_query(predictor, file, steps, False, {}), notes=[])
        self.query = _UnattendedQuery(**vars(query))

    @abstractmethod
    def fingerprint(self) -> bytes:
        """Of the values, whatever the file's format and the order of its rows."""

    @abstractmethod
    def answers(self) -> pd.DataFrame:
        """Those of `predict`, and the columns that scoring needs."""

    @abstractmethod
    def issue_fields(self, answers: pd.DataFrame, earlier: list[Issue]) -> dict[str, Any]:
        """Those of an `Issue` that depend on the task, such as `drift`."""
