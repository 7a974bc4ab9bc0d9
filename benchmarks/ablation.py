"""What each part of the default recipe is worth: the scores with that part switched off, or its number halved.

Every run has the seed 0, so a change of score comes from the part alone. Another seed shows how
large a change means nothing. A cell is empty where the part plays no role, and the vectors stay the same.
"""

import contextlib
import functools
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from common import parent_share, parser, print_header, print_row, reconstruction

from gensim_hyperbolic import LinkPredictionEvaluation, PoincareModel, read_relations, wordnet
from gensim_hyperbolic.core import tree_layout
from gensim_hyperbolic.methods.tuned import networks, subtree_adam, tuned_method

PARENT_SAMPLE = 2000
UNIFORM = "ANY_NODE"


@dataclass(frozen=True)
class Change:
    fields: dict[str, Callable[[Any], Any]] = field(default_factory=dict)  # of the recipe, each from its own value
    constant: tuple[Any, str, Any] | None = None  # a module, a name in it, and the value
    arguments: dict[str, Any] = field(default_factory=dict)  # of the model


def halved(name: str) -> tuple[str, Change]:
    is_count = name in ("epochs", "hard_negatives")
    return f"`{name}` halved", Change({name: lambda value: value // 2 if is_count else value / 2})


def set_to(name: str, value: Any) -> tuple[str, Change]:
    return f"`{name}` = {value}", Change({name: lambda _: value})


def constant(module: Any, name: str, value: float) -> tuple[str, Change]:
    return f"`{name}` = {value:g}", Change(constant=(module, name, value))


def without(word: str) -> tuple[str, Change]:
    def uniform_instead(sources: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(UNIFORM if word in one else one for one in sources)

    return f"No `{word}` negatives", Change({"negative_sources": uniform_instead})


SHARED = [
    ("**The defaults**", Change()),
    ("Seed 1", Change(arguments={"seed": 1})),
    *map(halved, ("epochs", "angular_rate", "radial_rate")),
    ("No momentum", Change(constant=(subtree_adam, "ADAM", subtree_adam.ADAM * [0, 1, 1]))),
    set_to("degree_power", 0),
    halved("hard_negatives"),
    ("A random start", Change(arguments={"init": "random"})),
]
FOR_HIERARCHIES = [
    ("`inverse_temperatures` halved", Change({"inverse_temperatures": lambda values: tuple(v // 2 for v in values)})),
    set_to("rank_weight", 0),
    set_to("draw_factor", 1),
    ("Only uniform negatives", Change({"negative_sources": lambda _: (UNIFORM,)})),
    *map(without, ("NEGATIVE_OF", "BRANCH_OF", "CHILD", "SIBLING")),
    set_to("parent_weight", 0),
    set_to("chain_weight", 0),
    set_to("relative_weight", 0),
    set_to("offset_weight", 0),
    set_to("low_power", 0),
    constant(tree_layout, "LEAF_MARGIN", tree_layout.LEAF_MARGIN / 2),
    constant(tree_layout, "INWARD", 0),
    constant(tree_layout, "TRIED_COORDINATES", 1),
]
FOR_NETWORKS = [
    set_to("rank_weight", (0, 0)),
    *(set_to(name, 0) for name in ("soft_weight", "sharp_weight", "likely_weight", "peer_weight")),
]
CHANGES = {"hierarchy": dict(SHARED + FOR_HIERARCHIES), "network": dict(SHARED + FOR_NETWORKS)}


def trained(relations: Any, options: dict[str, Any], change: Change) -> PoincareModel:
    owner = networks if options.get("directed") is False else tuned_method
    usual_recipe = owner.recipe_for

    def changed_recipe(*arguments: Any) -> Any:
        usual = usual_recipe(*arguments)
        return replace(usual, **{name: alter(getattr(usual, name)) for name, alter in change.fields.items()})

    patched = mock.patch.object(*change.constant) if change.constant else contextlib.nullcontext()
    with patched, mock.patch.object(owner, "recipe_for", changed_recipe):
        return PoincareModel(relations, **{"size": 10, "workers": 1} | options | change.arguments).train()


@functools.cache
def pairs_of(source: str | Path, directed: bool) -> Any:
    if not directed:
        return LinkPredictionEvaluation.split(source, directed=False)
    return read_relations(source) if isinstance(source, Path) else wordnet.relations(source, closure=False)


def score(name: str, kind: str, source: str | Path, options: dict[str, Any]) -> tuple[int, str]:
    """Return a fingerprint of the vectors, and the cell."""
    change = CHANGES[kind][name]
    if kind == "network":
        edges, held_out = pairs_of(source, False)
        model = trained(edges, options | {"directed": False}, change)
        predicted = LinkPredictionEvaluation(edges, held_out, model.kv, directed=False, workers=1).evaluate()["MAP"]
        cell = f"{reconstruction(edges, model.kv, directed=False, workers=1)[1]:.3f}/{predicted:.3f}"
    else:
        model = trained(pairs_of(source, True), options, change)
        rank, precision = reconstruction(model.train_data, model.kv, workers=1)
        decimals = 2 if rank < 10 else 0
        cell = f"{rank:,.{decimals}f}/{precision:.4f}"
        if source == "entity.n.01" and not options:
            cell += f"/{parent_share(model, PARENT_SAMPLE):.0%}"
    return int(model.kv.vectors.view(np.uint64).sum()), cell


def print_table(columns: dict[str, tuple[str, str | Path, dict[str, Any]]], pool: ProcessPoolExecutor) -> None:
    names = dict.fromkeys(name for kind, _, _ in columns.values() for name in CHANGES[kind])
    rows = [[pool.submit(score, name, *column) for column in columns.values()] for name in names]
    print_header("Change", *columns)
    usual_fingerprints = [run.result()[0] for run in rows[0]]
    for name, runs in zip(names, rows, strict=True):
        cells = []
        for run, usual_fingerprint in zip(runs, usual_fingerprints, strict=True):
            fingerprint, cell = run.result()
            plays_no_role = fingerprint == usual_fingerprint and runs is not rows[0]
            cells.append("" if plays_no_role else cell)
        print_row(name, *cells)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--ontology", type=Path, help="a large OBO file to add, such as the Gene Ontology")
    arguments = options.parse_args()
    columns: dict[str, tuple[str, str | Path, dict[str, Any]]] = {"Nouns": ("hierarchy", "entity.n.01", {})}
    if arguments.ontology:
        columns[f"`{arguments.ontology.name}`"] = "hierarchy", arguments.ontology, {}
    columns["`pato.obo`, 5-D"] = "hierarchy", arguments.data / "pato.obo", {"size": 5}
    columns["Animals, 2-D"] = "hierarchy", "animal.n.01", {"size": 2}
    columns["Mammals, flat, 20-D"] = "hierarchy", "mammal.n.01", {"size": 20, "geometry": "euclidean"}
    network_columns: dict[str, tuple[str, str | Path, dict[str, Any]]] = {
        "Cora": ("network", arguments.data / "cora_edgelist.txt", {}),
        "GrQc": ("network", arguments.data / "CA-GrQc.txt", {}),
        "BlogCatalog, 50-D": ("network", arguments.data / "blogcatalog_adjlist.txt", {"size": 50}),
    }
    with ProcessPoolExecutor() as pool:
        print_table(columns, pool)
        print_table(network_columns, pool)


if __name__ == "__main__":
    main()
