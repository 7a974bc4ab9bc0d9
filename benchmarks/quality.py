"""Default training on WordNet's smaller parts and on public files, and a model that grows."""

import copy
import statistics
from functools import partial
from pathlib import Path

import numpy as np
from common import parent_share, parser, print_header, print_row, reconstruction, timed, verdict

from gensim_hyperbolic import PoincareModel, ReconstructionEvaluation, read_relations, wordnet

FILES = [
    "mammal_closure.tsv",
    "wordnet_mammal_hypernyms.tsv",
    "so.obo",
    "pato.obo",
    "pato-simple.owl",
    "physh_skos_compat.ttl",
    "taxonomy-with-ids.en-US.txt",
    "ons_sic.csv",
    "gold_food.taxo",
    "APG_Angiosperms.newick",
    "pythonidae.mle.newick",
]
NEW_LEAVES = 1000


def trained(relations: object, size: int = 10, **options: object) -> PoincareModel:
    return PoincareModel(relations, size=size, **options).train()


def measure(name: str, relations: object, target: float, **options: object) -> float:
    model, seconds = timed(partial(trained, relations, **options))
    rank, precision = reconstruction(relations, model.kv)
    cells = f"{seconds:.2f}", f"{precision:.4f}", f"{rank:.2f}", f"{parent_share(model):.0%}"
    print_row(name, f"{len(model.kv):,}", model.size, *cells, verdict(precision >= target))
    return precision


def measure_hierarchies(data: Path) -> None:
    print_header("Hierarchy", "Nodes", "Dimensions", "Seconds", "MAP", "Mean rank", "Parent", "")
    mammals = wordnet.relations("mammal.n.01")
    for size, target in ((2, 0.98), (5, 0.99), (50, 0.99)):
        measure("Mammals", mammals, target, size=size)
    measure("Mammals, published method", mammals, 0.92, size=5, method="published")
    measure("Verbs", wordnet.relations(pos="v"), 0.95)
    mean = statistics.fmean(measure(f"`{name}`", read_relations(data / name), 0.95) for name in FILES)
    print(f"\nMean MAP of the files: {mean:.4f} ({verdict(mean >= 0.98)})")


def measure_growth() -> None:
    pairs = list(wordnet.relations(closure=False))
    leaves = sorted({child for child, _ in pairs} - {parent for _, parent in pairs})
    added = set(np.random.default_rng(0).choice(leaves, NEW_LEAVES, replace=False).tolist())
    first, first_seconds = timed(partial(trained, [pair for pair in pairs if pair[0] not in added]))
    new_pairs = [pair for pair in pairs if pair[0] in added]

    def grow(model: PoincareModel) -> PoincareModel:
        model.freeze().build_vocab(new_pairs, update=True)
        return model.train()

    copies = [copy.deepcopy(first) for _ in range(5)]
    grown, seconds = timed(lambda: grow(copies.pop()), len(copies))
    closed = [(leaf, ancestor) for leaf in added for ancestor in grown.hierarchy.ancestors(leaf)]
    precision = ReconstructionEvaluation(closed, grown.kv, closure=False).evaluate()["MAP"]
    is_met = precision >= 0.9 and seconds <= first_seconds / 10
    print_header("The nouns in 10 dimensions", "MAP", "Note", "")
    note = f"{seconds:.2f} s, 1/{first_seconds / seconds:.0f} of the first training"
    print_row(f"{NEW_LEAVES:,} new leaves, old vectors frozen", f"{precision:.4f}", note, verdict(is_met))

    def compare(name: str, model: PoincareModel, baseline: float, allowed: float) -> None:
        precision = reconstruction(pairs, model.kv)[1]
        print_row(name, f"{precision:.4f}", f"against {baseline:.4f}", verdict(precision >= baseline - allowed))

    model = trained(pairs)
    before = reconstruction(pairs, model.kv)[1]
    compare("One more epoch after `train()`", model.train(1), before, 0.005)
    at_once, stepwise = PoincareModel(pairs, size=10).train(20), PoincareModel(pairs, size=10)
    for _ in range(20):
        stepwise.train(1)
    compare("Twenty of `train(1)`, and `train(20)`", stepwise, reconstruction(pairs, at_once.kv)[1], 0.01)


def main() -> None:
    measure_hierarchies(parser(__doc__).parse_args().data)
    measure_growth()


if __name__ == "__main__":
    main()
