"""Compares word vectors from Debian's dict-gcide with gensim's skip-gram: similarity, generality, speed and memory.

Settings were chosen on the even rows of WordSim-353 and SimLex-999, counting from 0. The odd rows are reported,
and then all rows.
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
from gensim_hyperbolic.keyedvectors import from_arrays
from gensim_hyperbolic.keyedvectors.whitening import Whitening

SHARED = {"window": 5, "min_count": 5, "epochs": 5}
# Our skip-gram thins frequent words more than gensim's does by default, and always uses the whole window.
MATCHED = {"sample": 1e-4, "shrink_windows": False}
GENSIM_MODELS = ["gensim", "gensim, matched"]
WORD_MODELS = ["HyperbolicWord2Vec", "PoincareGloVe"]
OUR_MODELS = [*WORD_MODELS, "relations"]
RATING_FILES = ["wordsim353.tsv", "simlex999.txt"]
PARTS = {"Odd rows": slice(1, None, 2), "All rows": slice(None)}
TARGET_SIZES = [5, 20, 100]

Measure = Callable[[str, str], float]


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

    @property
    def mean(self) -> float:
        return (self.wordsim.spearman + self.simlex.spearman) / 2

    def __str__(self) -> str:
        return f"{self.wordsim.spearman:.3f} / {self.simlex.spearman:.3f} / {self.mean:.3f}"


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


def read_ratings(name: str) -> list[Rating]:
    """Return the rows of a file of ratings that comes with gensim."""
    lines = Path(datapath(name)).read_text("utf-8").lower().splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return [Rating(first, second, float(score)) for first, second, score in rows]


def correlate(ratings: list[Rating], predict: Measure, words: Container[str]) -> Correlation:
    """Correlate the predictions with the ratings, over the pairs whose words are both known."""
    known = [rating for rating in ratings if rating.first in words and rating.second in words]
    scores = [rating.score for rating in known]
    predictions = [predict(rating.first, rating.second) for rating in known]
    return Correlation(spearmanr(scores, predictions).statistic, len(known))


def score_similarity(measure: Measure, words: Container[str], part: slice) -> Similarity:
    wordsim, simlex = (correlate(read_ratings(name)[part], measure, words) for name in RATING_FILES)
    return Similarity(wordsim, simlex)


def measures_of(name: str, kv: KeyedVectors | PoincareKeyedVectors) -> dict[str, Measure]:
    """Return a model's own similarity, and another that shows how much of a lead is due to the measure."""
    measures = {name: kv.similarity}
    if name == "gensim, matched":
        measures[f"{name}, whitened"] = whitened(kv).similarity
    elif name in WORD_MODELS:
        measures[f"{name}, by distance"] = lambda first, second: -kv.distance(first, second)
    return measures


def whitened(plain: KeyedVectors) -> PoincareKeyedVectors:
    """Give gensim's vectors our similarity. They are shrunk to lie so near the origin that the ball is flat."""
    points = plain.vectors.astype(float) * 1e-4
    kv = from_arrays(plain.index_to_key, points)
    kv.whitening = Whitening.fit(points, plain.expandos["count"])
    return kv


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
    counts = Counter(corpus.read_text("utf-8").split())
    hyperlex = LexicalEntailmentEvaluation(hyperlex_file)
    similarities: dict[tuple[int, str], list[Similarity]] = {}  # by size and title, with one for each of the PARTS
    generality_rows = []
    print_header("Dimensions", "Model", *(f"{part}: WordSim-353 / SimLex-999 / mean" for part in PARTS), "Pairs")
    for size in sizes:
        for name in names:
            kv = train_vectors(name, corpus, size)
            for title, measure in measures_of(name, kv).items():
                scores = [score_similarity(measure, kv, part) for part in PARTS.values()]
                similarities[size, title] = scores
                pair_counts = [f"{score.wordsim.pair_count} / {score.simlex.pair_count}" for score in scores]
                print_row(size, title, *map(str, scores), ", ".join(pair_counts))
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

    print_leads(similarities)


def print_leads(similarities: dict[tuple[int, str], list[Similarity]]) -> None:
    """Print by how much the mean of each word model leads that of matched gensim."""
    print_header("Dimensions", "Model", *(f"{part}: lead" for part in PARTS), "Target: 0")
    for (size, name), ours in similarities.items():
        theirs = similarities.get((size, "gensim, matched"))
        if size in TARGET_SIZES and name in WORD_MODELS and theirs is not None:
            leads = [our.mean - their.mean for our, their in zip(ours, theirs, strict=True)]
            print_row(size, name, *(f"{lead:+.3f}" for lead in leads), verdict(min(leads) >= 0))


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
