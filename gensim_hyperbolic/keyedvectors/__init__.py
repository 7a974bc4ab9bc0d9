"""Vectors and their queries.

`store` keeps keys, points and labels, `queries` adds distances and neighbours, `related` relatedness, and `exchange`
what other tools need. `vectors` is the public class: it adds the hierarchy's questions, on `calibration`. `termsim` serves gensim's soft
cosine, and `access` the other packages.
"""

from .termsim import PoincareSimilarityIndex
from .vectors import PoincareKeyedVectors, as_vectors, from_arrays

__all__ = ["PoincareKeyedVectors", "PoincareSimilarityIndex", "as_vectors", "from_arrays"]
