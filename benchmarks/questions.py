"""Measures what vectors know beyond reconstruction: `is_a`, HyperLex, held-out links, and links that are missing."""

import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import parser, print_header, print_row, reconstruction, verdict
from peers import Pairs

from gensim_hyperbolic import (
    LexicalEntailmentEvaluation,
    LinkPredictionEvaluation,
    PoincareModel,
    Relations,
    read_relations,
    wordnet,
)
from gensim_hyperbolic.methods.calibrate import draw_pairs

SEEDS = (0, 1, 2)
TRUE_PAIRS = 20_000
MAX_TRIES = 100  # to draw one false pair
SUGGESTIONS = 10
REMOVAL_SEEDS = range(10)


def count_believed(model: PoincareModel, pairs: Pairs) -> int:
    children, ancestors = zip(*pairs, strict=True)
    return np.count_nonzero(model.kv.is_a(children, ancestors) >= 0.5)


def is_a_f1(model: PoincareModel, true_pairs: Pairs, false_pairs: Pairs) -> float:
    true_positives = count_believed(model, true_pairs)
    false_positives = count_believed(model, false_pairs)
    return 2 * true_positives / (len(true_pairs) + true_positives + false_positives)


def calibration_pairs(model: PoincareModel) -> set[tuple[str, str]]:
    """Return the pairs that `is_a` was calibrated on."""
    keys = model.kv.index_to_key
    nodes, partners = draw_pairs(model.training_graph(), model.seed)
    return {(keys[node], keys[partner]) for node, row in zip(nodes, partners, strict=True) for partner in row}


def draw_false_pairs(keys: list[str], draw_partner: Callable[[str], str], excluded: set[tuple[str, str]]) -> Pairs:
    """Pair each key with a drawn partner. A key for which all tries give an excluded pair gets none."""
    pairs = []
    for key in keys:
        for _ in range(MAX_TRIES):
            partner = draw_partner(key)
            if partner != key and (key, partner) not in excluded:
                pairs.append((key, partner))
                break
    return pairs


def measure_is_a(model: PoincareModel) -> None:
    """Score `is_a` on pairs that were not used to calibrate it."""
    generator = random.Random(0)
    used_pairs = calibration_pairs(model)
    closure = list(model.train_data)
    true_pairs = generator.sample([pair for pair in closure if pair not in used_pairs], TRUE_PAIRS)

    def draw_any_node(_: str) -> str:
        return generator.choice(model.kv.index_to_key)

    def draw_near_relative(key: str) -> str:
        """Draw a child of the node or of one of its ancestors."""
        origin = generator.choice([key, *model.hierarchy.ancestors(key)])
        return generator.choice(model.hierarchy.children(origin) or [key])

    keys = [key for key, _ in true_pairs]
    excluded = used_pairs.union(closure)
    print_header("`is_a` on the nouns, against", "F1", "")
    f1 = is_a_f1(model, true_pairs, draw_false_pairs(keys * 10, draw_any_node, excluded))
    print_row("ten random nodes for each true pair", f"{f1:.3f}", verdict(f1 >= 0.97))
    f1 = is_a_f1(model, true_pairs, draw_false_pairs(keys, draw_near_relative, excluded))
    print_row("one near relative for each true pair", f"{f1:.3f}", verdict(f1 >= 0.95))


def measure_hyperlex(models: list[PoincareModel], path: Path) -> None:
    print_header("HyperLex nouns, seed", "Spearman", "By the paper's score", "Coverage", "")
    for model in models:
        scores = LexicalEntailmentEvaluation(path, pos="n").evaluate(model.kv)
        print_row(
            model.seed,
            f"{scores['spearman']:.3f}",
            f"{scores['spearman_published']:.3f}",
            f"{scores['coverage']:.0%}",
            verdict(scores["spearman"] >= 0.645),
        )


def rank_parents(links: Pairs) -> list[str]:
    """Return the parents in these links, those with the most children first."""
    child_counts = Counter(parent for _, parent in links)
    return [parent for parent, _ in child_counts.most_common()]


def count_recovered(links: Pairs, seed: int) -> Counter[str]:
    """Remove a tenth of the links to second parents, and count how many each way of guessing finds again."""
    first_parents = dict(reversed(links))
    second_links = [(child, parent) for child, parent in links if parent != first_parents[child]]
    removed = set(random.Random(seed).sample(second_links, len(second_links) // 10))
    kept = [link for link in links if link not in removed]
    model = PoincareModel(kept, size=10, seed=seed).train()
    # The two baselines suggest popular parents. A shared child is one with several parents.
    shared_links = [(child, parent) for child, parent in kept if len(model.hierarchy.parents(child)) > 1]
    baselines = {"Most children": rank_parents(kept), "Most shared children": rank_parents(shared_links)}

    counts = Counter({"Links removed": len(removed)})
    for child, parent in removed:
        suggestions = [suggested for _, suggested, _ in model.missing_links(child, SUGGESTIONS)]
        counts["`missing_links`"] += parent in suggestions
        ruled_out = {*model.hierarchy.ancestors(child), *model.hierarchy.subtree(child)}
        for name, ranking in baselines.items():
            suggestions = [key for key in ranking if key not in ruled_out][:SUGGESTIONS]
            counts[name] += parent in suggestions
    return counts


def measure_missing_links(data: Path) -> None:
    columns = ["Links removed", "`missing_links`", "Most children", "Most shared children"]
    print_header("File", *columns)
    for name in ("pato.obo", "so.obo", "physh_skos_compat.ttl"):
        links = list(read_relations(data / name))
        totals: Counter[str] = Counter()
        for seed in REMOVAL_SEEDS:
            totals.update(count_recovered(links, seed))
        cells = [totals[column] for column in columns]
        print_row(f"`{name}`", *cells)


def rank_and_map(rank: float, precision: float) -> str:
    return f"{rank:.2f} / {precision:.3f}"


def measure_link_prediction(nouns: Relations) -> None:
    train, held_out = LinkPredictionEvaluation.split(nouns)
    print_header("Dimensions", "Closing", "Reconstruction", "Link prediction", "Implied", "The pairs not implied")
    for size, closure in ((5, True), (10, True), (200, True), (10, False)):
        reconstruction_cell = ""
        if closure:
            kv = PoincareModel(nouns, size=size, workers=2).train().kv
            rank, precision = reconstruction(nouns, kv)
            reconstruction_cell = rank_and_map(rank, precision)
        kv = PoincareModel(train, size=size, workers=2, closure=closure).train().kv
        scores = LinkPredictionEvaluation(train, held_out, kv).evaluate()
        print_row(
            size,
            "yes" if closure else "no",
            reconstruction_cell,
            rank_and_map(scores["mean_rank"], scores["MAP"]),
            f"{scores['implied_share']:.0%}",
            rank_and_map(scores["mean_rank_not_implied"], scores["MAP_not_implied"]),
        )


def main() -> None:
    arguments = parser(__doc__).parse_args()
    nouns = wordnet.relations()
    models = [PoincareModel(nouns, size=10, seed=seed).train() for seed in SEEDS]
    measure_is_a(models[0])
    measure_hyperlex(models, arguments.data / "hyperlex-all.txt")
    measure_missing_links(arguments.data)
    measure_link_prediction(nouns)


if __name__ == "__main__":
    main()
