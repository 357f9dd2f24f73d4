"""An index for Okapi BM25 that grows by one document at a time."""

import math
import re
from array import array
from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

_K1, _B = 1.2, 0.75  # Lucene's defaults, as is the form of the inverse document frequency.
_WORD = re.compile(r"[^\W_]+")


def words_of(text: str) -> list[str]:
    """The words of a text, in lower case and without a plural's s."""
    return [w.removesuffix("s") if len(w) > 3 else w for w in _WORD.findall(text.casefold())]


class Bm25Index:
    def __init__(self) -> None:
        self._lengths = array("I")
        # For each word: the number of each document that has it, and how often, in turn.
        self._postings: dict[str, array[int]] = defaultdict(lambda: array("I"))

    def add(self, text: str) -> None:
        words = words_of(text)
        for word, count in Counter(words).items():
            self._postings[word].extend((len(self._lengths), count))
        self._lengths.append(len(words))

    def scores(self, query: str) -> NDArray[np.float64]:
        """The score of each document, which is 0 if it has none of the query's words."""
        lengths = np.array(self._lengths, float)
        scores = np.zeros(len(lengths))
        for word in sorted(self._postings.keys() & set(words_of(query))):
            documents, counts = np.array(self._postings[word]).reshape(-1, 2).T
            rarity = math.log(1 + (len(lengths) - len(documents) + 0.5) / (len(documents) + 0.5))
            damping = _K1 * (1 - _B + _B * lengths[documents] / lengths.mean())
            scores[documents] += rarity * counts * (_K1 + 1) / (counts + damping)
        return scores
