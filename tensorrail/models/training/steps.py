"""The training step, compiled so that many run in one call.

A small network is bound by overhead, so its whole loop is one XLA program. A large step splits its batch
into shards whose gradients are worked out side by side. The shards follow from the step's size and never
from the number of cores, so every sum keeps its order.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate, cycle

import numpy as np

from tensorrail.models.backend import DEVICES, GPU, keras, tf
from tensorrail.models.networks.cases import Batch
from tensorrail.models.networks.dropout import scramble
from tensorrail.models.networks.network import Network
from tensorrail.models.training.flat import flatten, layer_outputs, unflatten
from tensorrail.models.training.losses import mean_loss, penalty_gradient
from tensorrail.models.training.optimizers import State, update
from tensorrail.settings.train import Loss, Train

# For each number of shards, the fewest cases and multiplications that make one worth its overhead. The bar
# is higher past two, since a machine with two cores pays for more shards and gains nothing.
SMALLEST_SHARDS = {2: (8, 4e6), 4: (64, 1e8), 8: (64, 1e8)}

SHOWN_CASES = 16

# These reach a step as numbers, if at all, so runs that differ in them alone share what was compiled.
_NOT_COMPILED = {
    "steps", "epochs", "batch_size", "seed", "learning_rate", "schedule", "decay", "decay_steps", "staircase",
    "warmup", "patience", "refit",
}  # fmt: skip


def shard_sizes(batch_size: int, work: int) -> list[int]:
    """The cases in each shard, given the multiplications that one case takes."""
    counts = [
        count
        for count, (cases, least_work) in SMALLEST_SHARDS.items()
        if not GPU and batch_size // count >= max(cases, least_work / work)
    ]
    return [len(shard) for shard in np.array_split(np.arange(batch_size), max(counts, default=1))]


@dataclass(frozen=True)
class Steps:
    """Compiled functions of a weight vector. `network` lends its layers, never its weights."""

    architecture: str
    settings: Train
    loss: Loss
    shards: tuple[int, ...]
    network: Network = field(compare=False)

    @cached_property
    def run(self) -> Callable[..., tuple[State, tf.Tensor]]:
        """`_run`, compiled."""
        return tf.function(self._run, autograph=False, jit_compile=self._is_one_program)

    @cached_property
    def score(self) -> tf.types.experimental.PolymorphicFunction:
        """`_score`, traced. It runs too seldom to repay compiling."""
        return tf.function(self._score, autograph=False)

    @property
    def _suits_xla(self) -> bool:
        """XLA's convolutions are far slower than oneDNN's."""
        convolution = keras.layers.Conv1D | keras.layers.Conv2D
        return not any(isinstance(layer, convolution) for layer in self.network.stack)

    @property
    def _is_one_program(self) -> bool:
        return self._suits_xla and len(self.shards) == 1

    def _score(self, vector: tf.Tensor, batch: Batch) -> tuple[tf.Tensor, list[tf.Tensor]]:
        """The mean loss without dropout, and each layer's outputs for the first few cases."""
        outputs = layer_outputs(self.network, unflatten(self.network, vector), batch[0])
        return mean_loss(self.loss, self.settings, outputs[-1], *batch[1:]), [
            output[:SHOWN_CASES] for output in outputs
        ]

    def _run(
        self,
        state: State,
        cases: Batch,
        rates: tf.Tensor,
        first: tf.Tensor,
        count: tf.Tensor,
        seed: tf.Tensor,
    ) -> tuple[State, tf.Tensor]:
        """The state after `count` steps from step `first`, and the sum of their losses.

        `cases` and `rates` may be for more steps than that: one length means one compilation.
        """
        gradient, apply = self._gradient, self._apply
        if not self._is_one_program:
            gradient = tf.function(gradient, autograph=False, jit_compile=self._suits_xla)
            apply = tf.function(apply, autograph=False, jit_compile=True)

        def step(index: tf.Tensor, state: State, total: tf.Tensor) -> tuple[tf.Tensor, State, tf.Tensor]:
            key = scramble(scramble(seed) + tf.cast(first + index, tf.uint32))
            by_shard = []
            for size, end, device in zip(self.shards, accumulate(self.shards), cycle(DEVICES)):
                shard = _rows(cases, index * sum(self.shards) + end - size, size)
                shard_key = scramble(key + end)
                with tf.device(device):
                    share, gradients = gradient(state.weights, shard, shard_key)
                total += share
                by_shard.append(gradients)
            return index + 1, apply(state, by_shard, tf.gather(rates, index), first + index), total

        return tf.while_loop(lambda index, *_: index < count, step, (0, state, 0.0), parallel_iterations=1)[
            1:
        ]

    def _gradient(self, vector: tf.Tensor, shard: Batch, key: tf.Tensor) -> tuple[tf.Tensor, list[tf.Tensor]]:
        """A shard's share of the batch's loss, and that share's gradient for each weight."""
        inputs, targets, case_weights = shard
        weights = unflatten(self.network, vector)
        with tf.GradientTape() as tape:
            tape.watch(weights)
            outputs = layer_outputs(self.network, weights, inputs, key)[-1]
            loss = mean_loss(self.loss, self.settings, outputs, targets, case_weights)
            share = loss * (inputs.shape[0] / sum(self.shards))
        return share, tape.gradient(share, weights)

    def _apply(
        self, state: State, by_shard: list[list[tf.Tensor]], rate: tf.Tensor, step: tf.Tensor
    ) -> State:
        gradients = [tf.add_n(shares) for shares in zip(*by_shard, strict=True)]
        if self.settings.l1 or self.settings.l2:
            for place, weight in enumerate(unflatten(self.network, state.weights)):
                if self.network.weights[place].name != "bias":
                    gradients[place] += penalty_gradient(weight, self.settings)
        return update(state, flatten(gradients), rate, tf.cast(step, tf.float32), self.settings)


def _rows(cases: Batch, start: tf.Tensor, count: int) -> Batch:
    def cut(part: tf.Tensor) -> tf.Tensor:
        return tf.slice(part, [start] + [0] * (part.shape.rank - 1), [count, *part.shape[1:]])

    inputs, targets, weights = cases
    return cut(inputs), cut(targets), None if weights is None else cut(weights)


def compiled_steps(network: Network, settings: Train, loss: Loss, batch_size: int) -> Steps:
    compiled = Train(steps=1, **settings.model_dump(exclude=_NOT_COMPILED))
    shards = tuple(shard_sizes(batch_size, network.work))
    return _first_equal(Steps(network.architecture, compiled, loss, shards, network))


@lru_cache(maxsize=8)
def _first_equal(steps: Steps) -> Steps:
    return steps
