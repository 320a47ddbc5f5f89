"""Give each category one spelling."""

import unicodedata

import numpy as np
import pyarrow as pa

from tensorrail.data.reading.cells import counted, quoted, sample

RARER = 5  # A spelling is a slip if another is this many times as common. Genotypes Aa and AA are not.


def one_spelling(cells: pa.Array) -> tuple[pa.Array, list[str]]:
    """Mend slips such as `PARIS` and `Paris.` among many `Paris`, and say so."""
    if len(sample(cells).unique()) > 500:  # Names or free text.
        return cells, []
    encoded = cells.dictionary_encode()
    found = encoded.dictionary.to_pylist()
    # macOS may write é as two characters, and fixed-width exports pad with NULs.
    words = [unicodedata.normalize("NFC", word).strip("\0\u200b\ufeff ") for word in found]
    counts = np.bincount(encoded.indices.drop_null().to_numpy(), minlength=len(words))
    commonest: dict[str, int] = {}
    slips = []
    for at in np.argsort(-counts, kind="stable").tolist():
        key = unicodedata.normalize("NFKC", words[at]).casefold().removesuffix(".")
        usual = commonest.setdefault(key, at)
        if len(key) > 2 and words[at] != words[usual] and RARER * counts[at] <= counts[usual]:
            slips.append(f"{quoted(words[at])} as {quoted(words[usual])} in {counted(counts[at], 'cell')}")
            words[at] = words[usual]
    if words != found:
        cells = pa.array(words, pa.string()).take(encoded.indices)
    return cells, [f"Read {', '.join(slips[:5])}{', …' * (len(slips) > 5)}."] * bool(slips)
