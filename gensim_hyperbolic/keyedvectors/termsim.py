"""Lets gensim's soft cosine use hyperbolic neighbours."""

from collections.abc import Iterator

from gensim.similarities import TermSimilarityIndex

from ..core.keys import Key
from ..storage import Saveable
from .vectors import PoincareKeyedVectors


class PoincareSimilarityIndex(Saveable, TermSimilarityIndex):
    """A term similarity index for soft cosine, which takes the place of gensim's `WordEmbeddingSimilarityIndex`.

    The similarity of two terms is that of `PoincareKeyedVectors.similarity`.

    Args:
        keyedvectors: The vectors of the terms.
        threshold: Only neighbours with a similarity above this count.
        exponent: The power to which their similarities are then raised.

    Example:
        >>> from gensim.corpora import Dictionary
        >>> from gensim.similarities import SparseTermSimilarityMatrix
        >>> from gensim_hyperbolic import PoincareKeyedVectors, PoincareSimilarityIndex
        >>> kv = PoincareKeyedVectors(2)
        >>> kv.add_vectors(["animal", "dog"], [[0.0, 0.0], [0.5, 0.0]])
        >>> dictionary = Dictionary([["animal", "dog"]])
        >>> matrix = SparseTermSimilarityMatrix(PoincareSimilarityIndex(kv), dictionary)
        >>> score = matrix.inner_product(dictionary.doc2bow(["dog"]), dictionary.doc2bow(["animal"]))
        >>> print(f"{score:.2f}")
        0.48
    """

    def __init__(self, keyedvectors: PoincareKeyedVectors, threshold: float = 0.0, exponent: float = 1.0) -> None:
        super().__init__()
        self.keyedvectors = keyedvectors
        self.threshold = threshold
        self.exponent = exponent

    def most_similar(self, t1: Key, topn: int = 10) -> Iterator[tuple[Key, float]]:
        """Yield the nearest terms as (term, similarity), nearest first.

        Args:
            t1: A term. An unknown one has no neighbours.
            topn: The greatest number of terms.
        """
        if t1 not in self.keyedvectors:
            return
        for term, similarity in self.keyedvectors.similar_by_key(t1, topn):
            if similarity > self.threshold:
                yield term, similarity**self.exponent
