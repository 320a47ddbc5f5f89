"""Keras's update rules and constants, over one vector that holds all the weights.

Keras's own optimizers update each weight apart, which takes longer than the rest of a small network's step.
"""

from collections.abc import Callable
from typing import NamedTuple

from tensorrail.models.backend import tf
from tensorrail.settings.train import Train

EPSILON = 1e-7
Slots = tuple[tf.Tensor, ...]
Move = tuple[tf.Tensor, Slots]


class OptimizerState(NamedTuple):
    """Vectors with one value for each weight. `average` is empty without a moving average."""

    weights: tf.Tensor
    slots: Slots
    average: tuple[tf.Tensor, ...]

    @property
    def scored(self) -> tf.Tensor:
        """The weights that are validated and kept."""
        return self.average[0] if self.average else self.weights


def first_state(weights: tf.Tensor, settings: Train) -> OptimizerState:
    slots = tuple(tf.fill(weights.shape, value) for value in OPTIMIZERS[settings.optimizer].first_slots)
    return OptimizerState(weights, slots, () if settings.moving_average is None else (weights,))


def update(
    state: OptimizerState, gradient: tf.Tensor, rate: tf.Tensor, step: tf.Tensor, settings: Train
) -> OptimizerState:
    """The state after one step. `step` is float32 and counts from 0."""
    if settings.gradient_clip:
        gradient = tf.clip_by_norm(gradient, settings.gradient_clip)
    move, slots = OPTIMIZERS[settings.optimizer].move(gradient, state.slots, rate, step, settings)
    weights = state.weights - move
    if settings.moving_average is None:
        return OptimizerState(weights, slots, ())
    return OptimizerState(
        weights, slots, (moving_average(state.average[0], weights, settings.moving_average, step),)
    )


class Optimizer(NamedTuple):
    """`move(gradient, slots, rate, step, settings)` gives what the weights lose, and new slots."""

    move: Callable[[tf.Tensor, Slots, tf.Tensor, tf.Tensor, Train], Move]
    first_slots: tuple[float, ...]


def _sgd(gradient: tf.Tensor, slots: Slots, rate: tf.Tensor, step: tf.Tensor, settings: Train) -> Move:
    return rate * gradient, ()


def _momentum(gradient: tf.Tensor, slots: Slots, rate: tf.Tensor, step: tf.Tensor, settings: Train) -> Move:
    velocity = settings.momentum * slots[0] + rate * gradient
    return velocity, (velocity,)


def _adagrad(gradient: tf.Tensor, slots: Slots, rate: tf.Tensor, step: tf.Tensor, settings: Train) -> Move:
    squares = slots[0] + tf.square(gradient)
    return rate * gradient / tf.sqrt(squares + EPSILON), (squares,)


def _adadelta(gradient: tf.Tensor, slots: Slots, rate: tf.Tensor, step: tf.Tensor, settings: Train) -> Move:
    squares = _blend(slots[0], tf.square(gradient), 0.95)
    change = gradient * tf.sqrt(slots[1] + EPSILON) / tf.sqrt(squares + EPSILON)
    return rate * change, (squares, _blend(slots[1], tf.square(change), 0.95))


def _rmsprop(gradient: tf.Tensor, slots: Slots, rate: tf.Tensor, step: tf.Tensor, settings: Train) -> Move:
    squares = _blend(slots[0], tf.square(gradient), 0.9)
    return rate * gradient / tf.sqrt(squares + EPSILON), (squares,)


def _adam(gradient: tf.Tensor, slots: Slots, rate: tf.Tensor, step: tf.Tensor, settings: Train) -> Move:
    mean = _blend(slots[0], gradient, 0.9)
    squares = _blend(slots[1], tf.square(gradient), 0.999)
    unbiased_rate = rate * tf.sqrt(1 - 0.999 ** (step + 1)) / (1 - 0.9 ** (step + 1))
    return unbiased_rate * mean / (tf.sqrt(squares) + EPSILON), (mean, squares)


OPTIMIZERS = {
    "sgd": Optimizer(_sgd, ()),
    "momentum": Optimizer(_momentum, (0.0,)),
    "adagrad": Optimizer(_adagrad, (0.1,)),
    "adadelta": Optimizer(_adadelta, (0.0, 0.0)),
    "rmsprop": Optimizer(_rmsprop, (0.0,)),
    "adam": Optimizer(_adam, (0.0, 0.0)),
}


def moving_average(average: tf.Tensor, weights: tf.Tensor, decay: float, step: tf.Tensor) -> tf.Tensor:
    """The decay starts low, so that the random first weights are soon forgotten."""
    return _blend(average, weights, tf.minimum(decay, (1 + step) / (10 + step)))


def _blend(old: tf.Tensor, new: tf.Tensor, decay: float | tf.Tensor) -> tf.Tensor:
    return old + (1 - decay) * (new - old)
