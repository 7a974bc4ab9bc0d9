"""Related nodes and sets of nodes, beside the Jaccard index of ancestors, which is worked out from the graph."""

import warnings
from functools import partial
from pathlib import Path

import numpy as np
import ontologies
from common import parser, print_header, print_row, timed, verdict
from scipy.sparse import csr_array, identity
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer, StandardScaler

from gensim_hyperbolic import BestMatchSimilarity, PoincareModel, geometry, read_relations, wordnet
from gensim_hyperbolic.sklearn import PoincareVectorizer

QUERIES = 1000
Sets = list[list[str]]


def ancestor_sets(model: PoincareModel) -> csr_array:
    """A row for each node, which counts as its own ancestor."""
    return csr_array(model.training_graph().ancestors.matrix() + identity(len(model.kv)), dtype=np.float32)


def jaccard(ancestors: csr_array, others: np.ndarray) -> np.ndarray:
    shared = ancestors @ others.T
    return shared / (np.diff(ancestors.indptr)[:, None] + others.sum(axis=1) - shared)


def precision(model: PoincareModel) -> tuple[float, float]:
    """Of the ten answers of `most_similar` and `most_related`, the share with an index as high as the tenth best."""
    kv, ancestors, hits = model.kv, ancestor_sets(model), []
    for row in np.random.default_rng(0).choice(len(kv), QUERIES, replace=False):
        indexes = jaccard(ancestors, ancestors[[row]].toarray())[:, 0]
        indexes[row] = -1
        answers = [
            [kv.get_index(key) for key, _ in ask(kv.index_to_key[row])] for ask in (kv.most_similar, kv.most_related)
        ]
        hits.append(np.mean(indexes[answers] >= np.partition(indexes, -10)[-10] - 1e-7, axis=1))
    return np.mean(hits, axis=0)


def measure_speed(model: PoincareModel) -> None:
    kv, radii = model.kv, geometry.radius(model.kv.vectors)
    factors, rows = 1 / (1 - kv.norms**2), np.random.default_rng(0).choice(len(kv), 300)

    def scan(row: int) -> np.ndarray:
        gaps = kv.vectors - kv.vectors[row]
        distances = np.arccosh(1 + 2 * np.einsum("ij,ij->i", gaps, gaps) * factors * factors[row])
        return np.argpartition(distances / (radii + radii[row]), 11)[:11]

    slow = timed(lambda: list(map(scan, rows)), 5)[1]
    fast = timed(lambda: [kv.most_related(kv.index_to_key[row]) for row in rows], 5)[1]
    print_header("NumPy with radii at hand, ms", "`most_related`, ms", "Ratio", "Target: 10")
    print_row(f"{slow / 0.3:.2f}", f"{fast / 0.3:.3f}", f"{slow / fast:.1f}", verdict(slow >= 10 * fast))


def noisy_queries(model: PoincareModel, sets: Sets) -> list[tuple[int, list[str]]]:
    """Five members of a set of eight or more, half of them moved one or two links up, and two of any set."""
    random, pool = np.random.default_rng(0), [term for one in sets for term in one]

    def blurred(term: str) -> str:
        for _ in range(random.choice([0, 0, 1, 2])):
            term = random.choice(model.hierarchy.parents(term) or [term])
        return str(term)

    chosen = random.choice([at for at, one in enumerate(sets) if len(one) >= 8], QUERIES)
    noise = random.integers(len(pool), size=(QUERIES, 2))
    return [
        (at, [*map(blurred, random.choice(sets[at], 5, replace=False)), *(pool[one] for one in some)])
        for at, some in zip(chosen, noise, strict=True)
    ]


def measure_sets(name: str, model: PoincareModel, sets: Sets) -> None:
    kv, ancestors = model.kv, ancestor_sets(model)
    used, members = np.unique([kv.get_index(term) for one in sets for term in one], return_inverse=True)
    lengths, of_used = np.array(list(map(len, sets))), ancestors[used]
    starts, queries = np.cumsum(lengths) - lengths, noisy_queries(model, sets)

    def best_match(query: list[str]) -> np.ndarray:
        indexes = jaccard(of_used, ancestors[list(map(kv.get_index, query))].toarray()).T.copy()
        of_query = np.maximum.reduceat(indexes.take(members, axis=1), starts, axis=1).mean(axis=0)
        return of_query + np.add.reduceat(indexes.max(axis=0)[members], starts) / lengths

    def ranks(score: object) -> np.ndarray:
        return np.array([np.count_nonzero((scores := score(query)) >= scores[at]) for at, query in queries])

    (theirs, slow), (ours, fast) = (
        timed(partial(ranks, one)) for one in (best_match, BestMatchSimilarity(sets, kv).get_similarities)
    )
    cells = [f"{np.mean(found == 1):.2f} / {np.mean(found <= 10):.2f}" for found in (theirs, ours)]
    print_row(
        name,
        f"{len(sets):,}",
        *cells,
        f"{1e3 * slow / QUERIES:.2f}",
        f"{1e3 * fast / QUERIES:.2f}",
        f"{slow / fast:.1f}",
    )


def measure_features(model: PoincareModel, folder: Path) -> None:
    """Tells dominant from recessive diseases by their phenotypes."""
    phenotypes, modes = ontologies.diseases(folder), ontologies.diseases(folder, aspect="I")
    is_dominant = {
        key: modes[key] == ["HP:0000006"] for key in phenotypes if modes.get(key) in (["HP:0000006"], ["HP:0000007"])
    }
    bags, classes = [phenotypes[key] for key in is_dominant], np.array(list(is_dominant.values()))
    closed = [{above for term in bag for above in [term, *model.hierarchy.ancestors(term)]} for bag in bags]
    features = {
        "Centroid": PoincareVectorizer(model).transform(bags),
        "Best match": PoincareVectorizer(model, pooling="best_match").transform(bags),
        "Multi-hot": MultiLabelBinarizer(sparse_output=True).fit_transform(bags).astype(float),
        "Multi-hot with ancestors": MultiLabelBinarizer(sparse_output=True).fit_transform(closed).astype(float),
    }

    def area(rows: np.ndarray, count: int, seed: int) -> float:
        order = np.random.default_rng(seed).permutation(len(classes))
        steps = [StandardScaler()] * isinstance(rows, np.ndarray)
        classifier = make_pipeline(
            *steps, LogisticRegressionCV(Cs=np.logspace(-4, 0, 5), cv=3, scoring="roc_auc", max_iter=300)
        )
        classifier.fit(rows[order[:count]], classes[order[:count]])
        return roc_auc_score(classes[order[-2000:]], classifier.decision_function(rows[order[-2000:]]))

    print_header(f"Features of {len(bags):,} diseases", "Columns", "AUC from 100", "From 500", "From 3,000")
    for name, rows in features.items():
        areas = (np.mean([area(rows, count, seed) for seed in range(3)]) for count in (100, 500, 3000))
        print_row(name, f"{rows.shape[1]:,}", *(f"{one:.3f}" for one in areas))


def main() -> None:
    warnings.simplefilter("ignore", FutureWarning)
    arguments = ontologies.add_folder(parser(__doc__)).parse_args()
    data, folder = arguments.data, arguments.ontologies
    sources = {
        "Nouns": (wordnet.relations(), 0.94),
        "Google": (data / "taxonomy-with-ids.en-US.txt", 0.97),
        "PATO": (data / "pato.obo", 0.85),
        "HPO": (folder / ontologies.FILES["HPO"], 0.85),
        "PhySH": (data / "physh_skos_compat.ttl", 0),
        "SO": (data / "so.obo", 0),
    }
    models = {name: PoincareModel(read_relations(source), size=10).train() for name, (source, _) in sources.items()}
    print_header("Precision of ten", "`most_similar`", "`most_related`", "Target", "")
    for name, (_, target) in sources.items():
        similar, related = precision(models[name])
        print_row(name, f"{similar:.3f}", f"{related:.3f}", target or "", verdict(related >= target) * bool(target))
    measure_speed(models["Nouns"])
    print_header("Sets", "How many", "Jaccard: first / in ten", "Ours", "Jaccard, ms", "Ours, ms", "Ratio")
    tasks = {
        "OMIM": ontologies.diseases(folder),
        "Orphanet": ontologies.diseases(folder, "ORPHA"),
        "Genes": ontologies.genes(folder),
    }
    for name, sets in tasks.items():
        measure_sets(name, models["HPO"], list(sets.values()))
    measure_features(models["HPO"], folder)


if __name__ == "__main__":
    main()
