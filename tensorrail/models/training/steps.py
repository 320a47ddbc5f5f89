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

from tensorrail.models.backend import DEVICES, GPU, tf
from tensorrail.models.networks.cases import Batch
from tensorrail.models.networks.dropout import scramble
from tensorrail.models.networks.network import Network
from tensorrail.models.networks.products import HAS_BFLOAT16, rounding
from tensorrail.models.training.flat import flatten, unflatten
from tensorrail.models.training.losses import Loss, mean_loss, penalty_gradient
from tensorrail.models.training.optimizers import OptimizerState, update
from tensorrail.settings.train import Train

# For each number of shards, the fewest cases and multiplications that make one worth its overhead. The bar
# is higher past two, since a machine with two cores pays for more shards and gains nothing.
SMALLEST_SHARDS = {2: (8, 4e6), 4: (64, 1e8), 8: (64, 1e8)}

SHOWN_CASES = 16
UNPENALIZED = ("bias", "beta", "gamma", "frequency", "phase")
Buffers = tuple[tf.Tensor, ...]

# These reach a step as numbers, if at all, so runs that differ in them alone share what was compiled.
_NOT_COMPILED = {
    "steps", "epochs", "batch_size", "seed", "learning_rate", "schedule", "decay", "decay_steps", "staircase",
    "warmup", "patience", "folds", "refit",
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

    architecture: object
    settings: Train
    loss: Loss
    shards: tuple[int, ...]
    xla: bool
    rounds: bool
    network: Network = field(compare=False)

    @cached_property
    def run(self) -> Callable[..., tuple[OptimizerState, Buffers, tf.Tensor]]:
        """`_run`, compiled."""
        return tf.function(self._run, autograph=False, jit_compile=self._is_one_program)

    @cached_property
    def score(self) -> tf.types.experimental.PolymorphicFunction:
        """`_score`, traced. It runs too seldom to repay compiling."""
        return tf.function(self._score, autograph=False)

    @property
    def _is_one_program(self) -> bool:
        return self.xla and len(self.shards) == 1

    def _score(
        self, vector: tf.Tensor, buffers: Buffers, batch: Batch
    ) -> tuple[tf.Tensor, dict[str, tf.Tensor]]:
        """The mean loss without dropout, and each layer's outputs for the first few cases."""
        forward = self.network.forward(unflatten(self.network, vector), buffers, batch[0])
        shown = {name: outputs[:SHOWN_CASES] for name, outputs in forward.layers.items()}
        return mean_loss(self.loss, self.settings, forward.outputs, *batch[1:]), shown

    def _run(
        self,
        state: OptimizerState,
        buffers: Buffers,
        cases: Batch,
        rates: tf.Tensor,
        first: tf.Tensor,
        count: tf.Tensor,
        seed: tf.Tensor,
    ) -> tuple[OptimizerState, Buffers, tf.Tensor]:
        """The state after `count` steps from step `first`, and the sum of their losses.

        `cases` and `rates` may be for more steps than that: one length means one compilation.
        """
        gradient, apply = self._gradient, self._apply
        if not self._is_one_program:
            gradient = tf.function(gradient, autograph=False, jit_compile=self.xla)
            apply = tf.function(apply, autograph=False, jit_compile=True)

        def step(index: tf.Tensor, state: OptimizerState, buffers: Buffers, total: tf.Tensor) -> tuple:
            key = scramble(scramble(seed) + tf.cast(first + index, tf.uint32))
            by_shard = []
            for size, end, device in zip(self.shards, accumulate(self.shards), cycle(DEVICES)):
                shard = _rows(cases, index * sum(self.shards) + end - size, size)
                shard_key = scramble(key + end)
                with tf.device(device):
                    share, gradients, buffers = gradient(state.weights, buffers, shard, shard_key)
                total += share
                by_shard.append(gradients)
            return index + 1, apply(state, by_shard, tf.gather(rates, index), first + index), buffers, total

        start = 0, state, buffers, 0.0
        return tf.while_loop(lambda index, *_: index < count, step, start, parallel_iterations=1)[1:]

    def _gradient(
        self, vector: tf.Tensor, buffers: Buffers, shard: Batch, key: tf.Tensor
    ) -> tuple[tf.Tensor, list[tf.Tensor], Buffers]:
        """A shard's share of the batch's loss, that share's gradient for each weight, and the new buffers."""
        inputs, targets, case_weights = shard
        weights = unflatten(self.network, vector)
        with tf.GradientTape() as tape, rounding(self.rounds):
            tape.watch(weights)
            forward = self.network.forward(weights, buffers, inputs, key)
            loss = mean_loss(self.loss, self.settings, forward.outputs, targets, case_weights)
            share = loss * (inputs.shape[0] / sum(self.shards))
            objective = share if forward.penalty is None else share + forward.penalty
        gradients = tape.gradient(objective, weights, unconnected_gradients="zero")
        return share, [tf.convert_to_tensor(each) for each in gradients], forward.buffers

    def _apply(
        self, state: OptimizerState, by_shard: list[list[tf.Tensor]], rate: tf.Tensor, step: tf.Tensor
    ) -> OptimizerState:
        variables = self.network.trainable_variables
        gradients = [tf.add_n(shares) for shares in zip(*by_shard, strict=True)]
        if self.settings.l1 or self.settings.l2:
            for place, weight in enumerate(unflatten(self.network, state.weights)):
                if variables[place].name not in UNPENALIZED:
                    gradients[place] += penalty_gradient(weight, self.settings)
        if decay := self.settings.weight_decay:
            pairs = zip(variables, unflatten(self.network, state.weights), strict=True)
            shrunk = [
                weight if each.name in UNPENALIZED else (1 - rate * decay) * weight for each, weight in pairs
            ]
            state = state._replace(weights=flatten(shrunk))
        state = update(state, flatten(gradients), rate, tf.cast(step, tf.float32), self.settings)
        if not any(variable.constraint for variable in variables):
            return state
        pairs = zip(variables, unflatten(self.network, state.weights), strict=True)
        return state._replace(
            weights=flatten(
                [each.constraint(weight) if each.constraint else weight for each, weight in pairs]
            )
        )


def _rows(cases: Batch, start: tf.Tensor, count: int) -> Batch:
    def cut(part: tf.Tensor) -> tf.Tensor:
        return tf.slice(part, [start] + [0] * (part.shape.rank - 1), [count, *part.shape[1:]])

    inputs, targets, weights = cases
    return cut(inputs), cut(targets), None if weights is None else cut(weights)


def compiled_steps(network: Network, settings: Train, loss: Loss, batch_size: int) -> Steps:
    compiled = Train(steps=1, **settings.model_dump(exclude=_NOT_COMPILED))
    # The user's own loss may be of the whole batch, as a correlation is.
    splits = network.cases_are_independent and isinstance(loss, str)
    shards = tuple(shard_sizes(batch_size, network.work) if splits else [batch_size])
    xla = not network.has_convolutions  # XLA's are far slower than oneDNN's.
    return _first_equal(Steps(network.architecture, compiled, loss, shards, xla, HAS_BFLOAT16, network))


@lru_cache(maxsize=8)
def _first_equal(steps: Steps) -> Steps:
    return steps
