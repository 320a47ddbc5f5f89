"""Turn text into a model's category codes, for training, `predict` and `export` alike."""

from tensorrail.models.backend import tf

RESPELLINGS = {"^true$": "1", "^false$": "0", r"^(-?)0*(\d+?)(\.0*)?$": r"\1\2"}


def category_codes(labels: tf.Tensor, categories: list[str]) -> tf.Tensor:
    """Float64 [labels]: each one's position in `categories`, or −1.

    A spelling that was never trained on counts as the one category that it differs from only in letter
    case, or in how a number or a flag is written: 1.0 for 1, 1234 for 01234, 1 for True.
    """
    known, given = tf.constant(categories, tf.string), tf.strings.strip(labels)
    exact, loose = _positions(given, known), _positions(_plain(given), _plain(known))
    return tf.cast(tf.where(exact < 0, loose, exact), tf.float64)


def _plain(labels: tf.Tensor) -> tf.Tensor:
    labels = tf.strings.lower(labels, "utf-8")
    for pattern, plain in RESPELLINGS.items():
        labels = tf.strings.regex_replace(labels, pattern, plain)
    return labels


def _positions(given: tf.Tensor, known: tf.Tensor) -> tf.Tensor:
    """−1 for a label that is not among `known`, or is there more than once."""
    distinct, codes = tf.unique(tf.concat([known, given], axis=0))
    count, known_codes = tf.size(distinct), codes[: known.shape[0]]
    matches = tf.math.unsorted_segment_sum(tf.ones_like(known_codes), known_codes, count)
    places = tf.math.unsorted_segment_sum(tf.range(known.shape[0]), known_codes, count)
    return tf.gather(tf.where(matches == 1, places, -1), codes[known.shape[0] :])
