"""Measures the hard cases: ontologies with many second parents, very deep trees, long runs, and time against size."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import generated
import numpy as np
import ontologies
import peers
from common import parser, print_header, print_row, reconstruction, timed, verdict

from gensim_hyperbolic import PoincareModel, read_relations, wordnet

REPEATS = 3
LONG_RUN_EPOCHS = 60


class Target(NamedTuple):
    max_rank: float
    min_map: float
    max_gensim_epochs: float = 1 / 8  # the time allowed, in epochs on WordNet's nouns


class Job(NamedTuple):
    ontology: str
    size: int
    target: Target | None = None
    with_part_of: bool = False


JOBS = [
    Job("Gene Ontology", size=50, target=Target(max_rank=1.2, min_map=0.998)),
    Job("ChEBI", size=50, target=Target(max_rank=1.2, min_map=0.998)),
    Job(
        "Gene Ontology", size=50, target=Target(max_rank=2, min_map=0.995, max_gensim_epochs=np.inf), with_part_of=True
    ),
    Job("Gene Ontology", size=10, target=Target(max_rank=8, min_map=0.995)),
    Job("ChEBI", size=10, target=Target(max_rank=8, min_map=0.99)),
    Job("Gene Ontology", size=10, with_part_of=True),
    Job("HPO", size=10),
]


def train(relations: object, size: int = 10, epochs: int | None = None) -> PoincareModel:
    return PoincareModel(relations, size=size, workers=2).train(epochs)


def measure_job(job: Job, folder: Path, gensim_seconds: float) -> None:
    name = job.ontology
    link_types = ["is_a"]
    if job.with_part_of:
        name += ", with `part_of`"
        link_types.append("part_of")
    relations = read_relations(folder / ontologies.FILES[job.ontology], relations=link_types)
    model, seconds = timed(partial(train, relations, job.size), REPEATS)
    rank, precision = reconstruction(relations, model.kv)
    outcome = ""
    if job.target is not None:
        is_fast = seconds <= job.target.max_gensim_epochs * gensim_seconds
        outcome = verdict(is_fast and rank <= job.target.max_rank and precision >= job.target.min_map)
    print_row(
        name,
        f"{len(model.kv):,}",
        job.size,
        f"{seconds:.1f}",
        f"1/{gensim_seconds / seconds:.0f}",
        f"{rank:.2f}",
        f"{precision:.4f}",
        outcome,
    )


def measure_ontologies(folder: Path) -> None:
    gensim_seconds = peers.gensim_epoch(peers.gensim_model(list(wordnet.relations())))
    print(f"One gensim epoch on the nouns: {gensim_seconds:.1f} s")
    print_header("Ontology", "Nodes", "Dimensions", "Seconds", "Of a gensim epoch", "Mean rank", "MAP", "")
    for job in JOBS:
        measure_job(job, folder, gensim_seconds)


def measure_deep_tree(name: str, pairs: list[tuple[int, int]], min_map: float) -> None:
    kv = train(pairs).kv
    _, precision = reconstruction(pairs, kv)
    children, parents = zip(*pairs, strict=True)
    believed = np.mean(kv.is_a(children, parents) > 0.5)
    believed_reversed = np.mean(kv.is_a(parents, children) > 0.5)
    is_met = precision >= min_map and believed >= 0.95
    print_row(name, f"{precision:.3f}", f"{believed:.1%}", f"{believed_reversed:.1%}", verdict(is_met))


def measure_deep_trees() -> None:
    print_header("Tree", "MAP", "Links that `is_a` believes", "Believed when reversed", "")
    measure_deep_tree("A caterpillar of depth 200", generated.caterpillar(200), min_map=0.95)
    measure_deep_tree("A chain of 1,000", generated.chain(1000), min_map=0.85)


def measure_sizes() -> None:
    """Time generated hierarchies. A step between two neighbouring sizes would show a threshold in the method."""
    node_counts = [2000, 5000, 5001, 10_000, 20_000, 20_001, 50_000]
    titles = [f"{nodes:,}" for nodes in node_counts]
    print_header("Nodes", *titles)
    cells = []
    for nodes in node_counts:
        relations = generated.hierarchy(nodes, two_parents=0.02)
        _, seconds = timed(partial(train, relations), REPEATS)
        cells.append(f"{seconds:.2f}")
    print_row("Seconds", *cells)


def measure_long_runs(folder: Path) -> None:
    """Check that more epochs do no harm."""
    print_header("10 dimensions", "MAP by default", f"After {LONG_RUN_EPOCHS} epochs", "")
    for name in ("Gene Ontology", "ChEBI", "HPO"):
        relations = read_relations(folder / ontologies.FILES[name])
        _, default_map = reconstruction(relations, train(relations).kv)
        _, long_map = reconstruction(relations, train(relations, epochs=LONG_RUN_EPOCHS).kv)
        print_row(name, f"{default_map:.4f}", f"{long_map:.4f}", verdict(long_map >= default_map - 0.001))


def main() -> None:
    arguments = ontologies.add_folder(parser(__doc__)).parse_args()
    measure_ontologies(arguments.ontologies)
    measure_deep_trees()
    measure_sizes()
    measure_long_runs(arguments.ontologies)


if __name__ == "__main__":
    main()
