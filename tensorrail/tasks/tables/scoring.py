"""A table's naive rules give every row the same answer: the best one for the training rows."""

import numpy as np

from tensorrail.data import splits
from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.evaluation.metrics import Truth
from tensorrail.models.card import Card
from tensorrail.tasks.scoring import HeldOut, Scoring


class RegressionScoring(Scoring):
    usual_metric = "rmse"

    def held_out(self, card: Card, dataset: Dataset, rows: np.ndarray) -> HeldOut:
        seen = dataset.targets[dataset.parts == Part.TRAIN]
        constants = {"mean": seen.mean(), "median": np.median(seen)}
        if costs := card.costs:
            constants["cheapest constant"] = np.quantile(
                seen, costs.too_low / (costs.too_low + costs.too_high)
            )
        rules = {name: np.full(len(rows), value) for name, value in constants.items()}
        return HeldOut(rows, Truth(dataset.targets[rows]), rules, *_occasions(dataset, rows))


class ClassificationScoring(Scoring):
    usual_metric = "log_loss"

    def held_out(self, card: Card, dataset: Dataset, rows: np.ndarray) -> HeldOut:
        classes = card.schema.classes
        counts = np.bincount(dataset.targets[dataset.parts == Part.TRAIN].astype(int), minlength=len(classes))
        constants = {"majority class": counts / counts.sum()}
        if decision := card.calibration.decision:
            constants = _either_class(constants["majority class"], decision.positive, decision.threshold)
        rules = {
            name: np.broadcast_to(shares, (len(rows), len(classes))) for name, shares in constants.items()
        }
        return HeldOut(rows, Truth(dataset.targets[rows].astype(int)), rules, *_occasions(dataset, rows))


def _either_class(shares: np.ndarray, positive: int, threshold: float) -> dict[str, np.ndarray]:
    """The model's threshold turns the training shares into one class. Certainty gives the other."""
    answered = positive if shares[positive] > threshold else 1 - positive
    constants = {answered: shares, 1 - answered: np.eye(2)[1 - answered]}
    majority = int(shares.argmax())
    return {"majority class": constants[majority], "minority class": constants[1 - majority]}


def _occasions(dataset: Dataset, rows: np.ndarray) -> tuple[np.ndarray, int | None, np.ndarray | None]:
    moments = None if dataset.times is None else np.unique(dataset.times[rows], return_inverse=True)[1]
    if dataset.groups is not None:
        return np.unique(dataset.groups[rows], return_inverse=True)[1], None, moments
    if moments is not None:
        return moments, 1, moments
    # Rows with one hash are copies or share an ID, and so tell no more than one of them does.
    if dataset.hashes is not None and not splits.agree_by_chance(dataset.values):
        return np.unique(dataset.hashes[rows], return_inverse=True)[1], None, None
    return np.arange(len(rows)), None, None
