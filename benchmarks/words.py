"""Compares word vectors from Debian's dict-gcide with gensim's skip-gram: similarity, generality, speed and memory.

Settings were chosen on the even rows of WordSim-353 and SimLex-999, counting from 0. The odd rows are reported.
"""

import math
import tempfile
from collections import Counter
from collections.abc import Callable, Container
from functools import partial
from pathlib import Path
from typing import NamedTuple

from common import parser, print_header, print_row, timed, traced_megabytes, verdict
from gcide import write_corpus
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath
from scipy.stats import spearmanr

from gensim_hyperbolic import (
    HyperbolicWord2Vec,
    LexicalEntailmentEvaluation,
    PoincareGloVe,
    PoincareKeyedVectors,
    PoincareModel,
    cooccurrence_relations,
    geometry,
    wordnet,
)

SHARED = {"window": 5, "min_count": 5, "epochs": 5}
# Our skip-gram thins frequent words more than gensim's does by default, and always uses the whole window.
MATCHED = {"sample": 1e-4, "shrink_windows": False}
GENSIM_MODELS = ["gensim", "gensim, matched"]
OUR_MODELS = ["HyperbolicWord2Vec", "PoincareGloVe", "relations"]


class Rating(NamedTuple):
    """A pair of words, and the score that people gave it."""

    first: str
    second: str
    score: float


class Correlation(NamedTuple):
    spearman: float
    pair_count: int


class Similarity(NamedTuple):
    """A model's correlations on the two sets of ratings."""

    wordsim: Correlation
    simlex: Correlation


def train_vectors(name: str, corpus: Path, size: int) -> KeyedVectors | PoincareKeyedVectors:
    if name in GENSIM_MODELS:
        options = SHARED if name == "gensim" else SHARED | MATCHED
        return Word2Vec(corpus_file=str(corpus), vector_size=size, sg=1, negative=5, workers=1, **options).wv
    if name == "HyperbolicWord2Vec":
        return HyperbolicWord2Vec(corpus_file=corpus, vector_size=size, negative=5, **SHARED).wv
    if name == "PoincareGloVe":
        return PoincareGloVe(corpus_file=corpus, vector_size=size, **SHARED).wv
    relations = cooccurrence_relations(corpus_file=corpus, window=SHARED["window"], min_count=SHARED["min_count"])
    model = PoincareModel(relations, size, alpha=0.3, negative=20, burn_in=0, directed=False, method="published")
    return model.train(50).kv  # these are passes over the pairs, not over the text


def reported_half(name: str) -> list[Rating]:
    """Return the odd rows of a file of ratings that comes with gensim."""
    lines = Path(datapath(name)).read_text("utf-8").lower().splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return [Rating(first, second, float(score)) for first, second, score in rows[1::2]]


def correlate(ratings: list[Rating], predict: Callable[[str, str], float], words: Container[str]) -> Correlation:
    """Correlate the predictions with the ratings, over the pairs whose words are both known."""
    known = [rating for rating in ratings if rating.first in words and rating.second in words]
    scores = [rating.score for rating in known]
    predictions = [predict(rating.first, rating.second) for rating in known]
    return Correlation(spearmanr(scores, predictions).statistic, len(known))


def wordnet_depths(words: list[str]) -> dict[str, int]:
    """Return the number of ancestors of each word's first sense, for the words that are nouns in WordNet."""
    ancestor_counts = Counter(child for child, _ in wordnet.relations())
    depths = {}
    for word in words:
        senses = wordnet.synsets(word)
        if senses:
            depths[word] = ancestor_counts[senses[0]]
    return depths


def generality_cells(
    kv: PoincareKeyedVectors, counts: Counter[str], hyperlex: LexicalEntailmentEvaluation
) -> list[str]:
    """Score a word's radius as a sign of how specific it is, with its rarity in the text as the baseline."""
    radii = dict(zip(kv.index_to_key, geometry.radius(kv.vectors), strict=True))
    rarities = {word: -math.log(counts[word]) for word in kv.index_to_key}
    ratings = [Rating(first.lower(), second.lower(), score) for (first, second), score in hyperlex.scores.items()]
    depths = wordnet_depths(kv.index_to_key)

    def on_hyperlex(specificity: dict[str, float]) -> float:
        return correlate(ratings, lambda first, second: specificity[first] - specificity[second], specificity).spearman

    def on_depth(specificity: dict[str, float]) -> float:
        return spearmanr(list(depths.values()), [specificity[word] for word in depths]).statistic

    scores = hyperlex.evaluate(kv)
    return [
        f"{scores['coverage']:.0%}",
        f"{scores['spearman']:.3f}",
        f"{on_hyperlex(radii):.3f}",
        f"{on_hyperlex(rarities):.3f}",
        f"{on_depth(radii):.3f}",
        f"{on_depth(rarities):.3f}",
    ]


def measure_quality(corpus: Path, sizes: list[int], names: list[str], hyperlex_file: Path) -> None:
    wordsim_ratings = reported_half("wordsim353.tsv")
    simlex_ratings = reported_half("simlex999.txt")
    counts = Counter(corpus.read_text("utf-8").split())
    hyperlex = LexicalEntailmentEvaluation(hyperlex_file)
    similarities: dict[int, dict[str, Similarity]] = {size: {} for size in sizes}
    generality_rows = []
    print_header("Dimensions", "Model", "WordSim-353", "Pairs", "SimLex-999", "Pairs")
    for size in sizes:
        for name in names:
            kv = train_vectors(name, corpus, size)
            wordsim = correlate(wordsim_ratings, kv.similarity, kv)
            simlex = correlate(simlex_ratings, kv.similarity, kv)
            similarities[size][name] = Similarity(wordsim, simlex)
            print_row(
                size, name, f"{wordsim.spearman:.3f}", wordsim.pair_count, f"{simlex.spearman:.3f}", simlex.pair_count
            )
            if name in OUR_MODELS:
                generality_rows.append([size, name, *generality_cells(kv, counts, hyperlex)])

    print_header(
        "Dimensions",
        "Model",
        "HyperLex coverage",
        "HyperLex: radius and distance",
        "HyperLex: radius",
        "HyperLex: frequency",
        "Depth: radius",
        "Depth: frequency",
    )
    for row in generality_rows:
        print_row(*row)

    print_header("Dimensions", "Our best", "Against", "WordSim lead", "SimLex lead", "Target")
    for size in sizes:
        print_leads(size, similarities[size])


def print_leads(size: int, similarities: dict[str, Similarity]) -> None:
    """Print by how much our best model on WordSim-353 leads each of gensim's."""
    ours = [name for name in similarities if name in OUR_MODELS]
    rivals = [name for name in similarities if name in GENSIM_MODELS]
    if not ours:
        return
    best = max(ours, key=lambda name: similarities[name].wordsim.spearman)
    for rival in rivals:
        wordsim_lead = similarities[best].wordsim.spearman - similarities[rival].wordsim.spearman
        simlex_lead = similarities[best].simlex.spearman - similarities[rival].simlex.spearman
        is_ahead = wordsim_lead >= 0.05 and simlex_lead >= 0
        keeps_up = wordsim_lead >= -0.03
        is_met = is_ahead if size <= 10 else keeps_up
        print_row(size, best, rival, f"{wordsim_lead:+.3f}", f"{simlex_lead:+.3f}", verdict(is_met))


def words_per_second(model: Word2Vec | HyperbolicWord2Vec, corpus: Path, tokens: int) -> float:
    model.build_vocab(corpus_file=str(corpus))
    _, seconds = timed(lambda: model.train(corpus_file=str(corpus), total_words=tokens, epochs=1), repeats=3)
    return tokens / seconds


def measure_speed(corpus: Path, tokens: int) -> None:
    """Time one epoch in 20 dimensions, without the vocabulary, with both libraries pairing the same words."""
    print_header("Threads", "gensim, words/s", "HyperbolicWord2Vec, words/s", "Ratio", "Target: 0.7")
    for workers in (1, 2):
        options = {"vector_size": 20, "negative": 5, "workers": workers, **SHARED}
        gensim_rate = words_per_second(Word2Vec(sg=1, **options, **MATCHED), corpus, tokens)
        our_rate = words_per_second(HyperbolicWord2Vec(sample=MATCHED["sample"], **options), corpus, tokens)
        ratio = our_rate / gensim_rate
        print_row(workers, f"{gensim_rate:,.0f}", f"{our_rate:,.0f}", f"{ratio:.1f}", verdict(ratio >= 0.7))


def measure_memory(corpus: Path) -> None:
    """Check that memory does not grow with a repeated text, which adds no word and no pair of words.

    This overwrites the corpus.
    """
    lines = corpus.read_text("utf-8").splitlines(keepends=True)
    text = "".join(lines[:10_000])
    calls = {
        "HyperbolicWord2Vec": partial(HyperbolicWord2Vec, epochs=1, sample=0),
        "PoincareGloVe": partial(PoincareGloVe, epochs=1, sample=0),
        "cooccurrence_relations": cooccurrence_relations,
    }
    titles = [f"{name}, peak MB" for name in calls]
    print_header("Tokens", *titles)
    for repeats in (1, 10):
        corpus.write_text(text * repeats, "utf-8")
        cells = []
        for call in calls.values():
            peak = traced_megabytes(partial(call, corpus_file=corpus, min_count=1))
            cells.append(f"{peak:.0f}")
        print_row(f"{len(text.split()) * repeats:,}", *cells)


def main() -> None:
    models = GENSIM_MODELS + OUR_MODELS
    options = parser(__doc__)
    only = options.add_mutually_exclusive_group()
    only.add_argument("--speed", action="store_true", help="measure only speed")
    only.add_argument("--memory", action="store_true", help="measure only memory")
    options.add_argument("--sizes", type=int, nargs="+", default=[5, 10, 20, 100])
    options.add_argument("--models", nargs="+", choices=models, default=models)
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder) / "gcide.txt"
        tokens = write_corpus(corpus)
        print(f"{tokens:,} tokens")
        if arguments.speed:
            measure_speed(corpus, tokens)
        elif arguments.memory:
            measure_memory(corpus)
        else:
            measure_quality(corpus, arguments.sizes, arguments.models, arguments.data / "hyperlex-all.txt")


if __name__ == "__main__":
    main()
