"""From a dataset's cases to a trained, calibrated model. The `train` stage and sweeps both call this."""

from pathlib import Path

import numpy as np

from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windows
from tensorrail.models.backend import keras, tf
from tensorrail.models.card import Card, Curves
from tensorrail.models.predictor import Model
from tensorrail.models.training.fit import fit
from tensorrail.models.training.history import History
from tensorrail.settings.model import Model as Architecture
from tensorrail.settings.train import Train
from tensorrail.tasks.cases import choose_loss


def learn(
    dataset: Dataset,
    windows: Windows,
    architecture: Architecture,
    settings: Train,
    checkpoints: Path | None = None,
    logs: Path | None = None,
    title: str | None = None,
) -> Model:
    card = Card(
        meaning=dataset.meaning,
        plan=windows.plan,
        model=architecture,
        train=settings,
        loss=choose_loss(dataset.meaning, settings),
        libraries={library.__name__: library.__version__ for library in (tf, keras, np)},
        logs=logs and logs.as_posix(),
    )
    model = Model(card)
    train, validation = (model.task.cases(dataset, rows) for rows in (windows.train, windows.validation))
    history = fit(model.network, train, validation, settings, card.loss, checkpoints, logs, title)
    if model.final is not model:
        everything = model.task.cases(dataset, windows.everything)
        # With nothing left to validate on, the refit stops where validation stopped the scored model.
        stop_at = history.kept_step if settings.patience else None
        refit = checkpoints and checkpoints / "refit", None, title and f"{title} (refit)"
        fit(model.final.network, everything, None, settings, card.loss, *refit, stop_at=stop_at)
    intervals = model.task.calibrate(model.predict, dataset)
    model.card = card.model_copy(update={"intervals": intervals, "curves": _curves(history)})
    return model


def _curves(history: History) -> Curves:
    return Curves(
        steps=history.steps,
        train_loss=history.train_loss,
        validation_loss=history.validation_loss,
        kept_step=history.kept_step,
        snapshots={
            step: [array.ravel().tolist() for array in weights] for step, weights in history.snapshots.items()
        },
    )
