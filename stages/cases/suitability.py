"""Refuse a model or a loss that cannot work on the data, before TensorFlow is imported."""

import math

from stages.cases.listing import choose_loss
from stages.errors import UserError
from stages.settings.model import Convolutional, Model, Recurrent
from stages.settings.train import Train
from stages.settings.window import Window
from stages.storage.dataset import Meaning


def check_suits(meaning: Meaning, window: Window, model: Model, train: Train) -> None:
    choose_loss(meaning, train)
    sides = [window.length] if meaning.calendar else meaning.shape[:-1]
    if not sides and isinstance(model, Convolutional | Recurrent):
        raise UserError(
            f"model.kind: {model.kind} needs a series or images, found a table: use dense or linear"
        )
    if isinstance(model, Convolutional):
        _check_room(model, sides)


def _check_room(model: Convolutional, sides: list[int]) -> None:
    side, lost = min(sides), model.kernel_size - 1 if model.padding == "valid" else 0
    for number in range(1, len(model.filters) + 1):
        side = math.ceil((side - lost) / model.stride) // model.pool_size
        if side < 1:
            raise UserError(
                f"model.filters: nothing is left of inputs of size {'×'.join(map(str, sides))} after "
                f"convolution {number}: use fewer convolutions, or a smaller kernel_size, stride or pool_size"
            )
