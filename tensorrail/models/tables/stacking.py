"""Free text, and categories with many values, as a few numbers: what each says of the target on its own.

A training row's numbers come from other rows, as a member would otherwise trust them too much.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tensorrail.models.backend import tf
from tensorrail.tasks.tables.ngrams import ngrams

PRIOR_ROWS = 5  # A category's mean is drawn towards the mean of all, as if by this many rows.
MOST_MEANS = 8_000_000  # Rows × classes. Past that, only the commonest classes get means.
MOST_NGRAMS, MOST_WEIGHTS = 200_000, 4_000_000
RIDGE = 1.0


@dataclass(frozen=True)
class Stacked:
    training: np.ndarray  # [rows, numbers]
    of_new: Callable[[tf.Tensor], tf.Tensor]


def stack_category(codes: np.ndarray, count: int, means: np.ndarray, turns: np.ndarray) -> Stacked:
    """Smoothed means of the target. `codes` [rows] run from −1 to `count` − 1.

    As in CatBoost, a row's mean is of the rows of earlier `turns` alone. A mean of all other rows is lower
    where the row's own target is higher, which trees find out.
    """
    most = max(min(MOST_WEIGHTS // (count + 1), MOST_MEANS // len(means)), 1)
    means = means[:, np.sort(np.argsort(-means.mean(axis=0), kind="stable")[:most])]
    excess, places = means - means.mean(axis=0, dtype=float), codes + 1
    totals, rows = np.zeros((count + 1, means.shape[1])), np.full((count + 1, 1), PRIOR_ROWS)
    training = np.empty(means.shape)
    for turn in np.split(np.argsort(turns, kind="stable"), np.cumsum(np.bincount(turns))[:-1]):
        training[turn] = totals[places[turn]] / rows[places[turn]]
        np.add.at(totals, places[turn], excess[turn])
        np.add.at(rows, places[turn], 1)
    return Stacked(training, lambda new: tf.gather(totals / rows, new + 1))


def stack_text(texts: np.ndarray, means: np.ndarray, folds: np.ndarray) -> Stacked:
    """Ridge regression on the TF-IDF of those n-grams that two of these texts have."""
    from scipy.sparse import csr_array
    from sklearn.linear_model import Ridge

    vocabulary, rarity = _vocabulary(texts, min(MOST_NGRAMS, MOST_WEIGHTS // means.shape[1]))
    rows, places, values = (part.numpy() for part in _tf_idf(tf.constant(texts), vocabulary, rarity))
    matrix = csr_array((values, (rows.astype(np.int32), places)), (len(texts), len(vocabulary)))

    def weights(chosen: np.ndarray) -> np.ndarray:
        wanted = means[chosen] - means[chosen].mean(axis=0, dtype=float)
        ridge = Ridge(RIDGE, fit_intercept=False, solver="lsqr", tol=1e-3).fit(matrix[chosen], wanted)
        return ridge.coef_.reshape(means.shape[1], -1).T.astype(np.float32)

    whole = weights(np.ones(len(texts), bool))

    def of_new(new: tf.Tensor) -> tf.Tensor:
        rows, places, values = _tf_idf(new, vocabulary, rarity)
        terms = tf.cast(tf.gather(whole, places), tf.float64) * values[:, None]
        return tf.math.unsorted_segment_sum(terms, rows, tf.size(new))

    training = np.zeros(means.shape)
    for fold in np.unique(folds) if folds.any() else ():
        training[folds == fold] = matrix[folds == fold] @ weights(folds != fold)
    return Stacked(training, of_new)


def _vocabulary(texts: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Sorted hashes and their inverse document frequencies. The last is no n-gram's, and has 0."""
    rows, hashes = (part.numpy() for part in ngrams(tf.constant(texts)))
    distinct, codes = np.unique(hashes, return_inverse=True)
    counts = np.bincount(np.unique(codes * len(texts) + rows) // len(texts), minlength=len(distinct))
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts > 1))])
    return np.append(distinct[kept], 2**62), np.append(1 + np.log(len(texts) / counts[kept]), 0)


def _tf_idf(texts: tf.Tensor, vocabulary: np.ndarray, rarity: np.ndarray) -> tuple[tf.Tensor, ...]:
    """The row, the place in the vocabulary and the value of each entry. A row has the length 1."""
    rows, hashes = ngrams(texts)
    known = tf.constant(vocabulary)
    places = tf.searchsorted(known, hashes, out_type=tf.int64)
    places = tf.where(tf.gather(known, places) == hashes, places, len(vocabulary) - 1)
    entries = tf.unique(rows * len(vocabulary) + places).y
    rows, places = entries // len(vocabulary), tf.cast(entries % len(vocabulary), tf.int32)
    values = tf.gather(rarity, places)
    lengths = tf.sqrt(tf.math.unsorted_segment_sum(values**2, rows, tf.size(texts)))
    return rows, places, tf.math.divide_no_nan(values, tf.gather(lengths, rows))
