"""Vectors and their queries.

Each class adds to the one before. `store` keeps keys, points and labels, `queries` has distances and neighbours,
`related` relatedness, `serving` rows for vector stores, and `exchange` files for other tools. `vectors` is the public
class, with the hierarchy's questions, on `calibration`. `sets` and `termsim` are gensim similarity indexes, and
`access` serves the other packages. `names` resolves names to keys, and `tensors` is the safetensors format.
"""

from .sets import BestMatchSimilarity
from .termsim import PoincareSimilarityIndex
from .vectors import PoincareKeyedVectors, as_vectors, from_arrays

__all__ = ["BestMatchSimilarity", "PoincareKeyedVectors", "PoincareSimilarityIndex", "as_vectors", "from_arrays"]
