"""Running a cell over time, with backpropagation arranged for speed.

Automatic differentiation of the loop would store every intermediate value, and add a small product to the
weights' gradient at each step. Here the backward loop works the cell out again from its gates and carries
only the state's gradient. The gradients of the weights and the inputs are one large product each.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from tensorrail.models.backend import tf
from tensorrail.models.networks.axes import RoundedAxes, StepAxes
from tensorrail.models.networks.cells import Cell, Extras, State
from tensorrail.models.networks.products import factor_type

_each = tf.nest.map_structure


class _Record(NamedTuple):
    """What a step leaves for the backward loop. `fed` is what the matrix multiplied.

    It and the gates have the matrix's type.
    """

    fed: tf.Tensor
    gates: tf.Tensor
    state: State


def scan(
    cell: Cell, inputs: tf.Tensor, matrix: tf.Tensor, extras: Extras, masks: tf.Tensor | None
) -> tf.Tensor:
    """The outputs [batch, steps, width] for inputs [batch, steps, channels], from a state of zeros.

    Args:
        matrix: From `cell.matrix`, [width + channels + 1, gates].
        masks: Dropout for the output that is fed back, [batch, steps, width].
    """
    dtype = factor_type(inputs.shape[0] or 0, (cell.widths[0], matrix.shape[1]), times=inputs.shape[1])
    axes = RoundedAxes() if dtype == tf.bfloat16 else StepAxes.suiting(inputs.shape[0], cell.units)
    zeros = tuple(axes.zeros(tf.shape(inputs)[0], width) for width in cell.widths)
    passes = _Passes(cell, axes, zeros, None if masks is None else axes.by_step(masks))

    @tf.custom_gradient
    def run(inputs: tf.Tensor, matrix: tf.Tensor, extras: Extras) -> tuple[tf.Tensor, Callable[..., Any]]:
        matrix = tf.cast(matrix, dtype)
        with_ones = tf.pad(inputs, [[0, 0], [0, 0], [0, 1]], constant_values=1)
        outputs, records = passes.forward(axes.by_step(with_ones), matrix, extras)
        return outputs, lambda d_outputs: passes.backward(d_outputs, records, matrix, extras)

    return axes.by_case(run(inputs, matrix, extras))


class _Passes(NamedTuple):
    """Sequences here are stacks of steps with these `axes`. `d_x` is the loss's gradient for `x`."""

    cell: Cell
    axes: StepAxes
    zeros: State
    masks: tf.Tensor | None

    def forward(self, inputs: tf.Tensor, matrix: tf.Tensor, extras: Extras) -> tuple[tf.Tensor, _Record]:
        to_gates = self.axes.multiplier(matrix)

        def body(step: tf.Tensor, state: State) -> tuple[State, tuple[tf.Tensor, _Record]]:
            fed = tf.concat([self._masked(state[0], step), tf.gather(inputs, step)], self.axes.unit_axis)
            fed = tf.cast(fed, matrix.dtype)
            gates = to_gates(fed)
            following = self.cell.step(gates, state, extras, self.axes)
            return following, (following[0], _Record(fed, tf.cast(gates, matrix.dtype), state))

        return _loop(body, self.zeros, inputs.shape[0])[1]

    def backward(
        self, d_outputs: tf.Tensor, records: _Record, matrix: tf.Tensor, extras: Extras
    ) -> list[tf.Tensor]:
        width = self.cell.widths[0]
        to_output = self.axes.back_multiplier(matrix[:width])

        def body(step: tf.Tensor, carried: tuple[State, Extras]) -> tuple[tuple[State, Extras], tf.Tensor]:
            (d_output, *d_rest), d_extras = carried
            gates, state = _each(lambda stack: tf.gather(stack, step), (records.gates, records.state))
            sources = (tf.cast(gates, tf.float32), state, extras)
            with tf.GradientTape() as tape:
                tape.watch(sources)
                following = self.cell.step(*sources, self.axes)
            d_following = (d_output + tf.gather(d_outputs, step), *d_rest)
            d_gates, d_state, d_step_extras = tape.gradient(
                following, sources, d_following, unconnected_gradients="zero"
            )
            d_gates = tf.cast(d_gates, matrix.dtype)
            d_output = d_state[0] + self._masked(to_output(d_gates), step)
            return ((d_output, *d_state[1:]), _each(tf.add, d_extras, d_step_extras)), d_gates

        start = (self.zeros, _each(tf.zeros_like, extras))
        (_, d_extras), d_gates = _loop(body, start, records.gates.shape[0], reverse=True)
        d_inputs = self.axes.by_case(self.axes.input_gradients(d_gates, matrix[width:-1]))
        return [d_inputs, self.axes.matrix_gradient(records.fed, d_gates), *tf.nest.flatten(d_extras)]

    def _masked(self, output: tf.Tensor, step: tf.Tensor) -> tf.Tensor:
        return output if self.masks is None else output * tf.gather(self.masks, step)


def _loop(body: Callable[..., Any], start: Any, steps: int, reverse: bool = False) -> tuple[Any, Any]:
    """Carry a value through `body(step, carried) -> (carried, results)`, and stack the results by step."""
    traced = tf.function(body, autograph=False).get_concrete_function(tf.TensorSpec([], tf.int32), start)
    stacks = _each(
        lambda result: tf.TensorArray(result.dtype, steps, element_shape=result.shape),
        traced.structured_outputs[1],
    )

    def iterate(count: tf.Tensor, carried: Any, stacks: Any) -> Any:
        step = steps - 1 - count if reverse else count
        carried, results = traced(step, carried)
        return count + 1, carried, _each(lambda stack, result: stack.write(step, result), stacks, results)

    _, end, stacks = tf.while_loop(lambda count, *_: count < steps, iterate, (0, start, stacks))
    return end, _each(lambda stack: stack.stack(), stacks)
