"""Updates beside fresh training: real pairs of releases, twenty simulated ones, one moved leaf and `infer_vector`."""

import copy
import random
from functools import partial

import ontologies
from common import parser, print_header, print_row, reconstruction, timed

from gensim_hyperbolic import PoincareModel, Relations, read_relations, wordnet


def fresh(relations: object) -> PoincareModel:
    return PoincareModel(relations, size=10).train()


def measure_pair(name: str, old: Relations, new: Relations) -> None:
    trained = fresh(old)
    (afresh, slow), copies = timed(partial(fresh, new), 3), [copy.deepcopy(trained) for _ in range(3)]
    model = copies[0]
    changes, fast = timed(lambda: copies.pop().update(new), 3)
    tree = model.hierarchy
    moved = [(key, above) for key in changes.moved for above in tree.ancestors(key)]
    # A node's rivals are all other nodes, so the pairs of the moved ones are scored among the rest.
    of_moved = Relations(new.nodes, [[model.kv.get_index(key) for key in pair] for pair in moved])
    believed = model.kv.is_a(*zip(*(set(new) - set(old)), strict=True)) > 0.5
    scores = (
        reconstruction(new, afresh.kv)[1],
        reconstruction(new, model.kv)[1],
        reconstruction(of_moved, model.kv, closure=False)[1],
    )
    counts = f"{len(changes.added):,} / {len(changes.moved):,}", f"{changes.kept:,}"
    print_row(
        name,
        *counts,
        *(f"{one:.4f}" for one in scores),
        f"{believed.mean():.1%}",
        f"{fast:.2f} / {slow:.2f} = {fast / slow:.2f}",
    )


def next_release(parents: dict[str, list[str]], number: int) -> dict[str, list[str]]:
    """Changes 1% of the nodes: six in ten are new leaves, two are removed, and two move with their subtrees."""
    draw, keys = random.Random(number), list(parents)
    parents, count = dict(parents), len(keys) // 500

    def ancestors(key: str) -> set[str]:
        return {key}.union(*map(ancestors, parents[key]))

    for key in draw.sample(keys[1:], count):
        if key not in ancestors(target := draw.choice(keys)) and parents[key]:
            parents[key] = [target]
    for key in draw.sample([key for key in keys if parents[key]], count):
        above = parents.pop(key)
        parents |= {one: sorted({*its, *above} - {key}) for one, its in parents.items() if key in its}
    keys = list(parents)
    return parents | {f"new {number}.{one}": [draw.choice(keys)] for one in range(3 * count)}


def measure_nouns() -> None:
    model, slow = timed(partial(fresh, wordnet.relations()), 3)
    tree, draw = model.hierarchy, random.Random(0)
    leaves, keys = tree.leaves(), model.kv.index_to_key
    parents = {key: tree.parents(key) for key in keys}
    asked = [parents[key] for key in draw.sample(leaves, 200)]
    print_header("The nouns", "Time, ms", "Of fresh training")
    inferring = timed(lambda: list(map(model.infer_vector, asked)))[1] / len(asked)
    copies = [copy.deepcopy(model) for _ in range(10)]
    for one in copies:
        one.hierarchy.roots()  # as in a model that has just been trained
    release = copy.deepcopy(model)
    release.move(leaves[0], "dog.n.01")
    moving = timed(lambda: copies.pop().move(draw.choice(leaves), "dog.n.01"), 5)[1]
    updating = timed(lambda: copies.pop().update(release.train_data), 5)[1]
    for name, seconds in (
        ("`infer_vector`", inferring),
        ("`move` of a leaf", moving),
        ("`update` that moves a leaf", updating),
    ):
        print_row(name, f"{1e3 * seconds:.1f}", f"1/{slow / seconds:.0f}")
    print_header("Simulated releases", "MAP", "Of fresh training", "Vectors kept by the last")
    for number in range(1, 21):
        changes = model.update(parents := next_release(parents, number))
        if number in (1, 10, 20):
            scores = (reconstruction(parents, one.kv)[1] for one in (model, fresh(parents)))
            print_row(number, *(f"{one:.4f}" for one in scores), f"{changes.kept / len(model.kv):.1%}")


def main() -> None:
    arguments = ontologies.add_folder(parser(__doc__)).parse_args()
    files = {name: arguments.ontologies / path for name, path in ontologies.FILES.items()}
    print_header(
        "Releases", "Added / moved", "Kept", "Fresh MAP", "Updated", "Moved terms", "New links believed", "Seconds"
    )
    measure_pair("HPO, 2023 to 2025", *map(read_relations, (files["HPO 2023"], files["HPO"])))
    measure_pair("SO, 2012 to today", *map(read_relations, (files["SO 2012"], arguments.data / "so.obo")))
    measure_nouns()


if __name__ == "__main__":
    main()
