"""Open a model of format 1: one built-in network, as its settings and Keras weight files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from tensorrail.data.storage import format1
from tensorrail.evaluation.decisions import Costs
from tensorrail.models.backend import keras
from tensorrail.models.card import CARD, Calibration, Card, MemberCard
from tensorrail.models.graph import MemberGraph
from tensorrail.models.networks.build import build_network
from tensorrail.models.networks.member import network_answer
from tensorrail.models.predictor import Predictor
from tensorrail.settings.model import AnyMember
from tensorrail.tasks.encoding import encoding_for


def load(folder: Path) -> Predictor:
    old = format1.read(folder / CARD)
    records, kind, train = format1.dataset_records(old["meaning"]), old["model"]["kind"], old["train"]
    costs = Costs(too_low=train["too_low_cost"], too_high=train["too_high_cost"])
    card = Card(
        schema=records["schema"],
        scaling=records["scaling"],
        windowing=format1.windowing(old["plan"]),
        members={kind: MemberCard(kind=kind, curves=old["curves"])},
        calibration=Calibration(intervals=old["intervals"]),
        loss=old["loss"],
        costs=costs if old["loss"] == "asymmetric" else None,
        settings={"window": old["plan"]["window"], "model": old["model"], "train": train},
        libraries=old["libraries"],
        logs=old["logs"],
    )
    refits = {kind: _graph(card, folder / "refit.weights.h5")} if train["refit"] else None
    return Predictor(card, {kind: _graph(card, folder / "network.weights.h5")}, refits)


def _graph(card: Card, weights: Path) -> MemberGraph:
    encoding = encoding_for(card.schema, card.scaling, card.windowing)
    settings: Any = TypeAdapter(AnyMember).validate_python(card.settings["model"])
    with _keras_as_in_training():
        outputs = encoding.outputs(card.loss)
        network = build_network(settings, encoding.input_shape, outputs, card.windowing.every_step, seed=0)
        network.load_weights(weights)
        return MemberGraph.trace(network_answer(network, encoding), encoding.raw_spec, network.arrays())


@contextmanager
def _keras_as_in_training() -> Iterator[None]:
    """A notebook may have other settings, and gets them back."""
    policy, order = keras.config.dtype_policy(), keras.config.image_data_format()
    keras.config.set_dtype_policy("float32")
    keras.config.set_image_data_format("channels_last")
    try:
        yield
    finally:
        keras.config.set_dtype_policy(policy)
        keras.config.set_image_data_format(order)
