"""Word vectors from Debian's dict-gcide, beside gensim's skip-gram: similarity, generality, speed and memory.

Settings were chosen on the even rows of WordSim-353 and SimLex-999, counting from 0. The odd rows are reported.
"""

import math
import tempfile
import tracemalloc
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import parser, print_header, print_row, timed, verdict
from gcide import write_corpus
from gensim.models import Word2Vec
from gensim.test.utils import datapath
from scipy.stats import spearmanr

from gensim_hyperbolic import (
    HyperbolicWord2Vec,
    LexicalEntailmentEvaluation,
    PoincareGloVe,
    PoincareModel,
    cooccurrence_relations,
    geometry,
    wordnet,
)

SHARED = {"window": 5, "min_count": 5, "epochs": 5}
# Our skip-gram thins frequent words more than gensim's does by default, and always uses the whole window.
MATCHED = {"sample": 1e-4, "shrink_windows": False}
GENSIM, GENSIM_MATCHED = "gensim", "gensim, matched"
PAIR_SETS = ("wordsim353.tsv", "simlex999.txt")
Rating = tuple[str, str, float]


def skip_gram(corpus: Path, size: int, workers: int = 1, **options: Any) -> Word2Vec:
    return Word2Vec(corpus_file=str(corpus), vector_size=size, sg=1, negative=5, workers=workers, **SHARED | options)


def network(corpus: Path, size: int) -> PoincareModel:
    relations = cooccurrence_relations(corpus_file=corpus, window=SHARED["window"], min_count=SHARED["min_count"])
    model = PoincareModel(relations, size, alpha=0.3, negative=20, burn_in=0, directed=False, method="published")
    return model.train(50)  # passes over the pairs, not over the text


MODELS: dict[str, Callable[[Path, int], Any]] = {
    GENSIM: skip_gram,
    GENSIM_MATCHED: partial(skip_gram, **MATCHED),
    "HyperbolicWord2Vec": lambda corpus, size: HyperbolicWord2Vec(None, corpus, size, negative=5, **SHARED),
    "PoincareGloVe": lambda corpus, size: PoincareGloVe(None, corpus, size, **SHARED),
    "relations": network,
}


def reported_half(name: str) -> list[Rating]:
    lines = Path(datapath(name)).read_text("utf-8").lower().splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return [(first, second, float(score)) for first, second, score in rows[1::2]]


def correlation(ratings: list[Rating], score: Callable[[str, str], float], words: Any) -> tuple[float, int]:
    """Spearman's, over the pairs with both words known, and their number."""
    rows = [(rating, score(first, second)) for first, second, rating in ratings if first in words and second in words]
    return spearmanr(rows).statistic, len(rows)


def generality(kv: Any, counts: Counter[str], hyperlex: LexicalEntailmentEvaluation) -> list[str]:
    radii = dict(zip(kv.index_to_key, geometry.radius(kv.vectors), strict=True))
    rarities = {word: -math.log(counts[word]) for word in radii}
    ratings = [(first.lower(), second.lower(), score) for (first, second), score in hyperlex.scores.items()]
    ancestors = Counter(child for child, _ in wordnet.relations())
    depths = {word: ancestors[senses[0]] for word in radii if (senses := wordnet.synsets(word))}

    def on_hyperlex(measure: dict[str, float]) -> float:
        return correlation(ratings, lambda first, second: measure[first] - measure[second], radii)[0]

    def on_depth(measure: dict[str, float]) -> float:
        return spearmanr([(depth, measure[word]) for word, depth in depths.items()]).statistic

    scores = hyperlex.evaluate(kv)
    figures = [scores["spearman"], on_hyperlex(radii), on_hyperlex(rarities), on_depth(radii), on_depth(rarities)]
    return [f"{scores['coverage']:.0%}", *(f"{figure:.3f}" for figure in figures)]


def measure_quality(corpus: Path, sizes: list[int], names: list[str], hyperlex_file: Path) -> None:
    halves, counts = list(map(reported_half, PAIR_SETS)), Counter(corpus.read_text("utf-8").split())
    hyperlex, scores, general = LexicalEntailmentEvaluation(hyperlex_file), {}, []
    print_header("Dimensions", "Model", "WordSim-353", "Pairs", "SimLex-999", "Pairs")
    for size in sizes:
        for name in names:
            kv = MODELS[name](corpus, size).wv
            found = [correlation(half, kv.similarity, kv) for half in halves]
            scores[size, name] = np.array([score for score, _ in found])
            print_row(size, name, *(cell for score, pairs in found for cell in (f"{score:.3f}", pairs)))
            if not name.startswith(GENSIM):
                general.append([size, name, *generality(kv, counts, hyperlex)])
    print_header(
        "Dimensions", "Model", "HyperLex coverage", "HyperLex: radius and distance", "HyperLex: radius",
        "HyperLex: frequency", "Depth: radius", "Depth: frequency",
    )  # fmt: skip
    for row in general:
        print_row(*row)
    print_leads(scores, sizes, names)


def print_leads(scores: dict[tuple[int, str], np.ndarray], sizes: list[int], names: list[str]) -> None:
    ours = [name for name in names if not name.startswith(GENSIM)]
    print_header("Dimensions", "Our best", "Against", "WordSim lead", "SimLex lead", "Target")
    for size in sizes if ours else []:
        best = max(ours, key=lambda name: scores[size, name][0])
        for rival in (name for name in names if name not in ours):
            wordsim, simlex = scores[size, best] - scores[size, rival]
            is_met = wordsim >= 0.05 and simlex >= 0 if size <= 10 else wordsim >= -0.03
            print_row(size, best, rival, f"{wordsim:+.3f}", f"{simlex:+.3f}", verdict(is_met))


def measure_speed(corpus: Path, tokens: int) -> None:
    """One epoch in 20 dimensions, vocabulary aside, with both libraries pairing the same words."""
    print_header("Threads", "gensim, words/s", "HyperbolicWord2Vec, words/s", "Ratio", "Target: 0.7")
    for workers in (1, 2):
        shared = {"vector_size": 20, "negative": 5, "workers": workers, **SHARED}
        rates = []
        for model in (Word2Vec(sg=1, **shared, **MATCHED), HyperbolicWord2Vec(sample=MATCHED["sample"], **shared)):
            model.build_vocab(corpus_file=str(corpus))
            _, seconds = timed(partial(model.train, corpus_file=str(corpus), total_words=tokens, epochs=1), 3)
            rates.append(tokens / seconds)
        ratio = rates[1] / rates[0]
        print_row(workers, *(f"{rate:,.0f}" for rate in rates), f"{ratio:.1f}", verdict(ratio >= 0.7))


def measure_memory(corpus: Path) -> None:
    """Repeating a text makes it longer, and adds no word or pair of words."""
    text = "".join(corpus.read_text("utf-8").splitlines(keepends=True)[:10_000])
    makers = {
        "HyperbolicWord2Vec": partial(HyperbolicWord2Vec, epochs=1, sample=0),
        "PoincareGloVe": partial(PoincareGloVe, epochs=1, sample=0),
        "cooccurrence_relations": cooccurrence_relations,
    }
    print_header("Tokens", *(f"{name}, peak MB" for name in makers))
    for repeats in (1, 10):
        corpus.write_text(text * repeats, "utf-8")
        peaks = []
        for make in makers.values():
            tracemalloc.start()
            make(corpus_file=corpus, min_count=1)
            peaks.append(f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f}")
            tracemalloc.stop()
        print_row(f"{len(text.split()) * repeats:,}", *peaks)


def main() -> None:
    options = parser(__doc__)
    only = options.add_mutually_exclusive_group()
    only.add_argument("--speed", action="store_true", help="measure only speed")
    only.add_argument("--memory", action="store_true", help="measure only memory")
    options.add_argument("--sizes", type=int, nargs="+", default=[5, 10, 20, 100])
    options.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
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
