"""The layers of the global network."""

import numpy as np
from scipy.special import ndtri

from tensorrail.models.backend import keras, tf
from tensorrail.models.networks.dropout import dropout_mask, scramble
from tensorrail.models.networks.network import ForwardPass, Network, Tensors
from tensorrail.settings.forecasters import Global
from tensorrail.tasks.series.quantiles import LEVELS, MIDDLE

STEP_CODE = 4  # The values that the trunk hands to each step ahead.


class GlobalNetwork(Network):
    """A residual trunk reads the history. One small head, run for each step ahead, gives its quantiles.

    A case is flat: `whole` values, then `by_step` for each step. The outputs are [cases, horizon, LEVELS].
    Before training they are no correction, with a normal spread.
    """

    cases_are_independent = True

    def __init__(self, settings: Global, whole: int, horizon: int, by_step: int, seed: int) -> None:
        super().__init__(name="network")
        self._settings, self._whole, self._horizon, self._by_step = settings, whole, horizon, by_step
        self.case_shape = (whole + horizon * by_step,)
        self.architecture = repr((settings, whole, horizon, by_step))
        width, head = settings.width, settings.head_width
        trunk = {"input": (whole, width), "inner": (width, width), "outer": (width, width)}
        trunk |= {"codes": (width, horizon * STEP_CODE), "context": (width, head)}
        steps = {"step": (by_step + STEP_CODE, head), "head": (head, head)}
        steps |= {"output": (head + by_step + STEP_CODE, 3), "shape": (head, len(LEVELS) - 1)}
        self.work = sum(a * b for a, b in trunk.values()) + horizon * sum(a * b for a, b in steps.values())
        self._names, random = [*trunk, *steps], np.random.default_rng(seed)
        self.stack = [
            _dense(name, *sides, int(random.integers(2**31))) for name, sides in (trunk | steps).items()
        ]
        self.built = True

    def forward(
        self, weights: Tensors, buffers: Tensors, inputs: tf.Tensor, key: tf.Tensor | None = None
    ) -> ForwardPass:
        def dense(name: str, values: tf.Tensor) -> tf.Tensor:
            place = 2 * self._names.index(name)
            return values @ weights[place] + weights[place + 1]

        def dropped(values: tf.Tensor, place: int) -> tf.Tensor:
            if key is None or not self._settings.dropout:
                return values
            return values * dropout_mask(list(values.shape), self._settings.dropout, scramble(key + place))

        trunk = tf.nn.relu(dense("input", dropped(inputs[:, : self._whole], 2)))
        trunk = dropped(trunk + dense("outer", dropped(tf.nn.relu(dense("inner", trunk)), 0)), 1)
        given = tf.reshape(inputs[:, self._whole :], [-1, self._by_step])
        steps = tf.concat([given, tf.reshape(dense("codes", trunk), [-1, STEP_CODE])], axis=1)
        width = self._settings.head_width
        head = tf.reshape(dense("step", steps), [-1, self._horizon, width]) + dense("context", trunk)[:, None]
        head = tf.nn.relu(tf.reshape(head, [-1, width]))
        head += tf.nn.relu(dense("head", head))
        shift, scale, skew = tf.split(dense("output", tf.concat([head, steps], axis=1)), 3, axis=1)
        sides = np.sign(np.arange(len(LEVELS) - 1) - MIDDLE + 0.5).astype(np.float32)
        gaps = tf.nn.softplus(scale + skew * sides + dense("shape", head))
        outputs = shift + gaps @ _from_the_median()
        return ForwardPass(tf.reshape(outputs, [-1, self._horizon, len(LEVELS)]), {"trunk": trunk}, ())


def _dense(name: str, inputs: int, outputs: int, seed: int) -> keras.Layer:
    start = "zeros" if name in ("output", "shape") else keras.initializers.LecunUniform(seed)
    layer = keras.layers.Dense(outputs, kernel_initializer=start, name=name)
    layer.build((None, inputs))
    return layer


def _from_the_median() -> np.ndarray:
    """[gaps, LEVELS]: adds up the gaps between quantiles, outwards. Gaps of 1 make a unit normal curve."""
    gap, level = np.arange(len(LEVELS) - 1)[:, None], np.arange(len(LEVELS))
    return (np.diff(ndtri(LEVELS))[:, None] * (1.0 * (gap < level) - (gap < MIDDLE))).astype(np.float32)
