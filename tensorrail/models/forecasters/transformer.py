"""The forward pass of Chronos-2 (Ansari et al., 2025), on the weights as Amazon publishes them.

Each column of a series is cut into patches, and each patch becomes a token. A layer attends along time
within a column, then across the columns at one time. Tokens are [cases, columns, patches, width].
"""

from collections.abc import Mapping

import numpy as np

from tensorrail.models.backend import tf
from tensorrail.models.forecasters import gaps
from tensorrail.models.forecasters.tokens import PATCH

LEVELS = (0.01, *(step / 20 for step in range(1, 20)), 0.99)
HEAD_WIDTH, TIME_SCALE = 64, 8192
ROTATION_BASE, NORM_EPSILON, LEAST_SCALE = 10_000.0, 1e-6, 1e-5
TOKENS_AT_ONCE, BATCHES_AT_ONCE = 1024, 8


class Transformer:
    def __init__(self, weights: Mapping[str, tf.Tensor], columns: int) -> None:
        self._weights, self._columns = weights, columns
        self._blocks = [
            f"encoder.block.{number}.layer"
            for number in range(sum(name.endswith("mlp.wi.weight") for name in weights))
        ]
        # A lone column attends to itself alone, which leaves the product of two matrices.
        self._folded = {
            block: weights[f"{block}.1.self_attention.o.weight"]
            @ weights[f"{block}.1.self_attention.v.weight"]
            for block in (self._blocks if columns == 1 else ())
        }

    def forecast(self, history: tf.Tensor, future: tf.Tensor) -> tf.Tensor:
        """The first column's quantiles [cases, horizon, LEVELS].

        Args:
            history, future: Float64 [cases, columns, steps] and [cases, columns, horizon]. NaN is unknown.
        """
        center = gaps.filled(gaps.mean(history))
        scale = gaps.filled(tf.sqrt(gaps.mean(tf.square(history - center))), 1.0)
        scale = tf.where(scale > 0, scale, np.float64(LEAST_SCALE))
        before, after = -history.shape[-1] % PATCH, -future.shape[-1] % PATCH
        scaled = tf.cast(tf.asinh((tf.concat([history, future], -1) - center) / scale), tf.float32)
        scaled = tf.pad(scaled, [[0, 0], [0, 0], [before, after]], constant_values=np.nan)
        patches = tf.reshape(scaled, [-1, self._columns, scaled.shape[-1] // PATCH, PATCH])
        quantiles = self._in_batches(patches, (future.shape[-1] + after) // PATCH)[:, : future.shape[-1]]
        return tf.sinh(tf.cast(quantiles, tf.float64)) * scale[:, :1] + center[:, :1]

    def _in_batches(self, patches: tf.Tensor, ahead: int) -> tf.Tensor:
        """Cases of like length run together, without their padding. The batches run side by side."""
        count = patches.shape[2]
        seen = tf.reduce_any(tf.math.is_finite(patches), axis=[1, 3])
        firsts = tf.reduce_min(tf.where(seen, tf.range(count), count - ahead - 1), axis=1)
        order = tf.argsort(firsts, stable=True)
        tokens = tf.size(order) * self._columns * (count + 1 - tf.reduce_min(firsts))
        # Every batch reads all the weights, so none is left with a few cases.
        batches = tf.clip_by_value((tokens + TOKENS_AT_ONCE // 2) // TOKENS_AT_ONCE, 1, tf.size(order))
        ends = tf.range(batches + 1) * tf.size(order) // batches

        def run(number: tf.Tensor, answers: tf.TensorArray) -> tuple[tf.Tensor, tf.TensorArray]:
            cases = order[ends[number] : ends[number + 1]]
            quantiles = self._quantiles(tf.gather(patches, cases)[:, :, firsts[cases[0]] :], ahead)
            return number + 1, answers.write(number, quantiles)

        shape = [None, ahead * PATCH, len(LEVELS)]
        start = 0, tf.TensorArray(tf.float32, batches, infer_shape=False, element_shape=shape)
        _, answers = tf.while_loop(
            lambda number, _: number < batches, run, start, parallel_iterations=BATCHES_AT_ONCE
        )
        return tf.gather(answers.concat(), tf.math.invert_permutation(order))

    def _quantiles(self, patches: tf.Tensor, ahead: int) -> tf.Tensor:
        tokens, visible = self._embed(patches, ahead)
        mask = tf.where(visible, 0.0, -1e30)
        for block in self._blocks:
            wanted = slice(-ahead, None) if block == self._blocks[-1] else slice(None)
            tokens = tokens[:, :, wanted] + self._along_time(f"{block}.0", tokens, mask, wanted)
            tokens += self._across_columns(block, tokens, mask[:, :, wanted])
            inner = self._dense(f"{block}.2.mlp.wi", self._norm(f"{block}.2.layer_norm", tokens))
            tokens += self._dense(f"{block}.2.mlp.wo", tf.nn.relu(inner))
        outputs = self._residual(
            "output_patch_embedding", self._norm("encoder.final_layer_norm", tokens[:, 0])
        )
        by_step = tf.linalg.matrix_transpose(tf.reshape(outputs, [-1, ahead, len(LEVELS), PATCH]))
        return tf.reshape(by_step, [-1, ahead * PATCH, len(LEVELS)])

    def _embed(self, patches: tf.Tensor, ahead: int) -> tuple[tf.Tensor, tf.Tensor]:
        """The tokens, with a learned one between past and future; and which of them may be attended to."""
        steps = tf.range((ahead - tf.shape(patches)[2]) * PATCH, ahead * PATCH)
        clock = tf.broadcast_to(tf.reshape(tf.cast(steps, tf.float32), [-1, PATCH]), tf.shape(patches))
        inputs = tf.concat([clock / TIME_SCALE, gaps.filled(patches), gaps.present(patches)], -1)
        tokens = self._residual("input_patch_embedding", inputs)
        divider = tf.zeros_like(tokens[:, :, :1]) + self._weights["shared.weight"][1]
        seen = tf.reduce_any(tf.math.is_finite(patches[:, :, :-ahead]), axis=-1)
        return (
            tf.concat([tokens[:, :, :-ahead], divider, tokens[:, :, -ahead:]], axis=2),
            tf.pad(seen, [[0, 0], [0, 0], [0, 1 + ahead]], constant_values=True),
        )

    def _along_time(self, layer: str, tokens: tf.Tensor, mask: tf.Tensor, wanted: slice) -> tf.Tensor:
        tokens = self._norm(f"{layer}.layer_norm", tokens)
        places = tf.range(tf.shape(tokens)[2])
        queries = _rotated(self._heads(layer, "q", tokens[:, :, wanted]), places[wanted])
        keys = _rotated(self._heads(layer, "k", tokens), places)
        return self._attend(layer, queries, keys, self._heads(layer, "v", tokens), mask)

    def _across_columns(self, block: str, tokens: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        layer = f"{block}.1"
        tokens = self._norm(f"{layer}.layer_norm", tokens)
        if self._folded:
            return _product(tokens, self._folded[block])
        tokens, mask = tf.transpose(tokens, [0, 2, 1, 3]), tf.transpose(mask, [0, 2, 1])
        queries, keys, values = (self._heads(layer, part, tokens) for part in "qkv")
        return tf.transpose(self._attend(layer, queries, keys, values, mask), [0, 2, 1, 3])

    def _heads(self, layer: str, part: str, tokens: tf.Tensor) -> tf.Tensor:
        """From [a, b, places, width] to [a, b, heads, places, HEAD_WIDTH]."""
        values = self._dense(f"{layer}.self_attention.{part}", tokens)
        shape = [*tf.unstack(tf.shape(values))[:3], values.shape[-1] // HEAD_WIDTH, HEAD_WIDTH]
        return tf.transpose(tf.reshape(values, shape), [0, 1, 3, 2, 4])

    def _attend(
        self, layer: str, queries: tf.Tensor, keys: tf.Tensor, values: tf.Tensor, mask: tf.Tensor
    ) -> tf.Tensor:
        """As in T5, the scores are not divided by the width."""
        shares = tf.nn.softmax(tf.matmul(queries, keys, transpose_b=True) + mask[:, :, None, None])
        mixed = tf.transpose(shares @ values, [0, 1, 3, 2, 4])
        joined = tf.reshape(mixed, [*tf.unstack(tf.shape(mixed))[:3], mixed.shape[3] * HEAD_WIDTH])
        return self._dense(f"{layer}.self_attention.o", joined)

    def _residual(self, name: str, inputs: tf.Tensor) -> tf.Tensor:
        inner = tf.nn.relu(self._dense(f"{name}.hidden_layer", inputs))
        return self._dense(f"{name}.output_layer", inner) + self._dense(f"{name}.residual_layer", inputs)

    def _dense(self, name: str, inputs: tf.Tensor) -> tf.Tensor:
        outputs, bias = _product(inputs, self._weights[f"{name}.weight"]), self._weights.get(f"{name}.bias")
        return outputs if bias is None else outputs + bias

    def _norm(self, name: str, tokens: tf.Tensor) -> tf.Tensor:
        power = tf.reduce_mean(tf.square(tokens), axis=-1, keepdims=True)
        return tokens * tf.math.rsqrt(power + NORM_EPSILON) * self._weights[f"{name}.weight"]


def _product(inputs: tf.Tensor, matrix: tf.Tensor) -> tf.Tensor:
    """[..., inputs] by [outputs, inputs], as one product of two matrices."""
    flat = tf.matmul(tf.reshape(inputs, [-1, matrix.shape[1]]), matrix, transpose_b=True)
    return tf.reshape(flat, [*tf.unstack(tf.shape(inputs))[:-1], matrix.shape[0]])


def _rotated(heads: tf.Tensor, places: tf.Tensor) -> tf.Tensor:
    """Rotary positions: each pair of values half a head apart turns at a speed of its own."""
    speeds = ROTATION_BASE ** -np.arange(0, 1, 2 / HEAD_WIDTH, dtype=np.float32)
    angles = tf.cast(places, tf.float32)[:, None] * speeds
    (first, second), cos, sin = tf.split(heads, 2, axis=-1), tf.cos(angles), tf.sin(angles)
    return tf.concat([first * cos - second * sin, second * cos + first * sin], axis=-1)
