"""Distortion in 10 dimensions: method="distances" beside the flat baseline and the default method."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from common import parser, peak_megabytes, print_header, print_row, reconstruction, timed, verdict
from ontologies import FILES

from gensim_hyperbolic import DistortionEvaluation, PoincareModel, Relations, read_relations, wordnet


class Case(NamedTuple):
    name: str
    relations: Relations
    target: float | None = None
    directed: bool = True
    only_leaves: bool = False


def phylogeny(leaves: int = 1000, depth: int = 40, seed: int = 0) -> Relations:
    """A binary tree with exponential branch lengths. One lineage splits `depth` times, and then any leaf may."""
    random, tips, pairs = np.random.default_rng(seed), [(0, 0)], []
    while len(tips) < leaves:
        place = -1 if len(tips) <= depth else random.integers(len(tips))
        if tips[place][1] < depth:
            node, level = tips.pop(place)
            for _ in range(2):
                pairs.append((len(pairs) + 1, node))
                tips.append((len(pairs), level + 1))
    tree = read_relations(pairs)
    tree.lengths = random.exponential(0.1, len(pairs))
    return tree


def cases(data: Path, ontologies: Path | None) -> Iterator[Case]:
    yield Case("Mammals", wordnet.relations("mammal.n.01"), 0.02)
    yield Case("Google's taxonomy", read_relations(data / "taxonomy-with-ids.en-US.txt"), 0.02)
    yield Case("Nouns", wordnet.relations(), 0.06)
    yield Case("PATO", read_relations(data / "pato.obo"), 0.05)
    yield Case("PhySH", read_relations(data / "physh_skos_compat.ttl"), 0.065)
    yield Case("Diseases", read_relations(data / "bio-diseasome.edges"), 0.042, directed=False)
    yield Case("Power grid", read_relations(data / "inf-power.edges"), 0.0388, directed=False)
    yield Case("Pythons, leaves", read_relations(data / "pythonidae.mle.newick"), 0.05, only_leaves=True)
    yield Case("Generated phylogeny, leaves", phylogeny(), 0.05, only_leaves=True)
    yield Case("Flowering plants", read_relations(data / "APG_Angiosperms.newick"))
    yield Case("GrQc", read_relations(data / "CA-GrQc.txt"), directed=False)
    for name in ("HPO", "Gene Ontology") if ontologies else ():
        yield Case(name, read_relations(ontologies / FILES[name]))


def scores(case: Case, **options: Any) -> dict[str, float]:
    model, seconds = timed(lambda: PoincareModel(case.relations, directed=case.directed, **options).train())
    among = model.hierarchy.leaves() if case.only_leaves else None
    found = DistortionEvaluation(case.relations, model.kv, among=among, directed=case.directed).evaluate()
    return found | {"seconds": seconds}


def print_depths(**options: Any) -> None:
    """A chain below the mammals' root takes up the ball. The mammals' own paths stay as they were."""
    mammals = wordnet.relations("mammal.n.01", closure=False)
    print_header("Depth", "Scale", "Distortion of all", "Among the mammals")
    for depth in (0, 30, 100, 1000, 10_000):
        links = [*mammals, *((link + 1, link or "mammal.n.01") for link in range(depth))]
        kv = PoincareModel(links, method="distances", **options).train().kv
        found = (DistortionEvaluation(links, kv, among=among).evaluate() for among in (None, mammals.nodes))
        print_row(
            f"{depth:,}" if depth else "No chain", f"{kv.scale:.2g}", *(f"{one['distortion']:.4f}" for one in found)
        )


def print_rankings(data: Path, **options: Any) -> None:
    print_header("Graph", "Method", "MAP", "Likeliest parent is one")
    for name, relations in (("Mammals", wordnet.relations("mammal.n.01")), ("PATO", read_relations(data / "pato.obo"))):
        for method in ("tuned", "distances"):
            model = PoincareModel(relations, method=method, **options).train()
            parents = {key: above for key in relations.nodes if (above := model.hierarchy.parents(key))}
            share = np.mean([model.kv.likely_parents(key, 1)[0][0] in above for key, above in parents.items()])
            print_row(name, method, f"{reconstruction(relations, model.kv)[1]:.3f}", f"{share:.0%}")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--size", type=int, default=10)
    options.add_argument("--seed", type=int, default=0)
    options.add_argument("--ontologies", type=Path, help="the FOLDER that ontologies.py describes; adds larger graphs")
    arguments = options.parse_args()
    shared = {"size": arguments.size, "seed": arguments.seed}
    print_header("Graph", "Nodes", "Distortion", "Target", "Nearest", "Flat", "Default", "Seconds", "Of the default's")
    for case in cases(arguments.data, arguments.ontologies):
        ours, default = scores(case, method="distances", **shared), scores(case, **shared)
        flat = scores(case, method="distances", geometry="euclidean", **shared)
        target = "" if case.target is None else f"{case.target} {verdict(ours['distortion'] <= case.target)}"
        print_row(
            case.name, f"{len(case.relations.nodes):,}", f"{ours['distortion']:.4f}", target, f"{ours['nearest']:.2f}",
            f"{flat['distortion']:.3f}", f"{default['distortion']:.3f}",
            f"{ours['seconds']:.1f}", f"{ours['seconds'] / default['seconds']:.1f}",
        )  # fmt: skip
    print_depths(**shared)
    print_rankings(arguments.data, **shared)
    if arguments.ontologies:
        path = str((arguments.ontologies / FILES["NCBI"]).resolve())
        program = f"import gensim_hyperbolic as g; g.PoincareModel({path!r}, method='distances', **{shared}).train()"
        megabytes, seconds = timed(lambda: peak_megabytes(program))
        print(
            f"\nNCBI, read and trained: {seconds:.0f} s, {megabytes:,.0f} MB; under 2 GB: {verdict(megabytes < 2000)}"
        )


if __name__ == "__main__":
    main()
