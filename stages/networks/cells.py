"""One step of each kind of recurrent layer. Gates are in Keras's order.

A cell is given the two large matrix products ready-made, so that the layer can batch them over time.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from stages.networks.backend import tf
from stages.settings.model import Lstm, Recurrent

State = tuple[tf.Tensor, ...]
Extras = dict[str, tf.Tensor]


class Cell(Protocol):
    @property
    def state_widths(self) -> tuple[int, ...]:
        """The width of each part of the state. The first part is the output."""

    def first_bias(self) -> np.ndarray:
        """What the bias [gates] starts from."""

    def extra_shapes(self) -> dict[str, tuple[int, ...]]:
        """The weights that the cell needs besides the two kernels and the bias."""

    def __call__(self, from_input: tf.Tensor, from_state: tf.Tensor, state: State, extras: Extras) -> State:
        """The next state, given what the input and the last output add to the gates, each [batch, gates]."""


@dataclass(frozen=True)
class SimpleCell:
    units: int
    settings: Recurrent

    @property
    def state_widths(self) -> tuple[int, ...]:
        return (self.units,)

    def first_bias(self) -> np.ndarray:
        return np.full(self.units, self.settings.initial_bias)

    def extra_shapes(self) -> dict[str, tuple[int, ...]]:
        return {}

    def __call__(self, from_input: tf.Tensor, from_state: tf.Tensor, state: State, extras: Extras) -> State:
        return (tf.tanh(from_input + from_state),)


class GruCell(SimpleCell):
    """The reset gate is applied after the matrix product, as in Keras and cuDNN."""

    def first_bias(self) -> np.ndarray:
        return np.full(3 * self.units, self.settings.initial_bias)

    def extra_shapes(self) -> dict[str, tuple[int, ...]]:
        return {"recurrent_bias": (3 * self.units,)}

    def __call__(self, from_input: tf.Tensor, from_state: tf.Tensor, state: State, extras: Extras) -> State:
        input_update, input_reset, input_candidate = tf.split(from_input, 3, axis=1)
        state_update, state_reset, state_candidate = tf.split(
            from_state + extras["recurrent_bias"], 3, axis=1
        )
        update = tf.sigmoid(input_update + state_update)
        candidate = tf.tanh(input_candidate + tf.sigmoid(input_reset + state_reset) * state_candidate)
        return (candidate + update * (state[0] - candidate),)


@dataclass(frozen=True)
class LstmCell:
    """With the peepholes, clipping and projection of Sak, Senior and Beaufays (2014)."""

    units: int
    settings: Lstm

    @property
    def state_widths(self) -> tuple[int, ...]:
        return (self.settings.projection_units or self.units, self.units)

    def first_bias(self) -> np.ndarray:
        other = self.settings.initial_bias
        return np.repeat([other, self.settings.forget_bias, other, other], self.units)

    def extra_shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        if self.settings.peepholes:
            shapes["peephole_kernel"] = (3, self.units)
        if self.settings.projection_units:
            shapes["projection_kernel"] = (self.units, self.settings.projection_units)
        return shapes

    def __call__(self, from_input: tf.Tensor, from_state: tf.Tensor, state: State, extras: Extras) -> State:
        write, forget, candidate, read = tf.split(from_input + from_state, 4, axis=1)
        memory = state[1]
        if self.settings.peepholes:
            write += extras["peephole_kernel"][0] * memory
            forget += extras["peephole_kernel"][1] * memory
        memory = tf.sigmoid(forget) * memory + tf.sigmoid(write) * tf.tanh(candidate)
        memory = _clip(memory, self.settings.cell_clip)
        if self.settings.peepholes:
            read += extras["peephole_kernel"][2] * memory
        output = tf.sigmoid(read) * tf.tanh(memory)
        if self.settings.projection_units:
            output = _clip(output @ extras["projection_kernel"], self.settings.projection_clip)
        return output, memory


def _clip(values: tf.Tensor, limit: float | None) -> tf.Tensor:
    return values if limit is None else tf.clip_by_value(values, -limit, limit)


CELLS = {"rnn": SimpleCell, "gru": GruCell, "lstm": LstmCell}
