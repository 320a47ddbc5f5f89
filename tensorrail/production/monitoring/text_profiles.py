"""Drift in free text: in how long it is, and in how many of its words were common in training."""

import re
from collections import Counter
from typing import Self

import numpy as np

from tensorrail.data.storage.folders import Record
from tensorrail.production.monitoring.profiles import Profile

COMMON_WORDS, MOST_ROWS, MOST_CHARACTERS = 300, 10_000, 2000


class TextProfile(Record):
    words: list[str]
    length: Profile
    common: Profile

    @classmethod
    def of(cls, texts: np.ndarray) -> Self:
        """`texts` are in order of time. "" is blank."""
        texts = _sample(texts)
        # The words come from other rows than their shares do, as they will for a batch.
        counts = Counter(word for text in texts[1::2] for word in dict.fromkeys(_words(text)))
        words = [word for word, rows in counts.most_common(COMMON_WORDS) if rows > 1]
        return cls(
            words=words, length=Profile.of(_lengths(texts)), common=Profile.of(_shares(texts[::2], words))
        )

    def moved(self, texts: np.ndarray, chance: float) -> str | None:
        texts = _sample(texts)
        if how := self.length.moved(_lengths(texts), chance / 2):
            return how if how.startswith("is blank") else f"has a length in characters that {how}"
        if how := self.common.moved(_shares(texts, self.words), chance / 2):
            return f"has a share of common words that {how}"
        return None


def _sample(texts: np.ndarray) -> np.ndarray:
    return texts[:: len(texts) // MOST_ROWS + 1]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text[:MOST_CHARACTERS].casefold())


def _lengths(texts: np.ndarray) -> np.ndarray:
    return np.array([len(text) or np.nan for text in texts], float)


def _shares(texts: np.ndarray, words: list[str]) -> np.ndarray:
    """[texts]: how much of each is made of those words."""
    common, split = set(words), (_words(text) for text in texts)
    return np.round([sum(word in common for word in own) / max(len(own), 1) for own in split], 2)
