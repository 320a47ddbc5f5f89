"""DINOv2, a vision transformer (Oquab et al., 2023), as a function of its published weights."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tensorrail.models.backend import tf

PATCH, HEAD_WIDTH, EPSILON = 14, 64, 1e-6
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # Of each color, from 0 to 1.
PROJECTION, POSITIONS = "embeddings.patch_embeddings.projection", "embeddings.position_embeddings"
LAST_NORM, HEAD = "layernorm", "classifier"


def block_of(name: str) -> int | None:
    """The block that a weight belongs to."""
    return int(name.split(".")[2]) if name.startswith("encoder.layer.") else None


@dataclass(frozen=True)
class Dinov2:
    """Tokens are [images, 1 + patches, width], with the class token first."""

    weights: Mapping[str, tf.Tensor]

    @property
    def depth(self) -> int:
        return len({block_of(name) for name in self.weights} - {None})

    def embed(self, pixels: tf.Tensor, size: int) -> tf.Tensor:
        """The first tokens of gray or color `pixels` [images, height, width, channels] from 0 to 255."""
        side, kernel = size // PATCH, self.weights[f"{PROJECTION}.weight"]
        width = kernel.shape[0]
        colors = (tf.image.resize(pixels, [size, size], antialias=True) / 255 - MEAN) / DEVIATION
        patches = tf.transpose(tf.reshape(colors, [-1, side, PATCH, side, PATCH, 3]), [0, 1, 3, 5, 2, 4])
        tokens = tf.matmul(
            tf.reshape(patches, [-1, 3 * PATCH**2]), tf.reshape(kernel, [width, -1]), transpose_b=True
        )
        tokens = tf.reshape(tokens + self.weights[f"{PROJECTION}.bias"], [-1, side**2, width])
        first = tf.tile(self.weights["embeddings.cls_token"], [tf.shape(tokens)[0], 1, 1])
        return tf.concat([first, tokens], axis=1) + self._positions(side)

    def transform(self, tokens: tf.Tensor, blocks: range) -> tf.Tensor:
        count, width = tokens.shape[1:]
        rows = tf.reshape(tokens, [-1, width])
        for block in blocks:
            name = f"encoder.layer.{block}"
            mixed = self._attend(f"{name}.attention", self._normalize(f"{name}.norm1", rows), count)
            rows += mixed * self.weights[f"{name}.layer_scale1.lambda1"]
            hidden = tf.nn.gelu(self._dense(f"{name}.mlp.fc1", self._normalize(f"{name}.norm2", rows)))
            rows += self._dense(f"{name}.mlp.fc2", hidden) * self.weights[f"{name}.layer_scale2.lambda1"]
        return tf.reshape(rows, [-1, count, width])

    def pool(self, tokens: tf.Tensor) -> tf.Tensor:
        """[images, 2 × width]: the class token and the patches' mean, as the makers' classifiers take."""
        tokens = self._normalize(LAST_NORM, tokens)
        return tf.concat([tokens[:, 0], tf.reduce_mean(tokens[:, 1:], axis=1)], axis=1)

    def classify(self, tokens: tf.Tensor) -> tf.Tensor:
        """Logits, where the weights include a head."""
        return self._dense(HEAD, self.pool(tokens))

    def _positions(self, side: int) -> tf.Tensor:
        """The published grid of positions, resampled to this one."""
        first, grid = self.weights[POSITIONS][0, :1], self.weights[POSITIONS][0, 1:]
        known = round(grid.shape[0] ** 0.5)
        shares = tf.constant(_bicubic(known, side), tf.float32)
        rows = tf.reshape(shares @ tf.reshape(grid, [known, -1]), [side, known, -1])
        return tf.concat([first, tf.reshape(shares @ rows, [side**2, -1])], axis=0)

    def _attend(self, name: str, rows: tf.Tensor, count: int) -> tf.Tensor:
        width = rows.shape[1]

        def by_head(part: str) -> tf.Tensor:
            values = self._dense(f"{name}.attention.{part}", rows)
            return tf.transpose(
                tf.reshape(values, [-1, count, width // HEAD_WIDTH, HEAD_WIDTH]), [0, 2, 1, 3]
            )

        scores = tf.matmul(by_head("query") * HEAD_WIDTH**-0.5, by_head("key"), transpose_b=True)
        mixed = tf.transpose(tf.nn.softmax(scores) @ by_head("value"), [0, 2, 1, 3])
        return self._dense(f"{name}.output.dense", tf.reshape(mixed, [-1, width]))

    def _dense(self, name: str, rows: tf.Tensor) -> tf.Tensor:
        product = tf.matmul(rows, self.weights[f"{name}.weight"], transpose_b=True)
        return tf.nn.bias_add(product, self.weights[f"{name}.bias"])

    def _normalize(self, name: str, values: tf.Tensor) -> tf.Tensor:
        centered = values - tf.reduce_mean(values, axis=-1, keepdims=True)
        scale = tf.math.rsqrt(tf.reduce_mean(tf.square(centered), axis=-1, keepdims=True) + EPSILON)
        return centered * scale * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]


def _bicubic(known: int, wanted: int) -> np.ndarray:
    """[wanted, known] shares, by PyTorch's kernel and edges, which are not TensorFlow's."""
    centers = (np.arange(wanted) + 0.5) * known / wanted - 0.5
    taps = np.floor(centers).astype(int)[:, None] + np.arange(-1, 3)
    distances = np.abs(taps - centers[:, None])
    near, far = np.polyval([1.25, -2.25, 0, 1], distances), np.polyval([-0.75, 3.75, -6, 3], distances)
    return np.einsum(
        "wt,wtk->wk", np.where(distances <= 1, near, far), np.eye(known)[taps.clip(0, known - 1)]
    )
