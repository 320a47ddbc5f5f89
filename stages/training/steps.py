"""The training step, compiled so that many run in one call."""

from typing import NamedTuple

from stages.networks.backend import keras, tf
from stages.networks.cases import Batch
from stages.networks.dropout import scramble
from stages.networks.network import Network
from stages.settings.train import Loss, Train
from stages.training.flat import flatten, layer_outputs, unflatten
from stages.training.losses import mean_loss, penalty
from stages.training.optimizers import OPTIMIZERS, Slots, moving_average


class State(NamedTuple):
    """Vectors with one value for each weight. `average` is empty without a moving average."""

    weights: tf.Tensor
    slots: Slots
    average: tuple[tf.Tensor, ...]

    @property
    def scored(self) -> tf.Tensor:
        return self.average[0] if self.average else self.weights


def first_state(network: Network, settings: Train) -> State:
    weights = flatten(network.get_weights())
    slots = tuple(tf.fill(weights.shape, value) for value in OPTIMIZERS[settings.optimizer].first_slots)
    return State(weights, slots, () if settings.moving_average is None else (weights,))


class Steps:
    def __init__(self, network: Network, settings: Train, loss: Loss) -> None:
        self.network, self.settings, self.loss = network, settings, loss
        convolves = any(
            isinstance(layer, keras.layers.Conv1D | keras.layers.Conv2D) for layer in network.stack
        )
        self.run = tf.function(self._run, autograph=False, jit_compile=not convolves)
        self.score = tf.function(self._score, autograph=False, reduce_retracing=True)

    def _score(self, vector: tf.Tensor, batch: Batch) -> tuple[tf.Tensor, list[tf.Tensor]]:
        outputs = layer_outputs(self.network, unflatten(self.network, vector), batch[0])
        return mean_loss(self.loss, self.settings, outputs[-1], *batch[1:]), [
            output[:16] for output in outputs
        ]

    def _run(
        self,
        state: State,
        batches: Batch,
        rates: tf.Tensor,
        first: tf.Tensor,
        count: tf.Tensor,
        seed: tf.Tensor,
    ) -> tuple[State, tf.Tensor]:
        parts = [
            None if part is None else tf.reshape(part, [rates.shape[0], -1, *part.shape[1:]])
            for part in batches
        ]

        def step(index: tf.Tensor, state: State, total: tf.Tensor) -> tuple[tf.Tensor, State, tf.Tensor]:
            inputs, targets, case_weights = (
                None if part is None else tf.gather(part, index) for part in parts
            )
            key = scramble(scramble(seed) + tf.cast(first + index, tf.uint32))
            weights = unflatten(self.network, state.weights)
            with tf.GradientTape() as tape:
                tape.watch(weights)
                value = mean_loss(
                    self.loss,
                    self.settings,
                    layer_outputs(self.network, weights, inputs, key)[-1],
                    targets,
                    case_weights,
                )
                objective = value
                if self.settings.l1 or self.settings.l2:
                    objective += tf.add_n([penalty(w, self.settings) for w in weights if w.shape.rank > 1])
            gradient = flatten(tape.gradient(objective, weights))
            return (
                index + 1,
                self._update(state, gradient, tf.gather(rates, index), tf.cast(first + index, tf.float32)),
                total + value,
            )

        return tf.while_loop(lambda index, *_: index < count, step, (0, state, 0.0))[1:]

    def _update(self, state: State, gradient: tf.Tensor, rate: tf.Tensor, step: tf.Tensor) -> State:
        settings = self.settings
        if settings.gradient_clip:
            gradient = tf.clip_by_norm(gradient, settings.gradient_clip)
        move, slots = OPTIMIZERS[settings.optimizer].move(gradient, state.slots, rate, step, settings)
        weights = state.weights - move
        return State(
            weights,
            slots,
            tuple(
                moving_average(average, weights, settings.moving_average or 0, step)
                for average in state.average
            ),
        )
