"""Losses and penalties. Each loss gives one value for each target."""

from collections.abc import Callable

from tensorrail.models.backend import tf
from tensorrail.settings.train import Train

# A key of LOSSES, or a function from outputs and targets to their mean loss.
Loss = str | Callable[[tf.Tensor, tf.Tensor], tf.Tensor]
TWEEDIE_POWER = 1.5  # Between Poisson's loss and the gamma one.


def squared(outputs: tf.Tensor, targets: tf.Tensor, settings: Train) -> tf.Tensor:
    return tf.square(outputs - targets)


def absolute(outputs: tf.Tensor, targets: tf.Tensor, settings: Train) -> tf.Tensor:
    return tf.abs(outputs - targets)


def asymmetric(outputs: tf.Tensor, targets: tf.Tensor, settings: Train) -> tf.Tensor:
    excess = outputs - targets
    return tf.maximum(settings.too_high_cost * excess, -settings.too_low_cost * excess)


def tweedie(logs: tf.Tensor, targets: tf.Tensor, settings: Train) -> tf.Tensor:
    """Half the deviance of predictions exp(`logs`), for targets of 0 or more."""
    low, high = 1 - TWEEDIE_POWER, 2 - TWEEDIE_POWER
    return targets**high / (low * high) - targets * tf.exp(low * logs) / low + tf.exp(high * logs) / high


def binary_cross_entropy(logits: tf.Tensor, codes: tf.Tensor, settings: Train) -> tf.Tensor:
    """Logits [batch, 1] are for the class with code 1."""
    return tf.nn.sigmoid_cross_entropy_with_logits(tf.cast(codes, tf.float32), tf.squeeze(logits, -1))


def softmax_cross_entropy(logits: tf.Tensor, codes: tf.Tensor, settings: Train) -> tf.Tensor:
    """Logits are [batch, classes]."""
    return -tf.reduce_sum(tf.one_hot(codes, logits.shape[-1]) * tf.nn.log_softmax(logits), axis=-1)


LOSSES: dict[str, Callable[[tf.Tensor, tf.Tensor, Train], tf.Tensor]] = {
    "squared": squared,
    "absolute": absolute,
    "asymmetric": asymmetric,
    "tweedie": tweedie,
    "binary_cross_entropy": binary_cross_entropy,
    "softmax_cross_entropy": softmax_cross_entropy,
}


def mean_loss(
    loss: Loss, settings: Train, outputs: tf.Tensor, targets: tf.Tensor, weights: tf.Tensor | None
) -> tf.Tensor:
    if not isinstance(loss, str):
        return loss(outputs, targets)
    values = LOSSES[loss](outputs, targets, settings)
    return tf.reduce_mean(values if weights is None else weights * values)


def penalty(weights: tf.Tensor, settings: Train) -> tf.Tensor:
    """L2 is half the sum of squares, where Keras's is the whole sum."""
    return tf.reduce_sum(settings.l1 * tf.abs(weights) + settings.l2 / 2 * tf.square(weights))


def penalty_gradient(weights: tf.Tensor, settings: Train) -> tf.Tensor:
    with tf.GradientTape() as tape:
        tape.watch(weights)
        cost = penalty(weights, settings)
    return tape.gradient(cost, weights)
