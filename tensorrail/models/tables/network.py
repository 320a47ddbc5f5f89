"""The layers of the tabular network: several copies, one for each fold, in one batched product."""

import itertools

import numpy as np

from tensorrail.models.backend import tf
from tensorrail.models.networks.dropout import dropout_mask, scramble
from tensorrail.models.networks.network import ForwardPass, Network, Tensors
from tensorrail.settings.tables import Tabular

FIRST_FREQUENCY, FIRST_WAVE = 0.35, 0.3  # The spread of the frequencies, and the waves' height.
GAIN = 6.0  # The inputs' scales are stored divided by this, so that they learn that much faster.


class TabularNetwork(Network):
    """After RealMLP: each input has a learned scale, and each number is also embedded in waves.

    Inputs are [cases, width], whose first are the `numbers`; or [copies, cases, width], to give each copy
    its own. Outputs are [cases, copies, outputs].
    """

    cases_are_independent = True

    def __init__(
        self, settings: Tabular, numbers: int, width: int, start: np.ndarray, copies: int, seed: int
    ) -> None:
        super().__init__(name="network")
        self._settings, self._numbers, self._copies = settings, numbers, copies
        self.case_shape = (width,)
        self.architecture = repr((settings, numbers, width, len(start), copies))
        random, waves = np.random.default_rng(seed), (copies, 1, settings.frequencies * numbers)
        sides = [width + waves[-1], *settings.units, len(start)]
        self.work = copies * sum(before * after for before, after in itertools.pairwise(sides))
        arrays = [
            (
                "scale",
                np.concatenate([np.ones((copies, 1, width)), np.full(waves, FIRST_WAVE)], axis=2) / GAIN,
            ),
            ("frequency", random.normal(0, FIRST_FREQUENCY, waves)),
            ("phase", random.uniform(-np.pi, np.pi, waves)),
        ]
        for layer, (before, after) in enumerate(itertools.pairwise(sides)):
            hidden = layer < len(settings.units)
            spread = (before if layer else width + waves[-1] * FIRST_WAVE**2 / 2) ** -0.5
            arrays.append(
                ("kernel", random.normal(0, spread if hidden else spread / 10, (copies, before, after)))
            )
            arrays.append(("bias", random.normal(0 if hidden else start, 0.3 * hidden, (copies, 1, after))))
        self.parts = [
            self.add_weight(each.shape, lambda *_, each=each, **__: each, name=name) for name, each in arrays
        ]
        self.built = True

    def forward(
        self, weights: Tensors, buffers: Tensors, inputs: tf.Tensor, key: tf.Tensor | None = None
    ) -> ForwardPass:
        scale, frequency, phase, *layers = weights
        values = inputs if inputs.shape.rank == 3 else tf.tile(inputs[None], [self._copies, 1, 1])
        numbers = tf.tile(values[:, :, : self._numbers], [1, 1, self._settings.frequencies])
        values = tf.concat([values, _wave(frequency * numbers + phase / (2 * np.pi))], axis=2) * (
            GAIN * scale
        )
        for layer, (kernel, bias) in enumerate(zip(layers[:-2:2], layers[1:-2:2], strict=True)):
            values = values @ kernel + bias
            values *= tf.sigmoid(values)
            if key is not None and self._settings.dropout:
                values *= dropout_mask(list(values.shape), self._settings.dropout, scramble(key + layer))
        outputs = tf.transpose(values @ layers[-2] + layers[-1], [1, 0, 2])
        return ForwardPass(outputs, {"hidden": values[0]}, ())


def _wave(turns: tf.Tensor) -> tf.Tensor:
    """A sine's shape, made of parabolas, which take a fraction of its time."""
    half_turns = 2 * (turns - tf.stop_gradient(tf.floor(turns))) - 1
    return 4 * half_turns * (1 - tf.abs(half_turns))
