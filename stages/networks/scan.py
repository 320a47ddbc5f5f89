"""Running a cell over time, with backpropagation arranged for speed.

Automatic differentiation of the loop would add a small product to the kernel's gradient at every step.
Here the backward loop only carries the state's gradient, and the kernel's is one large product at the end.
"""

from collections.abc import Callable
from typing import Any

from stages.networks.backend import tf
from stages.networks.cells import Cell, Extras, State


def scan(
    cell: Cell, from_inputs: tf.Tensor, kernel: tf.Tensor, extras: Extras, masks: tf.Tensor | None
) -> tf.Tensor:
    """The cell's outputs [steps, batch, width], from a state of zeros.

    Args:
        from_inputs: What the inputs and the bias add to the gates, [steps, batch, gates].
        kernel: The recurrent kernel, [width, gates].
        masks: Dropout for the output that is fed back, [steps, batch, width].
    """

    @tf.custom_gradient
    def run(
        from_inputs: tf.Tensor, kernel: tf.Tensor, extras: Extras
    ) -> tuple[tf.Tensor, Callable[..., Any]]:
        def forward(step: tf.Tensor, state: State) -> tuple[State, Any]:
            fed = state[0] if masks is None else state[0] * tf.gather(masks, step)
            from_state = fed @ kernel
            following = cell(tf.gather(from_inputs, step), from_state, state, extras)
            return following, (following[0], from_state, state)

        zeros = tuple(tf.zeros([tf.shape(from_inputs)[1], width]) for width in cell.state_widths)
        steps = from_inputs.shape[0]
        _, (outputs, from_states, states) = _loop(forward, zeros, steps)

        def gradients(d_outputs: tf.Tensor) -> Any:
            transposed = tf.transpose(kernel)

            def backward(step: tf.Tensor, carried: tuple[State, Extras]) -> tuple[Any, Any]:
                d_following, d_extras = carried
                from_input, from_state, state, d_output = tf.nest.map_structure(
                    lambda values: tf.gather(values, step), (from_inputs, from_states, states, d_outputs)
                )
                sources = (from_input, from_state, state, extras)
                with tf.GradientTape() as tape:
                    tape.watch(sources)
                    following = cell(*sources)
                d_from_input, d_from_state, d_state, d_step_extras = tape.gradient(
                    following,
                    sources,
                    (d_following[0] + d_output, *d_following[1:]),
                    unconnected_gradients="zero",
                )
                d_fed = d_from_state @ transposed
                if masks is not None:
                    d_fed *= tf.gather(masks, step)
                d_extras = tf.nest.map_structure(tf.add, d_extras, d_step_extras)
                return ((d_state[0] + d_fed, *d_state[1:]), d_extras), (d_from_input, d_from_state)

            start = (zeros, tf.nest.map_structure(tf.zeros_like, extras))
            (_, d_extras), (d_from_inputs, d_from_states) = _loop(backward, start, steps, reverse=True)
            fed = states[0] if masks is None else states[0] * masks
            return d_from_inputs, tf.einsum("tbw,tbg->wg", fed, d_from_states), *tf.nest.flatten(d_extras)

        return outputs, gradients

    return run(from_inputs, kernel, extras)


def _loop(body: Callable[..., Any], start: Any, steps: int, reverse: bool = False) -> tuple[Any, Any]:
    """Carry a value through `body(step, carried) -> (carried, result)`, and stack the results by step."""
    traced = tf.function(body, autograph=False).get_concrete_function(tf.TensorSpec([], tf.int32), start)
    results = traced.structured_outputs[1]
    arrays = tf.nest.map_structure(
        lambda result: tf.TensorArray(tf.float32, steps, element_shape=result.shape), results
    )

    def iterate(count: tf.Tensor, carried: Any, arrays: Any) -> Any:
        step = steps - 1 - count if reverse else count
        carried, results = traced(step, carried)
        return (
            count + 1,
            carried,
            tf.nest.map_structure(lambda array, result: array.write(step, result), arrays, results),
        )

    _, end, arrays = tf.while_loop(lambda count, *_: count < steps, iterate, (0, start, arrays))
    return end, tf.nest.map_structure(lambda array: array.stack(), arrays)
