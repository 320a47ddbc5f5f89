"""The recurrent layer. It has the options that Keras's lack, and trains faster."""

from tensorrail.models.backend import keras, tf
from tensorrail.models.networks.cells import CELLS, Cell
from tensorrail.models.networks.dropout import dropout_mask
from tensorrail.models.networks.initializers import Initializers
from tensorrail.models.networks.scan import scan
from tensorrail.settings.networks import Recurrent


class RecurrentLayer(keras.layers.Layer):
    """Maps [batch, steps, channels] to [batch, steps, width], or to the last step's [batch, width]."""

    def __init__(
        self, settings: Recurrent, units: int, every_step: bool, initializers: Initializers, name: str
    ) -> None:
        super().__init__(name=name)
        self.cell: Cell = CELLS[settings.kind](units, settings)
        self.every_step = every_step
        self.state_dropout = settings.state_dropout
        self.per_sequence = settings.dropout_mask == "per_sequence"
        self._initializers = initializers

    def build(self, input_shape: tuple[int, ...]) -> None:
        """The first three weights are laid out as in Keras's layer of the same kind."""
        kernel, bias = self._initializers.kernel, self.cell.first_bias()
        gates = bias.shape[-1]
        self.add_weight((input_shape[-1], gates), kernel(), name="kernel")
        self.add_weight(
            (self.cell.widths[0], gates), kernel(keras.initializers.Orthogonal), name="recurrent_kernel"
        )
        self.add_weight(bias.shape, keras.initializers.Constant(bias), name="bias")
        for name, shape in self.cell.extra_shapes().items():
            self.add_weight(shape, kernel(), name=name)

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return (*input_shape[: 2 if self.every_step else 1], self.cell.widths[0])

    def call(self, inputs: tf.Tensor, key: tf.Tensor | None = None) -> tf.Tensor:
        weights = {weight.name: tf.convert_to_tensor(weight.value) for weight in self.weights}
        matrix = self.cell.matrix(weights["recurrent_kernel"], weights["kernel"], weights["bias"])
        extras = {name: weights[name] for name in self.cell.extra_shapes()}
        outputs = scan(self.cell, inputs, matrix, extras, self._state_masks(inputs, key))
        return outputs if self.every_step else outputs[:, -1]

    def _state_masks(self, inputs: tf.Tensor, key: tf.Tensor | None) -> tf.Tensor | None:
        if key is None or not self.state_dropout:
            return None
        batch, steps, _ = inputs.shape
        width = self.cell.widths[0]
        masks = dropout_mask((batch, 1 if self.per_sequence else steps, width), self.state_dropout, key)
        return tf.broadcast_to(masks, (batch, steps, width))
