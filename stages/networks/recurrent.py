"""The recurrent layer. It has the options that Keras's lack, and trains faster."""

from stages.networks.backend import keras, tf
from stages.networks.cells import CELLS, Cell
from stages.networks.dropout import dropout_mask
from stages.networks.initializers import Initializers
from stages.networks.scan import scan
from stages.settings.model import Recurrent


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
        bias = self.cell.first_bias()
        kernel = self._initializers.kernel
        self.kernel = self.add_weight(shape=(input_shape[-1], len(bias)), initializer=kernel(), name="kernel")
        self.recurrent_kernel = self.add_weight(
            shape=(self.cell.state_widths[0], len(bias)),
            initializer=kernel(keras.initializers.Orthogonal),
            name="recurrent_kernel",
        )
        self.bias = self.add_weight(
            shape=bias.shape, initializer=keras.initializers.Constant(bias), name="bias"
        )
        self.extras = [
            self.add_weight(
                shape=shape, initializer=kernel() if name.endswith("kernel") else "zeros", name=name
            )
            for name, shape in self.cell.extra_shapes().items()
        ]

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return (*input_shape[: 2 if self.every_step else 1], self.cell.state_widths[0])

    def call(self, inputs: tf.Tensor, key: tf.Tensor | None = None) -> tf.Tensor:
        _, steps, channels = inputs.shape
        rows = tf.reshape(tf.transpose(inputs, [1, 0, 2]), [-1, channels])
        from_inputs = tf.reshape(rows @ self.kernel.value + self.bias.value, [steps, -1, self.bias.shape[0]])
        extras = {weight.name: tf.convert_to_tensor(weight.value) for weight in self.extras}
        kernel = tf.convert_to_tensor(self.recurrent_kernel.value)
        outputs = scan(self.cell, from_inputs, kernel, extras, self._state_masks(inputs, key))
        return tf.transpose(outputs, [1, 0, 2]) if self.every_step else outputs[-1]

    def _state_masks(self, inputs: tf.Tensor, key: tf.Tensor | None) -> tf.Tensor | None:
        if key is None or not self.state_dropout:
            return None
        batch, steps, _ = inputs.shape
        shape = (batch, self.cell.state_widths[0])
        masks = dropout_mask((1 if self.per_sequence else steps, *shape), self.state_dropout, key)
        return tf.broadcast_to(masks, (steps, *shape))
