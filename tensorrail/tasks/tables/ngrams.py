"""Free text as hashed n-grams, by TensorFlow operations that a saved model carries with it."""

from tensorrail.models.backend import tf

LONGEST = 10_000  # Characters. The rest of a text is not read.
# Each mark is a word, as is each character of a script that puts no space between its words.
_ALONE = r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\pL\pM\pN\s])"


def ngrams(texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The row and the hash, both int64, of every word, pair of words and stem in [rows] texts.

    A stem is a word's first five letters, or a number with 0 for each digit.
    """
    texts = tf.strings.lower(tf.strings.substr(texts, 0, LONGEST, unit="UTF8_CHAR"), "utf-8")
    texts = tf.strings.regex_replace(tf.strings.regex_replace(texts, r"\pZ", " "), _ALONE, r" \1 ")
    places, words, _ = tf.raw_ops.StringSplitV2(input=texts, sep="")
    rows = places[:, 0]
    following = tf.where(places[1:, 1] > 0)[:, 0]
    pairs = tf.gather(words, following) + " " + tf.gather(words, following + 1)
    stems = tf.strings.regex_replace(tf.strings.regex_replace(words, r"\d", "0"), r"^(\pL{5}).*", r"\1")
    hashes = tf.strings.to_hash_bucket_fast(tf.concat([words, pairs, stems + " "], axis=0), 2**62)
    return tf.concat([rows, tf.gather(rows, following), rows], axis=0), hashes


def hashed_counts(texts: tf.Tensor, width: int) -> tf.Tensor:
    """Float32 [rows, width] of length 1, where n-grams share the places."""
    rows, hashes = ngrams(texts)
    size = tf.size(texts, tf.int64) * width
    counts = tf.math.unsorted_segment_sum(tf.ones_like(rows, tf.float32), rows * width + hashes % width, size)
    return tf.math.l2_normalize(tf.reshape(counts, [-1, width]), axis=1)
