"""A member as it is saved: a TensorFlow graph from raw cases to answers, and its weights.

The graph holds the member's whole arithmetic, preprocessing included. Running it takes neither the code
that built it nor Keras, so no later edit or release can change its answers.
"""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from tensorrail.errors import UserError
from tensorrail.models.backend import tf

Raw = Any  # A batch of raw cases: one tensor, or a tuple of them where a table has free text.
Answer = Callable[[Raw, list[tf.Tensor]], tf.Tensor]  # Of raw cases and weights.
RAW_NAMES = ("raw", "raw_text")


@dataclass(frozen=True)
class MemberGraph:
    """`definition` is a GraphDef from the placeholders of RAW_NAMES and `weight_N` to the node `answer`."""

    definition: bytes
    weights: Sequence[np.ndarray]

    @classmethod
    def trace(cls, answer: Answer, raw: Any, weights: Sequence[np.ndarray]) -> Self:
        inputs = map(tf.TensorSpec.from_spec, tf.nest.flatten(raw), RAW_NAMES)
        specs = [tf.nest.pack_sequence_as(raw, list(inputs))]
        specs += [tf.TensorSpec(array.shape, array.dtype, f"weight_{at}") for at, array in enumerate(weights)]
        traced = tf.function(
            lambda raw, *weights: tf.identity(answer(raw, list(weights)), "answer"), autograph=False
        ).get_concrete_function(*specs)
        definition = traced.graph.as_graph_def()
        _inline_captures(definition, traced.graph.captures)
        _check_stands_alone(definition)
        _name_functions(definition, "")
        _name_functions(definition, hashlib.sha256(_serialized(definition)).hexdigest()[:16])
        return cls(_serialized(definition), list(weights))

    def __call__(self, raw: Raw) -> tf.Tensor:
        return self.function(raw, *self.variables)

    @cached_property
    def variables(self) -> list[tf.Variable]:
        with tf.init_scope():
            return [tf.Variable(array, trainable=False) for array in self.weights]

    @cached_property
    def function(self) -> Callable[..., tf.Tensor]:
        """Of raw cases, and then each weight."""
        definition = tf.compat.v1.GraphDef.FromString(self.definition)
        inputs = [f"{node.name}:0" for node in definition.node if node.name in RAW_NAMES]
        inputs += [f"weight_{at}:0" for at in range(len(self.weights))]
        try:
            with tf.init_scope():
                whole = tf.compat.v1.wrap_function(lambda: tf.import_graph_def(definition, name=""), [])
                # Without a signature, each call first fails to match one, and prints every weight to say so.
                specs = [tf.TensorSpec.from_tensor(whole.graph.get_tensor_by_name(name)) for name in inputs]
                pruned = whole.prune(inputs, "answer:0", input_signature=(tuple(specs), {}))
        except (tf.errors.OpError, ValueError) as error:
            raise UserError(f"TensorFlow {tf.__version__} can't run this model: {error}") from error
        return lambda *arguments: pruned(*map(tf.convert_to_tensor, tf.nest.flatten(arguments)))

    def save(self, folder: Path, name: str) -> None:
        (folder / f"{name}.graph.pb").write_bytes(self.definition)
        np.savez(folder / f"{name}.weights.npz", *self.weights)

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        with np.load(folder / f"{name}.weights.npz") as weights:
            return cls((folder / f"{name}.graph.pb").read_bytes(), list(weights.values()))


def all_nodes(definition: Any) -> Iterator[Any]:
    yield from definition.node
    for function in definition.library.function:
        yield from function.node_def


def _inline_captures(definition: Any, captures: Sequence[tuple[tf.Tensor, tf.Tensor]]) -> None:
    """Tracing leaves a placeholder for each large tensor that the function closed over."""
    nodes = {node.name: node for node in definition.node}
    for value, placeholder in captures:
        if value.dtype == tf.resource:
            raise ValueError("it uses a tf.Variable or a lookup table; keep state in a layer's `add_weight`")
        if (node := nodes[placeholder.op.name]).op == "Placeholder":
            node.op = "Const"
            del node.attr["shape"]
            node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(value.numpy()))


def _check_stands_alone(definition: Any) -> None:
    if any("PyFunc" in node.op for node in all_nodes(definition)):
        raise ValueError("it calls Python while it runs, which a saved model can't; use keras.ops or tf")


def _name_functions(definition: Any, suffix: str) -> None:
    """TensorFlow numbers functions by all that the process has traced, which would change the bytes.

    Names must still differ between graphs, as a process knows one function by each name.
    """
    functions = {function.signature.name: function for function in definition.library.function}
    names: dict[str, str] = {}

    def rename_calls(nodes: Any) -> None:
        for node in nodes:
            node.attr.pop("_gradient_op_type", None)
            node.attr.pop("config_proto", None)  # It records this process's threads and devices.
            for _, value in sorted(node.attr.items()):
                for call in [value.func] if value.HasField("func") else value.list.func:
                    if call.name not in names:
                        names[call.name] = f"function_{len(names)}_{suffix}"
                        rename_calls(functions[call.name].node_def)
                    call.name = names[call.name]

    rename_calls(definition.node)
    library = type(definition.library)(function=[functions[name] for name in names])
    for function in library.function:
        function.signature.name = names[function.signature.name]
        # A loop's unused arguments are named after its function.
        for argument in function.signature.input_arg:
            argument.name = re.sub(r"_\d+(?=___redundant)", "", argument.name)
    definition.library.CopyFrom(library)


def _serialized(definition: Any) -> bytes:
    return definition.SerializeToString(deterministic=True)
