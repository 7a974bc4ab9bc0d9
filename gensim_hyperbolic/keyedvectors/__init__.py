"""Vectors and their queries.

Each class adds to the one before. `store` keeps keys, points and labels, `queries` has distances and neighbours,
`related` relatedness, and `exchange` files for other tools. `vectors` is the public class, with the hierarchy's
questions, on `calibration`. `termsim` serves gensim's soft cosine, and `access` the other packages.
"""

from .termsim import PoincareSimilarityIndex
from .vectors import PoincareKeyedVectors, as_vectors, from_arrays

__all__ = ["PoincareKeyedVectors", "PoincareSimilarityIndex", "as_vectors", "from_arrays"]
