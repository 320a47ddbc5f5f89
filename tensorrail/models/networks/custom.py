"""The user's own Keras model, and their own loss."""

import inspect
import math
from collections.abc import Callable

from tensorrail.custom.running import user_function
from tensorrail.errors import UserError
from tensorrail.models.backend import keras, tf
from tensorrail.models.graph import all_nodes
from tensorrail.models.networks.network import ForwardPass, Network, Tensors
from tensorrail.settings.model import PythonModel
from tensorrail.tasks.encoding import Encoding

BUILD, LOSS = "build(input_shape, outputs)", "loss(actual, predicted)"


class CustomNetwork(Network):
    """Keras's layers draw from generators whose states are buffers, so a checkpoint holds those too."""

    cases_are_independent = False  # Batch normalization must see the whole batch.

    def __init__(self, model: keras.Model, input_shape: tuple[int, ...], gives_logits: bool) -> None:
        super().__init__(name="network")
        self.model, self.case_shape, self.architecture = model, input_shape, object()
        self.gives_logits = gives_logits
        slides = self.has_convolutions or any(isinstance(layer, keras.layers.RNN) for layer in model.layers)
        self.work = max(model.count_params(), 1) * (math.prod(input_shape[:-1]) if slides else 1)
        self.built = True

    def forward(
        self, weights: Tensors, buffers: Tensors, inputs: tf.Tensor, key: tf.Tensor | None = None
    ) -> ForwardPass:
        outputs, buffers, penalties = self.model.stateless_call(
            list(weights), list(buffers), inputs, training=key is not None, return_losses=True
        )
        if self.gives_logits:  # Keras's losses take off a last softmax or sigmoid in the same way.
            outputs = getattr(outputs, "_keras_logits", outputs)
        outputs = tf.cast(outputs, tf.float32)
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
    network = CustomNetwork(model, shape, gives_logits=bool(encoding.schema.classes))
    _refuse_hidden_randomness(network, settings.path)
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


def _refuse_hidden_randomness(network: CustomNetwork, path: str) -> None:
    """The state of TensorFlow's own generators can't be saved, so a resumed run would draw other numbers."""
    weights = [variable.value for variable in network.trainable_variables]
    buffers = [variable.value for variable in network.non_trainable_variables]
    traced = tf.function(
        lambda: network.forward(
            weights, buffers, tf.zeros([2, *network.case_shape]), tf.zeros([], tf.uint32)
        ),
        autograph=False,
    ).get_concrete_function()
    for node in all_nodes(traced.graph.as_graph_def()):
        if "seed2" in node.attr:
            raise UserError(
                f"{path}: {node.name} draws from tf.random, which can't be resumed; use keras.random with "
                "a keras.random.SeedGenerator that the layer keeps"
            )
