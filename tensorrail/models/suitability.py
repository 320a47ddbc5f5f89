"""Refuse a model or a loss that cannot work on the data, before TensorFlow is imported."""

import math

from tensorrail.data.storage.dataset import Meaning
from tensorrail.errors import UserError
from tensorrail.settings.model import Convolutional, Model, Recurrent
from tensorrail.settings.train import Train
from tensorrail.settings.window import Window
from tensorrail.tasks.cases import choose_loss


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
