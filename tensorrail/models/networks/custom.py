"""The user's own Keras model, and their own loss."""

import inspect
import math
from collections.abc import Callable

import numpy as np

from tensorrail.custom.running import user_function
from tensorrail.errors import UserError
from tensorrail.models.backend import keras, tf
from tensorrail.models.graph import MemberGraph, all_nodes
from tensorrail.models.networks.network import ForwardPass, Network, Tensors
from tensorrail.settings.networks import PythonModel
from tensorrail.tasks.encoding import Encoding

BUILD, LOSS = "build(input_shape, outputs)", "loss(actual, predicted)"


class CustomNetwork(Network):
    """Keras's layers draw from generators whose states are buffers, so a checkpoint holds those too."""

    cases_are_independent = False  # Batch normalization must see the whole batch.

    def __init__(
        self,
        model: keras.Model,
        input_shape: tuple[int, ...],
    ) -> None:
        super().__init__(name="network")
        self.model, self.case_shape, self.architecture = model, input_shape, object()
        self.gives_probabilities = False
        slides = self.has_convolutions or any(isinstance(layer, keras.layers.RNN) for layer in model.layers)
        self.work = max(model.count_params(), 1) * (math.prod(input_shape[:-1]) if slides else 1)
        self.built = True

    def forward(
        self, weights: Tensors, buffers: Tensors, inputs: tf.Tensor, key: tf.Tensor | None = None
    ) -> ForwardPass:
        outputs, buffers, penalties = self.model.stateless_call(
            list(weights), list(buffers), inputs, training=key is not None, return_losses=True
        )
        outputs = _logits(outputs) if self.gives_probabilities else tf.cast(outputs, tf.float32)
        penalties = [tf.reduce_sum(tf.cast(penalty, tf.float32)) for penalty in penalties]
        return ForwardPass(
            outputs,
            {"output": outputs},
            tuple(map(tf.convert_to_tensor, buffers)),
            tf.add_n(penalties) if penalties else None,
        )


def build_custom(settings: PythonModel, encoding: Encoding, outputs: int, seed: int) -> CustomNetwork:
    """Call this inside `custom.running`."""
    keras.backend.clear_session(free_memory=False)  # Layers are named by a count of those made so far.
    keras.utils.set_random_seed(seed)
    build, shape, options = (
        user_function(settings.path, BUILD),
        encoding.input_shape,
        settings.model_extra or {},
    )
    try:
        inspect.signature(build).bind(shape, outputs, **options)
    except TypeError as error:
        raise UserError(
            f"{settings.path}: {BUILD} takes the model's other keys as arguments: {error}"
        ) from error
    if not isinstance(model := build(shape, outputs, **options), keras.Model):
        raise UserError(f"{settings.path}: {BUILD} should return a keras.Model, found {type(model).__name__}")
    for layer in model._flatten_layers():
        if hasattr(layer, "use_cudnn"):  # The saved graph must also run where there is no GPU.
            layer.use_cudnn = False
    wanted = (2, *shape[: encoding.windowing.every_step], outputs)
    found = tf.nest.map_structure(
        lambda output: tuple(output.shape), model(tf.zeros([2, *shape]), training=False)
    )
    if found != wanted:
        raise UserError(
            f"{settings.path}: for inputs of shape {(2, *shape)} the model should give {wanted}, "
            f"found {found}; end it with keras.layers.Dense(outputs)"
        )
    if not model.trainable_variables:
        raise UserError(f"{settings.path}: the model has no weight to train; leave a layer trainable")
    network = CustomNetwork(model, shape)
    network.gives_probabilities = bool(encoding.schema.classes) and _gives_probabilities(network)
    _check_it_can_be_saved(network, settings.path)
    return network


def custom_loss(path: str, encoding: Encoding) -> Callable[[tf.Tensor, tf.Tensor], tf.Tensor]:
    """From a network's outputs and the targets of `encoding.cases(with_units=True)` to the mean loss."""
    function = user_function(path, LOSS)

    def mean_loss(outputs: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            tape.watch(outputs)
            values = function(*encoding.in_own_units(outputs, targets))
        if values is None or tape.gradient(values, outputs) is None:
            raise UserError(f"{path}: {LOSS} should return a tensor that changes smoothly with `predicted`")
        return tf.reduce_mean(tf.cast(values, tf.float32))

    return mean_loss


def _gives_probabilities(network: CustomNetwork) -> bool:
    """Whether its outputs stay shares of 1, however far its biases are pushed either way."""
    buffers = [variable.value for variable in network.non_trainable_variables]
    inputs = tf.constant(np.random.default_rng(0).random((16, *network.case_shape)), tf.float32)
    for push in (0.0, 100.0, -100.0):
        weights = [each.value + push * (each.name == "bias") for each in network.trainable_variables]
        outputs = network.forward(weights, buffers, inputs).outputs.numpy()
        adds_up = outputs.shape[1] == 1 or np.allclose(outputs.sum(axis=1), 1, atol=0.02)
        if not (adds_up and (outputs >= 0).all() and (outputs <= 1).all()):
            return False
    return True


def _logits(probabilities: tf.Tensor) -> tf.Tensor:
    """As Keras's losses find them: from before a last softmax or sigmoid, or else by a logarithm."""
    if hasattr(probabilities, "_keras_logits"):
        return tf.cast(probabilities._keras_logits, tf.float32)
    shares = tf.clip_by_value(tf.cast(probabilities, tf.float32), 1e-7, 1 - 1e-7)
    return tf.math.log(shares / (1 - shares) if shares.shape[-1] == 1 else shares)


def _check_it_can_be_saved(network: CustomNetwork, path: str) -> None:
    """Before any training. A checkpoint can't hold the state of TensorFlow's own random generators."""
    count, key = len(network.trainable_variables), np.uint32(0)
    graph = MemberGraph.trace(
        lambda inputs, weights: network.forward(weights[:count], weights[count:], inputs, key).outputs,
        tf.TensorSpec([2, *network.case_shape]),
        network.arrays(),
    )
    for node in all_nodes(tf.compat.v1.GraphDef.FromString(graph.definition)):
        if "seed2" in node.attr:
            raise UserError(
                f"{path}: {node.name} draws from tf.random, which can't be resumed; use keras.random with "
                "a keras.random.SeedGenerator that the layer keeps"
            )
