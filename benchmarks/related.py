"""Measures related nodes and sets of nodes against the Jaccard index of ancestors, which comes from the graph."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import ontologies
from common import parser, print_header, print_row, timed, verdict
from scipy.sparse import csr_array, csr_matrix, identity
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer, StandardScaler

from gensim_hyperbolic import BestMatchSimilarity, PoincareModel, geometry, read_relations, wordnet
from gensim_hyperbolic.core.aliases import BoolArray, FloatArray, IntArray
from gensim_hyperbolic.sklearn import PoincareVectorizer

QUERIES = 1000
TIMED_QUERIES = 300
TEST_DISEASES = 2000
MIN_PRECISIONS = {"Nouns": 0.94, "Google": 0.97, "PATO": 0.85, "HPO": 0.85}
DOMINANT = "HP:0000006"
RECESSIVE = "HP:0000007"

Sets = list[list[str]]
SetScorer = Callable[[list[str]], FloatArray]  # takes the terms of a query, and gives a score for each set


class SetQuery(NamedTuple):
    source: int  # the number of the set that the terms were drawn from
    terms: list[str]


def ancestor_matrix(model: PoincareModel) -> csr_array:
    """Return a row for each node, with a 1 for the node itself and for each of its ancestors."""
    return csr_array(model.training_graph().ancestors.matrix() + identity(len(model.kv)), dtype=np.float32)


def jaccard(ancestors: csr_array, others: FloatArray) -> FloatArray:
    """Return the Jaccard index of each sparse row of `ancestors` with each dense row of `others`."""
    shared = ancestors @ others.T
    sizes = np.diff(ancestors.indptr)
    return shared / (sizes[:, None] + others.sum(axis=1) - shared)


def precisions_of_ten(model: PoincareModel) -> tuple[float, float]:
    """Return the share of ten answers that are as good as the tenth best: of `most_similar`, and of `most_related`."""
    kv = model.kv
    ancestors = ancestor_matrix(model)
    of_similar: list[float] = []
    of_related: list[float] = []
    for row in np.random.default_rng(0).choice(len(kv), QUERIES, replace=False):
        indexes = jaccard(ancestors, ancestors[[row]].toarray())[:, 0]
        indexes[row] = -1
        tenth_best = np.partition(indexes, -10)[-10]
        for ask, precisions in ((kv.most_similar, of_similar), (kv.most_related, of_related)):
            answers = kv.rows_of(key for key, _ in ask(kv.index_to_key[row]))
            precisions.append(np.mean(indexes[answers] >= tenth_best - 1e-7))
    return float(np.mean(of_similar)), float(np.mean(of_related))


def measure_precision(models: dict[str, PoincareModel]) -> None:
    print_header("Precision of ten", "`most_similar`", "`most_related`", "Target", "")
    for name, model in models.items():
        similar, related = precisions_of_ten(model)
        target_cells = ["", ""]
        if name in MIN_PRECISIONS:
            target_cells = [str(MIN_PRECISIONS[name]), verdict(related >= MIN_PRECISIONS[name])]
        print_row(name, f"{similar:.3f}", f"{related:.3f}", *target_cells)


def milliseconds_each(seconds: float, count: int) -> float:
    return 1e3 * seconds / count


def measure_speed(model: PoincareModel) -> None:
    kv = model.kv
    radii = geometry.radius(kv.vectors)
    factors = 1 / (1 - kv.norms**2)
    rows = np.random.default_rng(0).choice(len(kv), TIMED_QUERIES)

    def numpy_scan(row: int) -> IntArray:
        """Return the ten most related rows and the row itself, in no order."""
        gaps = kv.vectors - kv.vectors[row]
        distances = np.arccosh(1 + 2 * np.einsum("ij,ij->i", gaps, gaps) * factors * factors[row])
        return np.argpartition(distances / (radii + radii[row]), 11)[:11]

    _, numpy_seconds = timed(lambda: [numpy_scan(row) for row in rows], repeats=5)
    _, our_seconds = timed(lambda: [kv.most_related(kv.index_to_key[row]) for row in rows], repeats=5)
    print_header("NumPy with radii at hand, ms", "`most_related`, ms", "Ratio", "Target: 10")
    print_row(
        f"{milliseconds_each(numpy_seconds, TIMED_QUERIES):.2f}",
        f"{milliseconds_each(our_seconds, TIMED_QUERIES):.3f}",
        f"{numpy_seconds / our_seconds:.1f}",
        verdict(numpy_seconds >= 10 * our_seconds),
    )


def noisy_queries(model: PoincareModel, sets: Sets) -> list[SetQuery]:
    """Draw queries of five members of a set of eight or more, and two members of any set.

    About half of the five are moved one or two links up.
    """
    random = np.random.default_rng(0)

    def blur(term: str) -> str:
        for _ in range(random.choice([0, 0, 1, 2])):
            term = random.choice(model.hierarchy.parents(term) or [term])
        return str(term)

    all_members = [term for terms in sets for term in terms]
    large_sets = [number for number, terms in enumerate(sets) if len(terms) >= 8]
    sources = random.choice(large_sets, QUERIES)
    noise = random.integers(len(all_members), size=(QUERIES, 2))
    queries = []
    for source, noise_places in zip(sources, noise, strict=True):
        terms = [blur(term) for term in random.choice(sets[source], 5, replace=False)]
        terms += [all_members[place] for place in noise_places]
        queries.append(SetQuery(source, terms))
    return queries


def jaccard_scorer(model: PoincareModel, sets: Sets) -> SetScorer:
    """Return the baseline, which averages the best matches by Jaccard index in both directions."""
    kv = model.kv
    ancestors = ancestor_matrix(model)
    member_rows = [kv.get_index(term) for terms in sets for term in terms]
    used_rows, members = np.unique(member_rows, return_inverse=True)
    used_ancestors = ancestors[used_rows]
    lengths = np.array([len(terms) for terms in sets])
    starts = np.cumsum(lengths) - lengths

    def score_sets(query: list[str]) -> FloatArray:
        query_ancestors = ancestors[[kv.get_index(term) for term in query]].toarray()
        indexes = jaccard(used_ancestors, query_ancestors).T.copy()  # a row for each term of the query
        query_to_set = np.maximum.reduceat(indexes.take(members, axis=1), starts, axis=1).mean(axis=0)
        set_to_query = np.add.reduceat(indexes.max(axis=0)[members], starts) / lengths
        return query_to_set + set_to_query

    return score_sets


def source_ranks(score_sets: SetScorer, queries: list[SetQuery]) -> IntArray:
    """Return the rank of each query's source among all the sets. Ties count against it."""
    ranks = []
    for query in queries:
        scores = score_sets(query.terms)
        ranks.append(np.count_nonzero(scores >= scores[query.source]))
    return np.array(ranks)


def first_and_in_ten(ranks: IntArray) -> str:
    return f"{np.mean(ranks == 1):.2f} / {np.mean(ranks <= 10):.2f}"


def measure_sets(name: str, model: PoincareModel, sets: Sets) -> None:
    queries = noisy_queries(model, sets)
    baseline = jaccard_scorer(model, sets)
    index = BestMatchSimilarity(sets, model.kv)
    baseline_ranks, baseline_seconds = timed(lambda: source_ranks(baseline, queries))
    our_ranks, our_seconds = timed(lambda: source_ranks(index.get_similarities, queries))
    print_row(
        name,
        f"{len(sets):,}",
        first_and_in_ten(baseline_ranks),
        first_and_in_ten(our_ranks),
        f"{milliseconds_each(baseline_seconds, QUERIES):.2f}",
        f"{milliseconds_each(our_seconds, QUERIES):.2f}",
        f"{baseline_seconds / our_seconds:.1f}",
    )


def mean_auc(features: FloatArray | csr_matrix, classes: BoolArray, example_count: int) -> float:
    """Return the area under the ROC curve of a logistic regression, as the mean of three random splits."""
    areas = []
    for seed in range(3):
        order = np.random.default_rng(seed).permutation(len(classes))
        train = order[:example_count]
        test = order[-TEST_DISEASES:]
        classifier = LogisticRegressionCV(Cs=np.logspace(-4, 0, 5), cv=3, scoring="roc_auc", max_iter=300)
        if isinstance(features, np.ndarray):  # the sparse features are 0 or 1, and stay so
            classifier = make_pipeline(StandardScaler(), classifier)
        classifier.fit(features[train], classes[train])
        areas.append(roc_auc_score(classes[test], classifier.decision_function(features[test])))
    return float(np.mean(areas))


def multi_hot(sets: Sets) -> csr_matrix:
    return MultiLabelBinarizer(sparse_output=True).fit_transform(sets).astype(float)


def with_ancestors(model: PoincareModel, terms: list[str]) -> list[str]:
    closed = set(terms)
    for term in terms:
        closed.update(model.hierarchy.ancestors(term))
    return sorted(closed)


def measure_features(model: PoincareModel, folder: Path) -> None:
    """Compare features by how well they tell dominant from recessive diseases, given only the phenotypes."""
    phenotypes = ontologies.diseases(folder)
    inheritance = ontologies.diseases(folder, aspect="I")
    diseases = [disease for disease in phenotypes if inheritance.get(disease) in ([DOMINANT], [RECESSIVE])]
    is_dominant = np.array([inheritance[disease] == [DOMINANT] for disease in diseases])
    sets = [phenotypes[disease] for disease in diseases]
    features_by_name = {
        "Centroid": PoincareVectorizer(model).transform(sets),
        "Best match": PoincareVectorizer(model, pooling="best_match").transform(sets),
        "Multi-hot": multi_hot(sets),
        "Multi-hot with ancestors": multi_hot([with_ancestors(model, terms) for terms in sets]),
    }
    print_header(f"Features of {len(sets):,} diseases", "Columns", "AUC from 100", "From 500", "From 3,000")
    for name, features in features_by_name.items():
        cells = [f"{mean_auc(features, is_dominant, count):.3f}" for count in (100, 500, 3000)]
        print_row(name, f"{features.shape[1]:,}", *cells)


def main() -> None:
    warnings.simplefilter("ignore", FutureWarning)
    arguments = ontologies.add_folder(parser(__doc__)).parse_args()
    folder = arguments.ontologies
    sources = {
        "Nouns": wordnet.relations(),
        "Google": arguments.data / "taxonomy-with-ids.en-US.txt",
        "PATO": arguments.data / "pato.obo",
        "HPO": folder / ontologies.FILES["HPO"],
        "PhySH": arguments.data / "physh_skos_compat.ttl",
        "SO": arguments.data / "so.obo",
    }
    models = {name: PoincareModel(read_relations(source), size=10).train() for name, source in sources.items()}
    measure_precision(models)
    measure_speed(models["Nouns"])

    print_header("Sets", "How many", "Jaccard: first / in ten", "Ours", "Jaccard, ms", "Ours, ms", "Ratio")
    annotations = {
        "OMIM": ontologies.diseases(folder),
        "Orphanet": ontologies.diseases(folder, database="ORPHA"),
        "Genes": ontologies.genes(folder),
    }
    for name, terms_of in annotations.items():
        measure_sets(name, models["HPO"], list(terms_of.values()))
    measure_features(models["HPO"], folder)


if __name__ == "__main__":
    main()
