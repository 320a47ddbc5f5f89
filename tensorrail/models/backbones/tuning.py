"""Fine-tuning: the last blocks and the head are trained by the one loop, on the frozen blocks' tokens."""

from collections.abc import Mapping

import numpy as np

from tensorrail.models.backbones.dinov2 import Dinov2
from tensorrail.models.backbones.frozen import Frozen
from tensorrail.models.backend import keras, tf
from tensorrail.models.networks.cases import Batch, Cases
from tensorrail.models.networks.network import ForwardPass, Network, Tensors


class LastBlocks(Network):
    """From tokens to logits. `start` has the first weights of those blocks, the last norm and the head."""

    cases_are_independent = True

    def __init__(self, start: Mapping[str, np.ndarray], blocks: range, case_shape: tuple[int, ...]) -> None:
        super().__init__(name="network")
        self.names, self.blocks, self.case_shape = tuple(start), blocks, case_shape
        self.architecture = repr((case_shape, {name: array.shape for name, array in start.items()}))
        self.work = case_shape[0] * sum(array.size for array in start.values())
        self.tuned = [_variable(name, array) for name, array in start.items()]
        self.built = True

    def forward(
        self, weights: Tensors, buffers: Tensors, inputs: tf.Tensor, key: tf.Tensor | None = None
    ) -> ForwardPass:
        model = Dinov2(dict(zip(self.names, weights, strict=True)))
        logits = model.classify(model.transform(inputs, self.blocks))
        return ForwardPass(logits, {"output": logits}, ())


def token_cases(frozen: Frozen, rows: np.ndarray, codes: np.ndarray, views: int) -> Cases:
    """Each of the first `views` of those rows is a case. Its tokens stay on the disk until it is used."""
    places, targets = frozen.places(rows), tf.constant(codes[rows], tf.int32)

    def read(indices: np.ndarray) -> np.ndarray:
        return frozen.values[places[indices // views], indices % views].astype(np.float32)

    def batch(indices: tf.Tensor) -> Batch:
        return tf.numpy_function(read, [indices], tf.float32), tf.gather(targets, indices // views), None

    return Cases(len(rows) * views, batch)


def _variable(name: str, array: np.ndarray) -> keras.Variable:
    """Every vector is named `bias`, so that the scales of norms and layers get no penalty either."""
    with keras.name_scope(name):
        return keras.Variable(array, name="kernel" if array.ndim > 1 else "bias")
