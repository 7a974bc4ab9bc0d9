"""Turns co-occurrence counts into a weighted network of words."""

import os
from typing import Any

import numpy as np

from ...core import kernels
from ...core.checks import whole_number
from ...core.relations import Relations
from .cooccurrence import MAX_PAIRS, checked_max_pairs, checked_window, count_cooccurrences
from .corpus import Corpus
from .vocabulary import count_words

_WEIGHT_POWER = 0.25  # as in Dhingra et al. (2018)
_LEAST_INFORMATION = 1.0  # or every rare word would be tied to "the" and "of"


def cooccurrence_relations(
    sentences: Any = None,
    corpus_file: str | os.PathLike | None = None,
    *,
    window: int = 5,
    min_count: int = 5,
    neighbours: int = 30,
    max_pairs: int = MAX_PAIRS,
) -> Relations:
    """Weighted pairs of words that occur together, for `PoincareModel(..., directed=False)` (Dhingra et al. 2018).

    Args:
        sentences, corpus_file, window, min_count, max_pairs: as for `PoincareGloVe`.
        neighbours: each word keeps up to this many partners, of those with a pointwise mutual information above 1,
            ranked by that times the pair's weight, count ** 0.25. Words with no partner are left out.

    >>> list(cooccurrence_relations([["hot", "tea"], ["cold", "milk"]], min_count=1))
    [('hot', 'tea'), ('cold', 'milk')]
    """
    window, min_count = checked_window(window), whole_number("min_count", min_count, 0)
    neighbours, max_pairs = whole_number("neighbours", neighbours, 1), checked_max_pairs(max_pairs, window)
    corpus = Corpus(sentences, corpus_file)
    vocabulary, _ = count_words(corpus, min_count)
    pairs, counts = count_cooccurrences(vocabulary.runs(corpus, 0, np.random.default_rng(0)), window, max_pairs, 0)
    information, weights = _mutual_information(pairs, counts), counts**_WEIGHT_POWER
    kept = np.flatnonzero(information > _LEAST_INFORMATION)
    if not len(kept):
        raise ValueError(f"no two words occur together much more often than by chance in {corpus.name}; give more text")
    # The weight keeps one chance meeting of two rare words from outranking a habit.
    kept = kept[np.argsort(-(weights * information)[kept], kind="stable")]
    kept = kept[kernels.active.first_of_each(pairs[kept], len(vocabulary), min(neighbours, len(kept))).view(bool)]
    kept = kept[np.lexsort(pairs[kept].T[::-1])]
    used, renumbered = np.unique(pairs[kept], return_inverse=True)
    words = [vocabulary.words[number] for number in used.tolist()]
    return Relations(words, renumbered, weights[kept].astype(np.float64))


def _mutual_information(pairs: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The logarithm of each count over what chance would give."""
    totals = sum(np.bincount(side, counts, pairs.max() + 1) for side in pairs.T)
    shares = (totals / np.sqrt(np.sum(totals))).astype(np.float32)
    return np.log(counts / shares[pairs[:, 0]] / shares[pairs[:, 1]])
