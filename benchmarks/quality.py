"""Measures default training on WordNet's smaller parts and on public files, and a model that grows."""

import copy
import statistics
from pathlib import Path

import numpy as np
from common import parent_share, parser, print_header, print_row, reconstruction, timed, verdict
from peers import Pairs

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
REPEATS = 5


def measure_hierarchy(name: str, relations: object, min_map: float, size: int = 10, **options: object) -> float:
    """Train on a hierarchy, print its row, and return its MAP."""
    model, seconds = timed(lambda: PoincareModel(relations, size=size, **options).train())
    rank, precision = reconstruction(relations, model.kv)
    print_row(
        name,
        f"{len(model.kv):,}",
        model.size,
        f"{seconds:.2f}",
        f"{precision:.4f}",
        f"{rank:.2f}",
        f"{parent_share(model):.0%}",
        verdict(precision >= min_map),
    )
    return precision


def measure_hierarchies(data: Path) -> None:
    print_header("Hierarchy", "Nodes", "Dimensions", "Seconds", "MAP", "Mean rank", "Parent", "")
    mammals = wordnet.relations("mammal.n.01")
    measure_hierarchy("Mammals", mammals, min_map=0.98, size=2)
    measure_hierarchy("Mammals", mammals, min_map=0.99, size=5)
    measure_hierarchy("Mammals", mammals, min_map=0.99, size=50)
    measure_hierarchy("Mammals, published method", mammals, min_map=0.92, size=5, method="published")
    measure_hierarchy("Verbs", wordnet.relations(pos="v"), min_map=0.95)
    precisions = [measure_hierarchy(f"`{name}`", read_relations(data / name), min_map=0.95) for name in FILES]
    mean = statistics.fmean(precisions)
    print(f"\nMean MAP of the files: {mean:.4f} ({verdict(mean >= 0.98)})")


def measure_new_leaves(pairs: Pairs) -> None:
    """Train without some leaves, add them with the old vectors frozen, and score only them."""
    leaves = sorted({child for child, _ in pairs} - {parent for _, parent in pairs})
    new_leaves = set(np.random.default_rng(0).choice(leaves, NEW_LEAVES, replace=False).tolist())
    old_pairs = [(child, parent) for child, parent in pairs if child not in new_leaves]
    new_pairs = [(child, parent) for child, parent in pairs if child in new_leaves]
    old_model, first_seconds = timed(lambda: PoincareModel(old_pairs, size=10).train())
    copies = [copy.deepcopy(old_model) for _ in range(REPEATS)]  # made here, so that copying is not timed

    def grow_a_copy() -> PoincareModel:
        model = copies.pop()
        model.freeze()
        model.build_vocab(new_pairs, update=True)
        return model.train()

    grown, seconds = timed(grow_a_copy, REPEATS)
    new_closure = [(leaf, ancestor) for leaf in new_leaves for ancestor in grown.hierarchy.ancestors(leaf)]
    precision = ReconstructionEvaluation(new_closure, grown.kv, closure=False).evaluate()["MAP"]
    is_met = precision >= 0.9 and seconds <= first_seconds / 10
    note = f"{seconds:.2f} s, 1/{first_seconds / seconds:.0f} of the first training"
    print_row(f"{NEW_LEAVES:,} new leaves, old vectors frozen", f"{precision:.4f}", note, verdict(is_met))


def print_comparison(name: str, precision: float, baseline: float, max_loss: float) -> None:
    print_row(name, f"{precision:.4f}", f"against {baseline:.4f}", verdict(precision >= baseline - max_loss))


def measure_one_more_epoch(pairs: Pairs) -> None:
    model = PoincareModel(pairs, size=10).train()
    _, map_before = reconstruction(pairs, model.kv)
    model.train(1)
    _, map_after = reconstruction(pairs, model.kv)
    print_comparison("One more epoch after `train()`", map_after, map_before, max_loss=0.005)


def measure_single_epochs(pairs: Pairs) -> None:
    at_once = PoincareModel(pairs, size=10).train(20)
    stepwise = PoincareModel(pairs, size=10)
    for _ in range(20):
        stepwise.train(1)
    _, map_at_once = reconstruction(pairs, at_once.kv)
    _, map_stepwise = reconstruction(pairs, stepwise.kv)
    print_comparison("Twenty of `train(1)`, and `train(20)`", map_stepwise, map_at_once, max_loss=0.01)


def main() -> None:
    arguments = parser(__doc__).parse_args()
    measure_hierarchies(arguments.data)
    nouns = list(wordnet.relations(closure=False))
    print_header("The nouns in 10 dimensions", "MAP", "Note", "")
    measure_new_leaves(nouns)
    measure_one_more_epoch(nouns)
    measure_single_epochs(nouns)


if __name__ == "__main__":
    main()
