"""Lets gensim's soft cosine use hyperbolic neighbours."""

from collections.abc import Iterator

from gensim.similarities import TermSimilarityIndex

from ..core.keys import Key
from .vectors import PoincareKeyedVectors


class PoincareSimilarityIndex(TermSimilarityIndex):
    """A term similarity index for `gensim.similarities.SparseTermSimilarityMatrix`.

    A term's neighbours with a similarity, 1 / (1 + distance), above `threshold` get it raised to `exponent`.
    """

    def __init__(self, keyedvectors: PoincareKeyedVectors, threshold: float = 0.0, exponent: float = 1.0) -> None:
        super().__init__()
        self.keyedvectors, self.threshold, self.exponent = keyedvectors, threshold, exponent

    def most_similar(self, t1: Key, topn: int = 10) -> Iterator[tuple[Key, float]]:
        if t1 in self.keyedvectors:
            for term, similarity in self.keyedvectors.similar_by_key(t1, topn):
                if similarity > self.threshold:
                    yield term, similarity**self.exponent
