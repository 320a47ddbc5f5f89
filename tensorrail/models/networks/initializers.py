"""The first weights."""

import numpy as np

from tensorrail.models.backend import keras
from tensorrail.settings.networks import NetworkSettings

_NORMAL = {"normal": keras.initializers.RandomNormal, "truncated_normal": keras.initializers.TruncatedNormal}


class Initializers:
    """Hands out an initializer for each weight, every one with a seed of its own."""

    def __init__(self, settings: NetworkSettings, seed: int) -> None:
        self._settings = settings
        self._random = np.random.default_rng(seed)

    def kernel(self, default: type = keras.initializers.GlorotUniform) -> keras.Initializer:
        seed = int(self._random.integers(2**31))
        if self._settings.initializer == "default":
            return default(seed=seed)
        return _NORMAL[self._settings.initializer](stddev=self._settings.initial_deviation, seed=seed)

    def for_layer(self) -> dict[str, object]:
        """The keywords that Keras's dense and convolutional layers take."""
        return {
            "use_bias": self._settings.bias,
            "kernel_initializer": self.kernel(),
            "bias_initializer": keras.initializers.Constant(self._settings.initial_bias),
        }
