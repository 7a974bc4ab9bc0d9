"""Measures the distortion of method="distances" in 10 dimensions, beside flat space and the default method."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import generated
import numpy as np
from common import parser, peak_megabytes, print_header, print_row, reconstruction, timed, verdict
from ontologies import FILES

from gensim_hyperbolic import DistortionEvaluation, PoincareModel, Relations, read_relations, wordnet

MAMMAL = "mammal.n.01"
Options = dict[str, int]  # the size and the seed of every model


class Case(NamedTuple):
    name: str
    relations: Relations
    max_distortion: float | None = None
    directed: bool = True
    only_leaves: bool = False


class Scores(NamedTuple):
    distortion: float
    nearest: float
    seconds: float


def cases(data: Path, ontologies: Path | None) -> Iterator[Case]:
    yield Case("Mammals", wordnet.relations(MAMMAL), 0.02)
    yield Case("Google's taxonomy", read_relations(data / "taxonomy-with-ids.en-US.txt"), 0.02)
    yield Case("Nouns", wordnet.relations(), 0.06)
    yield Case("PATO", read_relations(data / "pato.obo"), 0.05)
    yield Case("PhySH", read_relations(data / "physh_skos_compat.ttl"), 0.065)
    yield Case("Diseases", read_relations(data / "bio-diseasome.edges"), 0.042, directed=False)
    yield Case("Power grid", read_relations(data / "inf-power.edges"), 0.0388, directed=False)
    yield Case("Pythons, leaves", read_relations(data / "pythonidae.mle.newick"), 0.05, only_leaves=True)
    yield Case("Generated phylogeny, leaves", generated.phylogeny(), 0.05, only_leaves=True)
    yield Case("Flowering plants", read_relations(data / "APG_Angiosperms.newick"))
    yield Case("GrQc", read_relations(data / "CA-GrQc.txt"), directed=False)
    if ontologies:
        for name in ("HPO", "Gene Ontology"):
            yield Case(name, read_relations(ontologies / FILES[name]))


def train_and_score(case: Case, **options: object) -> Scores:
    model, seconds = timed(lambda: PoincareModel(case.relations, directed=case.directed, **options).train())
    among = model.hierarchy.leaves() if case.only_leaves else None
    scores = DistortionEvaluation(case.relations, model.kv, among=among, directed=case.directed).evaluate()
    return Scores(scores["distortion"], scores["nearest"], seconds)


def measure_graphs(data: Path, ontologies: Path | None, options: Options) -> None:
    print_header("Graph", "Nodes", "Distortion", "Target", "Nearest", "Flat", "Default", "Seconds", "Of the default's")
    for case in cases(data, ontologies):
        ours = train_and_score(case, method="distances", **options)
        default = train_and_score(case, **options)
        flat = train_and_score(case, method="distances", geometry="euclidean", **options)
        target = ""
        if case.max_distortion is not None:
            target = f"{case.max_distortion} {verdict(ours.distortion <= case.max_distortion)}"
        print_row(
            case.name,
            f"{len(case.relations.nodes):,}",
            f"{ours.distortion:.4f}",
            target,
            f"{ours.nearest:.2f}",
            f"{flat.distortion:.3f}",
            f"{default.distortion:.3f}",
            f"{ours.seconds:.1f}",
            f"{ours.seconds / default.seconds:.1f}",
        )


def measure_depths(options: Options) -> None:
    """Hang ever longer chains from the mammals' root. They fill the ball, but change no path between mammals."""
    mammals = wordnet.relations(MAMMAL, closure=False)
    print_header("Depth", "Scale", "Distortion of all", "Among the mammals")
    for depth in (0, 30, 100, 1000, 10_000):
        links = list(mammals)
        for node in range(1, depth + 1):
            parent = MAMMAL if node == 1 else node - 1
            links.append((node, parent))
        kv = PoincareModel(links, method="distances", **options).train().kv
        of_all = DistortionEvaluation(links, kv).evaluate()["distortion"]
        of_mammals = DistortionEvaluation(links, kv, among=mammals.nodes).evaluate()["distortion"]
        name = f"{depth:,}" if depth else "No chain"
        print_row(name, f"{kv.scale:.2g}", f"{of_all:.4f}", f"{of_mammals:.4f}")


def likely_parent_share(model: PoincareModel) -> float:
    """Return the share of the nodes with a parent whose first `likely_parents` is a direct parent."""
    hits = []
    for key in model.kv.index_to_key:
        parents = model.hierarchy.parents(key)
        if parents:
            likeliest, _ = model.kv.likely_parents(key, 1)[0]
            hits.append(likeliest in parents)
    return float(np.mean(hits))


def measure_rankings(data: Path, options: Options) -> None:
    print_header("Graph", "Method", "MAP", "Likeliest parent is one")
    graphs = {"Mammals": wordnet.relations(MAMMAL), "PATO": read_relations(data / "pato.obo")}
    for name, relations in graphs.items():
        for method in ("tuned", "distances"):
            model = PoincareModel(relations, method=method, **options).train()
            _, precision = reconstruction(relations, model.kv)
            print_row(name, method, f"{precision:.3f}", f"{likely_parent_share(model):.0%}")


def measure_ncbi(ontologies: Path, options: Options) -> None:
    path = str((ontologies / FILES["NCBI"]).resolve())
    program = f"import gensim_hyperbolic as g; g.PoincareModel({path!r}, method='distances', **{options}).train()"
    megabytes, seconds = timed(lambda: peak_megabytes(program))
    print(f"\nNCBI, read and trained: {seconds:.0f} s, {megabytes:,.0f} MB; under 2 GB: {verdict(megabytes < 2000)}")


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("--size", type=int, default=10)
    flags.add_argument("--seed", type=int, default=0)
    flags.add_argument("--ontologies", type=Path, help="the FOLDER that ontologies.py describes; adds larger graphs")
    arguments = flags.parse_args()
    options = {"size": arguments.size, "seed": arguments.seed}
    measure_graphs(arguments.data, arguments.ontologies, options)
    measure_depths(options)
    measure_rankings(arguments.data, options)
    if arguments.ontologies:
        measure_ncbi(arguments.ontologies, options)


if __name__ == "__main__":
    main()
