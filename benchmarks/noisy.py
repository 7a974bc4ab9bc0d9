"""Hierarchies from noisy pairs: the Hearst patterns against an SVD, and the cleaning of a corrupted part of WordNet.

python benchmarks/noisy.py hearst   # the four test sets, what each part of the score is worth, time and memory
python benchmarks/noisy.py animals  # the F1 of the cleaned hierarchy's closure
"""

import copy
import csv
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import parser, peak_megabytes, print_header, print_row, timed, verdict
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import svds
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, read_relations, wordnet
from gensim_hyperbolic.core.relations import Relations

SIZE = 20
WORKERS = 2
SVD_RANK = 50  # as in Roller et al. (2018)
FILES = {"BLESS": "bless.tsv", "LEDS": "leds.tsv", "WBLESS": "wbless.tsv", "HyperLex": "hyperlex_rnd.tsv"}

Pair = tuple[str, str]
Scorer = Callable[[NDArray[np.int64], NDArray[np.int64]], NDArray[np.float64]]  # of the nodes of some pairs


class Questions(NamedTuple):
    """One test set. An unknown word has the node -1."""

    narrower: NDArray[np.int64]
    broader: NDArray[np.int64]
    answers: NDArray[np.float64]
    is_graded: bool


def read_questions(path: Path, fold: str, node_of: dict[str, int]) -> Questions:
    """Read one fold. HyperLex is tested on all its nouns, as in Roller et al. (2018)."""
    with path.open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    is_graded = "score" in rows[0]
    if is_graded:
        rows = [row for row in rows if row["pos"] == "N" and fold in ("test", row["fold"])]
        answers = [float(row["score"]) for row in rows]
    else:
        rows = [row for row in rows if row["fold"] == fold]
        answers = [float(row["label"] == "True") for row in rows]

    def nodes(column: str) -> NDArray[np.int64]:
        return np.array([node_of.get(row[column].lower().replace(" ", "_"), -1) for row in rows])

    return Questions(nodes("word1"), nodes("word2"), np.array(answers), is_graded)


def grade(questions: Questions, scorer: Scorer) -> float:
    """Return Spearman's correlation or the average precision. Unknown words get the median or the lowest score."""
    is_known = (questions.narrower >= 0) & (questions.broader >= 0)
    known_scores = scorer(questions.narrower[is_known], questions.broader[is_known])
    scores = np.full(len(is_known), np.median(known_scores) if questions.is_graded else known_scores.min())
    scores[is_known] = known_scores
    if questions.is_graded:
        return spearmanr(scores, questions.answers)[0]
    return average_precision_score(questions.answers, scores)


def count_matrix(relations: Relations) -> csr_array:
    node_count = len(relations.nodes)
    return csr_array((relations.weights, tuple(relations.pairs.T)), shape=(node_count, node_count))


def svd_scorer(relations: Relations) -> Scorer:
    """Return the truncated SVD of the positive pointwise mutual information."""
    counts = count_matrix(relations).tocoo()
    expected = counts.sum(axis=1)[counts.row] * counts.sum(axis=0)[counts.col] / counts.sum()
    information = np.maximum(0, np.log(counts.data / expected))
    matrix = csr_array((information, (counts.row, counts.col)), shape=counts.shape)
    left, values, right = svds(matrix, SVD_RANK, random_state=0)
    return lambda narrower, broader: np.sum(left[narrower] * values * right.T[broader], axis=1)


def parts_of_score(model: PoincareModel) -> dict[str, PoincareKeyedVectors]:
    """Return copies of the vectors whose score lacks some of its parts. The other weights are not tuned again."""
    whole = model.kv.calibration
    evidence = whole.evidence
    zeros = np.zeros(len(model.kv))
    untrained = PoincareModel(model.train_data, size=2, method="noisy").train(epochs=0).kv.calibration.evidence
    gap, strength, paths = np.diag(evidence.weights)
    variants = {
        "without the pair's own counts": replace(evidence, weights=gap + paths),
        "without the paths": replace(evidence, weights=gap + strength),
        "without the terms of each word": replace(evidence, child_terms=zeros, parent_terms=zeros),
        "without training: no points and no biases": replace(untrained, weights=strength + paths),
        "the points and the terms of each word alone": replace(evidence, weights=gap),
        "the points alone": replace(evidence, weights=gap, child_terms=zeros, parent_terms=zeros),
    }
    parts = {}
    for name, variant in variants.items():
        parts[name] = copy.copy(model.kv)
        parts[name].calibration = replace(whole, evidence=variant)
    return parts


def hearst(folder: Path, fold: str, seed: int) -> None:
    path = folder / "hearst_counts.txt.gz"
    relations = read_relations(path)
    node_of = {key: node for node, key in enumerate(relations.nodes)}
    test_sets = [read_questions(folder / name, fold, node_of) for name in FILES.values()]

    def report(name: str, scorer: Scorer) -> float:
        grades = [grade(questions, scorer) for questions in test_sets]
        mean = statistics.fmean(grades)
        print_row(name, *(f"{value:.3f}" for value in [*grades, mean]))
        return mean

    def is_a_of(kv: PoincareKeyedVectors) -> Scorer:
        keys = np.array(relations.nodes, object)
        return lambda narrower, broader: kv.is_a(keys[narrower].tolist(), keys[broader].tolist())

    options = {"size": SIZE, "workers": WORKERS, "method": "noisy", "seed": seed}
    svd, svd_seconds = timed(lambda: svd_scorer(relations))
    model, seconds = timed(lambda: PoincareModel(relations, **options).train())
    counts = count_matrix(relations)

    print_header("Score", *FILES, "Mean")
    report("The counts", lambda narrower, broader: np.ravel(counts[narrower, broader]))
    svd_mean = report(f"SVD of rank {SVD_RANK}", svd)
    mean = report('`method="noisy"`', is_a_of(model.kv))
    for name, kv in parts_of_score(model).items():
        report(f"... {name}", is_a_of(kv))
    report("In flat space", is_a_of(PoincareModel(relations, geometry="euclidean", **options).train().kv))

    program = (
        f"import gensim_hyperbolic as gh; gh.PoincareModel({str(path.resolve())!r}, **{options}).train().hierarchy"
    )
    megabytes = peak_megabytes(program)
    print(f"\nMean of at least .78, and .01 above the SVD: {verdict(mean >= max(0.78, svd_mean + 0.01))}")
    print(f"{seconds:.1f} s, against {svd_seconds:.1f} s for the SVD: {verdict(seconds <= 3 * svd_seconds)}")
    print(f"{megabytes:.0f} MB, from the file to the hierarchy: {verdict(megabytes <= 1000)}")


def closure_of(pairs: Iterable[Pair]) -> set[Pair]:
    """Return each key with every other that it leads to. The pairs may have cycles."""
    relations = read_relations(list(pairs))
    relations.weights = np.ones(len(relations))
    links = count_matrix(relations)
    keys = relations.nodes
    return {
        (key, keys[above])
        for node, key in enumerate(keys)
        for above in breadth_first_order(links, node, return_predecessors=False)[1:]
    }


def corrupted(truth: set[Pair], seed: int) -> list[Pair]:
    """Return a third of the true pairs, and a fifth as many others: half of them random, and half reversed."""
    random = np.random.default_rng(seed)
    true_pairs = sorted(truth)
    keys = sorted({key for pair in truth for key in pair})
    pairs = [true_pairs[row] for row in random.permutation(len(true_pairs))[: len(true_pairs) // 3]]
    half_count = len(pairs) // 10
    pairs += [true_pairs[row][::-1] for row in random.permutation(len(true_pairs))[:half_count]]
    wrong_pairs: set[Pair] = set()
    while len(wrong_pairs) < half_count:
        first, second = random.choice(len(keys), 2, replace=False)
        wrong_pairs |= {(keys[first], keys[second])} - truth
    pairs += sorted(wrong_pairs)
    return [pairs[row] for row in random.permutation(len(pairs))]


def without_cycles(pairs: list[Pair]) -> list[Pair]:
    """Take the pairs in turn, and skip each that would close a cycle. Those that lead furthest up come first."""
    child_counts = Counter(parent for _, parent in pairs)
    parents_of: dict[str, set[str]] = defaultdict(set)
    for child, parent in sorted(pairs, key=lambda pair: child_counts[pair[0]] - child_counts[pair[1]]):
        reached = {parent}
        newest = {parent}
        while newest and child not in reached:
            newest = {above for key in newest for above in parents_of[key]} - reached
            reached |= newest
        if child not in reached:
            parents_of[child].add(parent)
    return [(child, parent) for child, parents in parents_of.items() for parent in parents]


def animals(seed: int) -> None:
    truth = closure_of(wordnet.relations("animal.n.01"))
    pairs = corrupted(truth, seed)
    model = PoincareModel(pairs, size=SIZE, method="noisy", seed=seed).train()
    answers = {
        "The input": set(pairs),
        "The input's closure": closure_of(pairs),
        "The input with cycles broken greedily": set(without_cycles(pairs)),
        "The closure of that": closure_of(without_cycles(pairs)),
        "The closure of `model.hierarchy`": closure_of(model.hierarchy.relations()),
    }
    print_header("Pairs", "Number", "Precision", "Recall", "F1")
    scores = []
    for name, answer in answers.items():
        hits = len(answer & truth)
        scores.append(2 * hits / (len(answer) + len(truth)))
        print_row(
            name, f"{len(answer):,}", f"{hits / len(answer):.3f}", f"{hits / len(truth):.3f}", f"{scores[-1]:.3f}"
        )
    print(f"\nThe highest F1: {verdict(scores[-1] > max(scores[:-1]))}")


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("task", choices=("hearst", "animals"))
    options.add_argument("--fold", choices=("val", "test"), default="test", help="tune on val only (default: test)")
    options.add_argument("--seed", type=int, default=0)
    arguments = options.parse_args()
    if arguments.task == "hearst":
        hearst(arguments.data / "hearst", arguments.fold, arguments.seed)
    else:
        animals(arguments.seed)
