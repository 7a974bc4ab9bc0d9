"""What vectors know beyond reconstruction: `is_a`, HyperLex, held-out links, and links that a taxonomy lacks."""

import random
from collections import Counter
from pathlib import Path

import numpy as np
from common import parser, print_header, print_row, reconstruction, verdict

from gensim_hyperbolic import (
    LexicalEntailmentEvaluation,
    LinkPredictionEvaluation,
    PoincareModel,
    read_relations,
    wordnet,
)
from gensim_hyperbolic.training.calibrate import draw_pairs

TRUE_PAIRS, SUGGESTIONS, SEEDS = 20_000, 10, (0, 1, 2)
Pairs = list[tuple[str, str]]


def f1(model: PoincareModel, true: Pairs, false: Pairs) -> float:
    hits, alarms = (np.count_nonzero(model.kv.is_a(*zip(*pairs, strict=True)) >= 0.5) for pairs in (true, false))
    return 2 * hits / (len(true) + hits + alarms)


def measure_is_a(model: PoincareModel) -> None:
    """A near relative is a child of the node or of one of its ancestors. No pair here was used to calibrate."""
    keys, tree, draw = model.kv.index_to_key, model.hierarchy, random.Random(0)
    nodes, others = draw_pairs(model.training_graph(), model.seed)
    used = {(keys[node], keys[other]) for node, row in zip(nodes, others, strict=True) for other in row}
    closure = list(model.train_data)
    true, barred = draw.sample([pair for pair in closure if pair not in used], TRUE_PAIRS), used.union(closure)

    def relative(key: str) -> str:
        return draw.choice(tree.children(draw.choice([key, *tree.ancestors(key)])) or [key])

    def false_pairs(each: int, partner: object) -> Pairs:
        found = []
        for key, _ in true * each:
            tries = (other for _ in range(100) if (other := partner(key)) != key and (key, other) not in barred)
            found += [(key, other) for other in [next(tries, None)] if other]
        return found

    print_header("`is_a` on the nouns, against", "F1", "")
    for name, false, target in (
        ("ten random nodes for each true pair", false_pairs(10, lambda _: draw.choice(keys)), 0.97),
        ("one near relative for each true pair", false_pairs(1, relative), 0.95),
    ):
        score = f1(model, true, false)
        print_row(name, f"{score:.3f}", verdict(score >= target))


def measure_hyperlex(models: list[PoincareModel], path: Path) -> None:
    print_header("HyperLex nouns, seed", "Spearman", "By the paper's score", "Coverage", "")
    for model in models:
        found = LexicalEntailmentEvaluation(path, pos="n").evaluate(model.kv)
        cells = f"{found['spearman']:.3f}", f"{found['spearman_published']:.3f}", f"{found['coverage']:.0%}"
        print_row(model.seed, *cells, verdict(found["spearman"] >= 0.64))


def measure_nouns(nouns: object) -> None:
    train, held_out = LinkPredictionEvaluation.split(nouns)
    print_header("Dimensions", "Closing", "Reconstruction", "Link prediction", "Implied", "The pairs not implied")
    for size, closure in ((5, True), (10, True), (200, True), (10, False)):
        rebuilt = reconstruction(nouns, PoincareModel(nouns, size=size, workers=2).train().kv) if closure else None
        kv = PoincareModel(train, size=size, workers=2, closure=closure).train().kv
        found = LinkPredictionEvaluation(train, held_out, kv).evaluate()
        both = [(found[f"mean_rank{part}"], found[f"MAP{part}"]) for part in ("", "_not_implied")]
        cells = ["{:.2f} / {:.3f}".format(*scores) if scores else "" for scores in (rebuilt, *both)]
        print_row(size, "yes" if closure else "no", *cells[:2], f"{found['implied_share']:.0%}", cells[2])


def recovered(links: Pairs, seed: int) -> list[int]:
    """Remove a tenth of the links to second parents: their number, and how many each way of guessing finds."""
    first_parent = dict(reversed(links))
    seconds = [(child, parent) for child, parent in links if parent != first_parent[child]]
    removed = set(random.Random(seed).sample(seconds, len(seconds) // 10))
    kept = [link for link in links if link not in removed]
    model = PoincareModel(kept, size=10, seed=seed).train()
    shared = [(child, parent) for child, parent in kept if len(model.hierarchy.parents(child)) > 1]
    popular = [[key for key, _ in Counter(parent for _, parent in some).most_common()] for some in (kept, shared)]
    found = []
    for child, parent in removed:
        related = {*model.hierarchy.ancestors(child), *model.hierarchy.subtree(child)}
        ours = [suggested for _, suggested, _ in model.missing_links(child, SUGGESTIONS)]
        guesses = [[key for key in ranking if key not in related][:SUGGESTIONS] for ranking in popular]
        found.append([parent in suggestions for suggestions in (ours, *guesses)])
    return [len(removed), *np.sum(found, axis=0)]


def main() -> None:
    data, nouns = parser(__doc__).parse_args().data, wordnet.relations()
    models = [PoincareModel(nouns, size=10, seed=seed).train() for seed in SEEDS]
    measure_is_a(models[0])
    measure_hyperlex(models, data / "hyperlex-all.txt")
    print_header("File", "Links removed", "`missing_links`", "Most children", "Most shared children")
    for name in ("pato.obo", "so.obo", "physh_skos_compat.ttl"):
        links = list(read_relations(data / name))
        print_row(f"`{name}`", *np.sum([recovered(links, seed) for seed in range(10)], axis=0))
    measure_nouns(nouns)


if __name__ == "__main__":
    main()
