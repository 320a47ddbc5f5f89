"""Keras's dense layer, trained with bfloat16 products where those pay."""

from collections.abc import Callable

from tensorrail.models.backend import keras, tf
from tensorrail.models.networks.products import factor_type, rounded_matrix_gradient, rounded_product


class Dense(keras.layers.Dense):
    """A Keras weights file finds a layer by its class's name, so this one keeps its parent's."""

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        places = inputs.shape[:-1]
        if factor_type(places.num_elements() or 0, self.kernel.shape) == tf.float32:
            return super().call(inputs)
        rows = _product(tf.reshape(inputs, [-1, inputs.shape[-1]]), self.kernel.value)
        if self.use_bias:
            rows = tf.nn.bias_add(rows, self.bias)
        return self.activation(tf.reshape(rows, [*places, self.units]))


@tf.custom_gradient
def _product(rows: tf.Tensor, kernel: tf.Tensor) -> tuple[tf.Tensor, Callable[..., tuple]]:
    def gradients(d_products: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return rounded_product(d_products, kernel, transpose_b=True), rounded_matrix_gradient(
            rows, d_products
        )

    return rounded_product(rows, kernel), gradients
