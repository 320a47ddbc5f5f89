"""The one object that answers: scoring, `predict` and `export` all call it. `models/NAME` holds one."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import TypeAdapter

from tensorrail.data.storage.checksums import seal, verify
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.models.backend import tf
from tensorrail.models.card import CARD, FORMAT, Card, MemberCard
from tensorrail.models.graph import MemberGraph
from tensorrail.models.pretrained.graph import PretrainedGraph
from tensorrail.tasks.encoding import encoding_for

if TYPE_CHECKING:
    import pandas as pd

Graphs = Mapping[str, MemberGraph]


class Predictor:
    """Named columns, through fitted preprocessing and a weighted blend of members, to calibrated answers.

    Attributes:
        schema: The columns that it takes, with their roles, types, units and training values.
        members: Those with a weight. They never saw the validation or test rows, and so are the ones scored.
        final: What `predict` and `export` use: itself, or the same blend refitted on all rows.
    """

    def __init__(self, card: Card, members: Graphs, refits: Graphs | None = None) -> None:
        self.card, self.schema = card, card.schema
        self.members: Graphs = {name: each for name, each in members.items() if card.members[name].weight}
        self.encoding = encoding_for(card.schema, card.scaling, card.windowing)
        self.final: Predictor = (
            Predictor(_after_refit(card, refits), {**members, **refits}) if refits else self
        )

    def predict(
        self, data: "str | Path | pd.DataFrame", steps: int | None = None, force: bool = False, **reading: Any
    ) -> "pd.DataFrame":
        """Answers for a DataFrame, a table file, an image or a folder of images.

        Args:
            steps: How far to forecast a series; by default its horizon.
            force: Answer even for inputs that are unlike the training data.
            reading: Settings such as `encoding`, where a file differs from the one trained on; and
                `future`, a file or a frame with a series' known columns for the steps to come.
        """
        from tensorrail.tasks.prediction import predict

        return predict(self.final, data, steps, force, reading)

    def export(self, folder: str | Path) -> dict[str, tf.TensorSpec]:
        """Write a SavedModel that needs TensorFlow alone. Returns its inputs."""
        from tensorrail.production.export import export

        return export(self.final, Path(folder))

    def answer(self, raw: tf.Tensor) -> tf.Tensor:
        """The finished blend, for a batch in the form of `encoding.raw_spec`."""
        return self.blend({name: member(raw) for name, member in self.members.items()})

    def blend(self, answers: Mapping[str, tf.Tensor | np.ndarray]) -> tf.Tensor:
        """The same, from each member's answers."""
        shares = [
            self.card.members[name].weight * tf.cast(each, tf.float64) for name, each in answers.items()
        ]
        return self.encoding.finish(tf.add_n(shares), self.card.calibration)

    def answer_cases(self, dataset: Dataset, rows: np.ndarray) -> np.ndarray:
        """Of a forecast's quantiles, the median."""
        return self.encoding.point(self.encoding.predict(self.answer, dataset, rows))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        (folder / CARD).write_bytes(TypeAdapter(Card).dump_json(self.card, indent=1) + b"\n")
        for name, member in self.members.items():
            member.save(folder, name)
            if self.final.members[name] is not member:
                self.final.members[name].save(folder, f"{name}.refit")
        seal(folder)

    @staticmethod
    def load(folder: Path) -> "Predictor":
        verify(folder)
        content = (folder / CARD).read_bytes()
        if (found := json.loads(content)["format"]) == 1:
            from tensorrail.production.format1 import load

            return load(folder)
        if found != FORMAT:
            raise UserError(f"the model of {folder.name} has format {found}; install a newer tensorrail")
        card = TypeAdapter(Card).validate_json(content)
        members = {
            name: _load_member(folder, name, member) for name, member in card.members.items() if member.weight
        }
        refitted = [name for name in members if any(folder.glob(f"{name}.refit.*"))]
        refits = {name: _load_member(folder, f"{name}.refit", card.members[name]) for name in refitted}
        return Predictor(card, members, refits)

    def __repr__(self) -> str:
        members = ", ".join(f"{card.kind} × {card.weight:.2g}" for card in self.card.members.values())
        return f"<Predictor: {self.schema.task} of {self.schema.target.name!r} by {members}>"


def _load_member(folder: Path, name: str, card: MemberCard) -> MemberGraph:
    if card.pretrained:
        return PretrainedGraph.load_with(folder, name, card.pretrained)
    return MemberGraph.load(folder, name)


def _after_refit(card: Card, refits: Graphs) -> Card:
    """Part of a member's bias on validation is drift, which a refit learns. Half its correction stays."""
    kept = 1 - sum(card.members[name].weight for name in refits) / 2
    return replace(
        card, calibration=card.calibration.model_copy(update={"skew": card.calibration.skew**kept})
    )
