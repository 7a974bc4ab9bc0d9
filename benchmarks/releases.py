"""Updates beside fresh training: real releases, simulated ones, long lives of small edits, and `infer_vector`."""

import copy
import random
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ontologies
from common import parser, print_header, print_row, reconstruction, timed, verdict

from gensim_hyperbolic import Changes, PoincareModel, Relations, read_relations, wordnet


def fresh(relations: object) -> PoincareModel:
    return PoincareModel(relations, size=10).train()


def measure_pair(name: str, old: Relations, new: Relations) -> None:
    trained = fresh(old)
    afresh, fresh_seconds = timed(partial(fresh, new), 3)
    copies = [copy.deepcopy(trained) for _ in range(3)]
    model = copies[0]
    changes, update_seconds = timed(lambda: copies.pop().update(new), 3)

    # A node's rivals are all other nodes, so the pairs of the moved ones are scored among the rest.
    moved_pairs = [(key, ancestor) for key in changes.moved for ancestor in model.hierarchy.ancestors(key)]
    of_moved = Relations(new.nodes, [model.kv.rows_of(pair) for pair in moved_pairs])
    children, parents = zip(*(set(new) - set(old)), strict=True)
    is_believed = model.kv.is_a(children, parents) > 0.5
    print_row(
        name,
        f"{len(changes.added):,} / {len(changes.moved):,}",
        f"{changes.kept:,}",
        f"{reconstruction(new, afresh.kv)[1]:.4f}",
        f"{reconstruction(new, model.kv)[1]:.4f}",
        f"{reconstruction(of_moved, model.kv, closure=False, directed=True)[1]:.4f}",
        f"{is_believed.mean():.1%}",
        f"{update_seconds:.2f} / {fresh_seconds:.2f} = {update_seconds / fresh_seconds:.2f}",
    )


def next_release(parents: dict[str, list[str]], number: int) -> dict[str, list[str]]:
    """Change 1% of the nodes: six in ten are new leaves, two are removed, and two move with their subtrees."""
    draw = random.Random(number)
    keys = list(parents)
    parents = dict(parents)
    count = len(keys) // 500

    def lineage(key: str) -> set[str]:
        return {key}.union(*map(lineage, parents[key]))

    for key in draw.sample(keys[1:], count):
        target = draw.choice(keys)
        if key not in lineage(target) and parents[key]:
            parents[key] = [target]
    for key in draw.sample([key for key in keys if parents[key]], count):
        grandparents = parents.pop(key)
        for child, old_parents in parents.items():
            if key in old_parents:
                parents[child] = sorted({*old_parents, *grandparents} - {key})
    keys = list(parents)
    for leaf in range(3 * count):
        parents[f"new {number}.{leaf}"] = [draw.choice(keys)]
    return parents


def measure_small_edits(model: PoincareModel, fresh_seconds: float) -> None:
    def print_time(name: str, seconds: float) -> None:
        print_row(name, f"{1e3 * seconds:.1f}", f"1/{fresh_seconds / seconds:.0f}")

    draw = random.Random(0)
    leaves = model.hierarchy.leaves()
    print_header("The nouns", "Time, ms", "Of fresh training")
    asked = [model.hierarchy.parents(key) for key in draw.sample(leaves, 200)]
    _, seconds = timed(lambda: list(map(model.infer_vector, asked)))
    print_time("`infer_vector`", seconds / len(asked))

    copies = [copy.deepcopy(model) for _ in range(10)]
    for twin in copies:
        twin.hierarchy.roots()  # as in a model that has just been trained
    release = copy.deepcopy(model)
    release.move(leaves[0], "dog.n.01")
    _, seconds = timed(lambda: copies.pop().move(draw.choice(leaves), "dog.n.01"), 5)
    print_time("`move` of a leaf", seconds)
    _, seconds = timed(lambda: copies.pop().update(release.train_data), 5)
    print_time("`update` that moves a leaf", seconds)


def apply(edit: Callable[..., Changes]) -> tuple[Changes, bool]:
    """Make an update, with `retrain=True` if it is refused without. Return its changes, and whether it was."""
    try:
        return edit(), False
    except ValueError as error:
        if "retrain=True" not in str(error):
            raise
    return edit(retrain=True), True


def measure_simulated_releases(model: PoincareModel) -> None:
    parents = {key: model.hierarchy.parents(key) for key in model.kv.index_to_key}
    print_header("Simulated releases", "MAP", "Of fresh training", "Vectors kept by the last", "Refused so far")
    refused = 0
    for number in range(1, 21):
        parents = next_release(parents, number)
        changes, was_refused = apply(partial(model.update, parents))
        refused += was_refused
        if number in (1, 10, 20):
            _, updated_map = reconstruction(parents, model.kv)
            _, fresh_map = reconstruction(parents, fresh(parents).kv)
            print_row(number, f"{updated_map:.4f}", f"{fresh_map:.4f}", f"{changes.kept / len(model.kv):.1%}", refused)


def random_edit(model: PoincareModel, number: int) -> Callable[..., Changes]:
    """Return a call that adds leaves, adds second parents, moves a subtree or removes a node. It takes `retrain`."""
    draw = random.Random(number)
    tree = model.hierarchy
    keys = [key for key in model.kv.index_to_key if tree.parents(key)]
    links = list(model.train_data)
    kind = number % 4
    if kind == 0:
        leaves = [(f"new {number}.{leaf}", draw.choice(keys)) for leaf in range(10)]
        return partial(model.update, links + leaves)
    if kind == 1:  # a leaf is above nothing, so its new parent closes no cycle
        leaves = tree.leaves()
        inner = sorted(set(keys) - set(leaves))
        second_parents = [(leaf, draw.choice(inner)) for leaf in draw.sample(leaves, 3)]
        return partial(model.update, links + second_parents)
    key = draw.choice(keys)
    if kind == 2:
        below = set(tree.subtree(key))
        return partial(model.move, key, draw.choice([other for other in keys if other not in below]))
    return partial(model.remove, key)


def direct_links(model: PoincareModel) -> set[tuple[str, str]]:
    return {(key, parent) for key in model.kv.index_to_key for parent in model.hierarchy.parents(key)}


def believed_share(model: PoincareModel, links: set[tuple[str, str]]) -> float:
    children, parents = zip(*links, strict=True)
    return float((model.kv.is_a(children, parents) > 0.5).mean())


def measure_life(name: str, relations: object, updates: int) -> None:
    """Make small updates, with `retrain=True` for each that is refused, and save and load the model on the way."""
    model = fresh(relations)
    first_links = direct_links(model)
    retrained_shares = []
    with tempfile.TemporaryDirectory() as folder:
        for number in range(updates):
            changes, was_refused = apply(random_edit(model, number))
            if was_refused:
                retrained_shares.append(len(changes.changed) / len(model.kv))
            if number % 10 == 0:
                model.save(Path(folder, "model"))
                model = PoincareModel.load(Path(folder, "model"))

    afresh = fresh(model.train_data)
    new_links = direct_links(model) - first_links
    _, updated_map = reconstruction(model.train_data, model.kv)
    _, fresh_map = reconstruction(model.train_data, afresh.kv)
    updated_belief = believed_share(model, new_links)
    fresh_belief = believed_share(afresh, new_links)
    print_row(
        name,
        len(retrained_shares),
        f"{statistics.median(retrained_shares or [0]):.1%}",
        f"{updated_map:.4f} / {fresh_map:.4f}",
        f"{updated_belief:.1%} / {fresh_belief:.1%}",
        verdict(fresh_map - updated_map <= 0.01 and fresh_belief - updated_belief <= 0.05),
    )


def measure_lives(data: Path, updates: int) -> None:
    print_header(
        f"After {updates} small updates",
        "Refused",
        "Median share that `retrain` moved",
        "MAP, updated / fresh",
        "New links believed, updated / fresh",
        "Within 0.01 and 0.05",
    )
    measure_life("The mammals", wordnet.relations("mammal.n.01", closure=False), updates)
    measure_life("Sequence Ontology", data / "so.obo", updates)
    measure_life("Google's taxonomy", data / "taxonomy-with-ids.en-US.txt", updates)


def main() -> None:
    arguments = ontologies.add_folder(parser(__doc__)).parse_args()
    files = {name: arguments.ontologies / path for name, path in ontologies.FILES.items()}
    print_header(
        "Releases", "Added / moved", "Kept", "Fresh MAP", "Updated", "Moved terms", "New links believed", "Seconds"
    )
    measure_pair("HPO, 2023 to 2025", *map(read_relations, (files["HPO 2023"], files["HPO"])))
    measure_pair("SO, 2012 to today", *map(read_relations, (files["SO 2012"], arguments.data / "so.obo")))
    nouns, fresh_seconds = timed(partial(fresh, wordnet.relations()), 3)
    measure_small_edits(nouns, fresh_seconds)
    measure_simulated_releases(nouns)
    measure_lives(arguments.data, updates=100)


if __name__ == "__main__":
    main()
