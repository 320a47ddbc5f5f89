"""Decision trees as TensorFlow operations. All rows go down all trees together, a level at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tensorrail.models.backend import tf
from tensorrail.models.tables.bins import TOP

COLUMN_BITS, CHILD_BITS = 24, 32
WALKS_AT_ONCE = 2**15  # Rows × trees, so that each level stays in the processor's cache.


class Tree(NamedTuple):
    """[nodes] each. Node 0 is the root, and a leaf has the child −1. Bins up to `last_left` go left."""

    left: np.ndarray
    right: np.ndarray
    column: np.ndarray
    last_left: np.ndarray
    values: np.ndarray  # [nodes, values]


@dataclass(frozen=True)
class PackedTrees:
    """A node is one int64: its left child, then TOP − `last_left` in 8 bits, then its column.

    Adding a row's bin to those 8 bits carries into the child exactly where the row goes right, which is the
    next node. A leaf is its own child, and never carries.
    """

    nodes: np.ndarray
    values: np.ndarray
    trees: int  # The first nodes are their roots.
    depth: int

    @classmethod
    def of(cls, trees: Sequence[Tree]) -> Self:
        sizes = np.array([len(tree.left) for tree in trees])
        roots = np.cumsum(sizes) - sizes
        left, right, column, last_left, values = (np.concatenate(part) for part in zip(*trees, strict=True))
        splits = left >= 0
        children = np.stack([left, right], axis=1) + np.repeat(roots, sizes)[:, None]
        levels = [roots]
        while len(below := children[levels[-1][splits[levels[-1]]]].ravel()):
            levels.append(below)
        order = np.concatenate(levels)
        splits = splits[order]
        child = np.where(splits, len(trees) + 2 * (np.cumsum(splits) - 1), np.arange(len(order)))
        test = (TOP - last_left[order].astype(np.int64)) << COLUMN_BITS | column[order]
        nodes = child.astype(np.int64) << CHILD_BITS | np.where(splits, test, 0)
        return cls(
            nodes, np.where(splits[:, None], 0, values[order]).astype(np.float32), len(trees), len(levels) - 1
        )

    @property
    def weights(self) -> list[np.ndarray]:
        return [self.nodes, self.values]

    def totals(self, bins: tf.Tensor, weights: Sequence[tf.Tensor], outputs: int) -> tf.Tensor:
        """Float64 [rows, outputs]: the sum of each row's leaves, whose values take the outputs in turn."""
        size = max(WALKS_AT_ONCE // self.trees, 1)
        blocks = (tf.shape(bins)[0] + size - 1) // size

        def walk(block: tf.Tensor, done: tf.TensorArray) -> tuple[tf.Tensor, tf.TensorArray]:
            return block + 1, done.write(
                block, self._walk(bins[block * size : (block + 1) * size], weights, outputs)
            )

        start = 0, tf.TensorArray(tf.float64, blocks, infer_shape=False, element_shape=[None, outputs])
        return tf.while_loop(lambda block, _: block < blocks, walk, start, parallel_iterations=8)[1].concat()

    def _walk(self, bins: tf.Tensor, weights: Sequence[tf.Tensor], outputs: int) -> tf.Tensor:
        nodes, values = weights
        rows = tf.shape(bins, tf.int64)[0]
        shifted = tf.bitwise.left_shift(tf.cast(tf.reshape(bins, [-1]), tf.int64), COLUMN_BITS)
        starts = tf.range(rows)[:, None] * bins.shape[1]
        places = tf.range(self.trees, dtype=tf.int64)[None] + 0 * starts
        for level in range(self.depth):
            here = tf.gather(nodes, places) if level else nodes[None, : self.trees]
            found = tf.gather(shifted, starts + tf.bitwise.bitwise_and(here, 2**COLUMN_BITS - 1))
            places = tf.bitwise.right_shift(here + found, CHILD_BITS)
        leaves = tf.reshape(
            tf.gather(values, places), [rows, self.trees * self.values.shape[1] // outputs, outputs]
        )
        return tf.reduce_sum(tf.cast(leaves, tf.float64), axis=1)
