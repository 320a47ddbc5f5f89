"""One step of each kind of recurrent layer. Gates are in Keras's order."""

from abc import ABC, abstractmethod

import numpy as np

from tensorrail.models.backend import tf
from tensorrail.models.networks.axes import StepAxes
from tensorrail.settings.networks import Lstm, Recurrent

State = tuple[tf.Tensor, ...]
Extras = dict[str, tf.Tensor]


class Cell(ABC):
    """All that follows a step's matrix product, which the layer does."""

    def __init__(self, units: int, settings: Recurrent) -> None:
        self.units = units
        self.settings = settings

    @property
    def widths(self) -> tuple[int, ...]:
        """The width of each part of the state. The first part is the output."""
        return (self.units,)

    def extra_shapes(self) -> dict[str, tuple[int, ...]]:
        """The weights that the cell needs besides the two kernels and the bias."""
        return {}

    def matrix(self, recurrent_kernel: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
        """What turns the last output, the input and a 1, side by side, into the gates."""
        return tf.concat([recurrent_kernel, kernel, tf.expand_dims(bias, 0)], axis=0)

    @abstractmethod
    def first_bias(self) -> np.ndarray:
        """What the bias starts from."""

    @abstractmethod
    def step(self, gates: tf.Tensor, state: State, extras: Extras, axes: StepAxes) -> State:
        """The next state, from the gates before their activations."""


class SimpleCell(Cell):
    def first_bias(self) -> np.ndarray:
        return np.full(self.units, self.settings.initial_bias)

    def step(self, gates: tf.Tensor, state: State, extras: Extras, axes: StepAxes) -> State:
        return (tf.tanh(gates),)


class GruCell(Cell):
    """The reset gate is applied after the matrix product, as in Keras and cuDNN."""

    def first_bias(self) -> np.ndarray:
        """One row for the input and one for the state."""
        return np.outer([self.settings.initial_bias, 0], np.ones(3 * self.units))

    def matrix(self, recurrent_kernel: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
        """The candidate's two terms get columns of their own, since only the state's is reset."""
        input_bias, state_bias = tf.unstack(bias)
        from_input = super().matrix(tf.zeros_like(recurrent_kernel), kernel, input_bias)
        from_state = super().matrix(recurrent_kernel, tf.zeros_like(kernel), state_bias)
        shared = 2 * self.units
        return tf.concat(
            [(from_input + from_state)[:, :shared], from_input[:, shared:], from_state[:, shared:]], axis=1
        )

    def step(self, gates: tf.Tensor, state: State, extras: Extras, axes: StepAxes) -> State:
        update, reset, from_input, from_state = tf.split(gates, 4, axes.unit_axis)
        candidate = tf.tanh(from_input + tf.sigmoid(reset) * from_state)
        return (candidate + tf.sigmoid(update) * (state[0] - candidate),)


class LstmCell(Cell):
    """With optional peepholes, clipping and projection. The state is the output and the memory."""

    settings: Lstm

    @property
    def widths(self) -> tuple[int, ...]:
        return (self.settings.projection_units or self.units, self.units)

    def extra_shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        if self.settings.peepholes:
            shapes["peephole_kernel"] = (3, self.units)
        if self.settings.projection_units:
            shapes["projection_kernel"] = (self.units, self.settings.projection_units)
        return shapes

    def first_bias(self) -> np.ndarray:
        other = self.settings.initial_bias
        return np.repeat([other, self.settings.forget_bias, other, other], self.units)

    def step(self, gates: tf.Tensor, state: State, extras: Extras, axes: StepAxes) -> State:
        def opening(gate: tf.Tensor, peephole: int, memory: tf.Tensor) -> tf.Tensor:
            if self.settings.peepholes:
                gate += axes.scale(memory, extras["peephole_kernel"][peephole])
            return tf.sigmoid(gate)

        write, forget, candidate, read = tf.split(gates, 4, axes.unit_axis)
        memory = opening(forget, 1, state[1]) * state[1] + opening(write, 0, state[1]) * tf.tanh(candidate)
        memory = _clip(memory, self.settings.cell_clip)
        output = opening(read, 2, memory) * tf.tanh(memory)
        if self.settings.projection_units:
            output = _clip(axes.project(output, extras["projection_kernel"]), self.settings.projection_clip)
        return output, memory


def _clip(values: tf.Tensor, limit: float | None) -> tf.Tensor:
    return values if limit is None else tf.clip_by_value(values, -limit, limit)


CELLS: dict[str, type[Cell]] = {"rnn": SimpleCell, "gru": GruCell, "lstm": LstmCell}
