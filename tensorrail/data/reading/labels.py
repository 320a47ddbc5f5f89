"""Give each category one spelling."""

import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tensorrail.data.reading.cells import quoted, sample
from tensorrail.phrases import counted

RARER = 5  # A spelling is a slip if another is this many times as common. Genotypes Aa and AA are not.
SHORT = 2  # Words of so few characters have no slips.
AUTOCORRECTED = str.maketrans("‘’“”–—", "''\"\"--")


def composed(cells: pa.Array) -> pa.Array:
    """With each accent and its letter as one character, so that a word has one spelling in any file."""
    return (
        cells if pc.all(pc.string_is_ascii(cells), min_count=0).as_py() else pc.utf8_normalize(cells, "NFC")
    )


def tidied(word: str) -> str:
    """macOS may write é as two characters, and fixed-width exports pad with NULs."""
    return unicodedata.normalize("NFC", word).strip("\0\u200b\ufeff ")


def without_slips(word: str) -> str:
    """What a word has in common with its slips of letter case, width, quotes, dashes or a final period."""
    return unicodedata.normalize("NFKC", tidied(word)).translate(AUTOCORRECTED).casefold().removesuffix(".")


def one_spelling(cells: pa.Array) -> tuple[pa.Array, list[str]]:
    """Mend slips such as `PARIS` and `Paris.` among many `Paris`, and say so."""
    if len(sample(cells).unique()) > 500:  # Names or free text.
        return cells, []
    encoded = cells.dictionary_encode()
    found = encoded.dictionary.to_pylist()
    words = list(map(tidied, found))
    counts = np.bincount(encoded.indices.drop_null().to_numpy(), minlength=len(words))
    commonest: dict[str, int] = {}
    slips = []
    for at in np.argsort(-counts, kind="stable").tolist():
        usual = commonest.setdefault(key := without_slips(words[at]), at)
        if len(key) > SHORT and words[at] != words[usual] and RARER * counts[at] <= counts[usual]:
            slips.append(f"{quoted(words[at])} as {quoted(words[usual])} in {counted(counts[at], 'cell')}")
            words[at] = words[usual]
    if words != found:
        cells = pa.array(words, pa.string()).take(encoded.indices)
    return cells, [f"Read {', '.join(slips[:5])}{', …' * (len(slips) > 5)}."] * bool(slips)


def without_point_zero(labels: pd.Series) -> pd.Series:
    """As text, with 1.0 as 1: a column of whole numbers is exported so once it has a blank."""
    return labels.astype("str").str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)
