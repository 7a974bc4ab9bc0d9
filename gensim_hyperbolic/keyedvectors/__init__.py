"""Vectors and their queries.

`vectors` has the class `PoincareKeyedVectors`, and so every method. `sets` and `termsim` are gensim
similarity indexes on top of it, and `parts` lets it say what some of its pairs are.
`ancestry` finds the ancestors of its keys. For `sets`, `set_members` reads and weighs the members, and
`ancestor_measure` or `depth_measure` scores them. The other modules do the class's work on arrays,
and never import it:

- `neighbours` finds the best keys for a query, and `related` scores relatedness.
- `calibration` turns distances into probabilities, and `evidence` has the score of noisy pairs.
- `known_links` holds the links that the vectors were trained on.
- `whitening` gives the similarity of word vectors.
- `names` finds the key that a name stands for.
- `serving` makes rows for vector stores.
- `exchange` writes word2vec's formats and tables, `word2vec_reader` reads the former, and
  `tensors` reads and writes safetensors.
"""

from .sets import BestMatchSimilarity
from .termsim import PoincareSimilarityIndex
from .vectors import PoincareKeyedVectors, as_vectors, from_arrays

__all__ = ["BestMatchSimilarity", "PoincareKeyedVectors", "PoincareSimilarityIndex", "as_vectors", "from_arrays"]
