"""Turns co-occurrence counts into a weighted network of words."""

import numpy as np

from ...core import kernels
from ...core.aliases import FilePath, FloatArray, IntArray
from ...core.checks import whole_number
from ...core.kinds import Claim
from ...core.relations import Relations
from .cooccurrence import DEFAULT_MAX_PAIRS, checked_max_pairs, checked_window, count_cooccurrences
from .corpus import Corpus, Sentences
from .vocabulary import Vocabulary, count_words

_WEIGHT_POWER = 0.25  # as in Dhingra et al. (2018)
_MIN_INFORMATION = 1.0  # or every rare word would be tied to "the" and "of"


def cooccurrence_relations(
    sentences: Sentences | None = None,
    corpus_file: FilePath | None = None,
    *,
    window: int = 5,
    min_count: int = 5,
    neighbours: int = 30,
    max_pairs: int = DEFAULT_MAX_PAIRS,
) -> Relations:
    """Make a weighted network of the words that occur together, after Dhingra et al. (2018).

    Pairs of words are counted as in `PoincareGloVe`, and a pair with the count X has the weight
    X ** 0.25. Only pairs with a pointwise mutual information above 1 are kept.

    Train a `PoincareModel` on the result with the arguments in the example. On text, its default
    method is slower.

    Args:
        sentences: Lists of tokens, as for `HyperbolicWord2Vec`.
        corpus_file: A text file to read in place of `sentences`, as for `HyperbolicWord2Vec`.
        window: How many words on either side each word is paired with, up to 1,000.
        min_count: Words that occur fewer times are left out.
        neighbours: How many partners each word keeps. They are ranked by the pair's weight times
            its mutual information. A pair stays if either of its words keeps it.
        max_pairs: The most pairs of words that are counted at once, as for `PoincareGloVe`.

    Returns:
        The pairs of words, with their weights. Words that have no partner are left out.

    Raises:
        ValueError: If an argument is out of range, the corpus is one that `HyperbolicWord2Vec`
            refuses, or no two words occur together much more often than by chance.

    Example:
        >>> from gensim_hyperbolic import PoincareModel, cooccurrence_relations
        >>> relations = cooccurrence_relations([["hot", "tea"], ["cold", "milk"]], min_count=1)
        >>> list(relations)
        [('hot', 'tea'), ('cold', 'milk')]
        >>> model = PoincareModel(
        ...     relations, size=10, directed=False, method="published", alpha=0.3, negative=20, burn_in=0
        ... ).train(50)
    """
    window = checked_window(window)
    min_count = whole_number("min_count", min_count, 0)
    neighbours = whole_number("neighbours", neighbours, 1)
    max_pairs = checked_max_pairs(max_pairs, window)
    corpus = Corpus(sentences, corpus_file)

    vocabulary, _ = count_words(corpus, min_count)
    batches = vocabulary.encode(corpus, sample=0, random=np.random.default_rng(0))
    pairs, counts = count_cooccurrences(batches, window, max_pairs, seed=0)
    information = _mutual_information(pairs, counts)
    weights = counts**_WEIGHT_POWER

    kept = np.flatnonzero(information > _MIN_INFORMATION)
    if len(kept) == 0:
        raise ValueError(f"no two words occur together much more often than by chance in {corpus.name}; give more text")
    # The weight keeps one chance meeting of two rare words from outranking a frequent pair.
    kept = kept[np.argsort(-(weights[kept] * information[kept]), kind="stable")]
    is_among_best = kernels.active.first_of_each(pairs[kept], len(vocabulary), min(neighbours, len(kept)))
    kept = kept[is_among_best.view(bool)]
    return _as_relations(vocabulary, pairs[kept], weights[kept])


def _mutual_information(pairs: IntArray, counts: FloatArray) -> FloatArray:
    """Return the logarithm of each count over the count that chance would give."""
    first, second = pairs.T
    word_count = pairs.max() + 1
    totals = np.bincount(first, counts, word_count) + np.bincount(second, counts, word_count)
    # By chance, a pair's count would be the product of its two words' factors.
    factors = (totals / np.sqrt(np.sum(totals))).astype(np.float32)
    return np.log(counts / factors[first] / factors[second])


def _as_relations(vocabulary: Vocabulary, pairs: IntArray, weights: FloatArray) -> Relations:
    """Sort the pairs, and leave out the words that are in none."""
    order = np.lexsort((pairs[:, 1], pairs[:, 0]))
    used_numbers, renumbered_pairs = np.unique(pairs[order], return_inverse=True)
    words = [vocabulary.words[number] for number in used_numbers.tolist()]
    relations = Relations(words, renumbered_pairs, weights[order].astype(np.float64))
    relations.claim = Claim.NETWORK
    return relations
