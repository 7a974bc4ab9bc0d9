"""The hard cases: ontologies with many second parents, very deep trees, long runs, and time against size."""

from functools import partial
from pathlib import Path

import generated
import numpy as np
import ontologies
import peers
from common import parser, print_header, print_row, reconstruction, timed, verdict

from gensim_hyperbolic import PoincareModel, read_relations, wordnet

# The file, its links and the dimensions; then the targets, if any: most mean rank and least MAP.
JOBS = [
    ("Gene Ontology", ["is_a"], 50, 1.2, 0.998),
    ("ChEBI", ["is_a"], 50, 1.2, 0.998),
    ("Gene Ontology", ["is_a", "part_of"], 50, 2, 0.995),
    ("Gene Ontology", ["is_a"], 10, 8, 0.985),
    ("ChEBI", ["is_a"], 10, 8, 0.985),
    ("Gene Ontology", ["is_a", "part_of"], 10, np.inf, 0),
    ("HPO", ["is_a"], 10, np.inf, 0),
]
MOST_OF_AN_EPOCH = 1 / 8
LONG_RUN = 60


def job(relations: object, size: int = 10, epochs: int | None = None) -> PoincareModel:
    return PoincareModel(relations, size=size, workers=2).train(epochs)


def measure_ontologies(folder: Path) -> None:
    epoch = peers.gensim_epoch(peers.gensim_model(list(wordnet.relations())))
    print(f"One gensim epoch on the nouns: {epoch:.1f} s")
    print_header("Ontology", "Nodes", "Dimensions", "Seconds", "Of a gensim epoch", "Mean rank", "MAP", "")
    for name, links, size, most_rank, least_map in JOBS:
        relations = read_relations(folder / ontologies.FILES[name], relations=links)
        model, seconds = timed(partial(job, relations, size), 3)
        rank, precision = reconstruction(relations, model.kv)
        is_met = (
            rank <= most_rank and precision >= least_map and (len(links) > 1 or seconds <= MOST_OF_AN_EPOCH * epoch)
        )
        cells = f"{seconds:.1f}", f"1/{epoch / seconds:.0f}", f"{rank:.2f}", f"{precision:.4f}"
        title = name + "".join(f", with `{link}`" for link in links[1:])
        print_row(title, f"{len(model.kv):,}", size, *cells, verdict(is_met) if least_map else "")


def measure_long_runs(folder: Path) -> None:
    print_header("10 dimensions", "MAP by default", f"After {LONG_RUN} epochs", "")
    for name in ("Gene Ontology", "ChEBI", "HPO"):
        relations = read_relations(folder / ontologies.FILES[name])
        usual, longer = (reconstruction(relations, job(relations, 10, epochs).kv)[1] for epochs in (None, LONG_RUN))
        print_row(name, f"{usual:.4f}", f"{longer:.4f}", verdict(longer >= usual - 0.001))


def measure_deep_trees() -> None:
    print_header("Tree", "MAP", "Links that `is_a` believes", "Believed when reversed", "")
    trees = (
        ("A caterpillar of depth 200", generated.caterpillar(200), 0.95),
        ("A chain of 1,000", generated.chain(1000), 0.85),
    )
    for name, pairs, target in trees:
        kv, (children, parents) = job(pairs).kv, zip(*pairs, strict=True)
        precision = reconstruction(pairs, kv)[1]
        believed, upturned = (np.mean(kv.is_a(*ends) > 0.5) for ends in ((children, parents), (parents, children)))
        is_met = precision >= target and believed >= 0.95
        print_row(name, f"{precision:.3f}", f"{believed:.1%}", f"{upturned:.1%}", verdict(is_met))


def measure_sizes() -> None:
    sizes = (2000, 5000, 5001, 10_000, 20_000, 20_001, 50_000)
    print_header("Nodes", *(f"{nodes:,}" for nodes in sizes))
    seconds = (timed(partial(job, generated.hierarchy(nodes, 0.02)), 3)[1] for nodes in sizes)
    print_row("Seconds", *(f"{one:.2f}" for one in seconds))


def main() -> None:
    folder = ontologies.add_folder(parser(__doc__)).parse_args().ontologies
    measure_ontologies(folder)
    measure_deep_trees()
    measure_sizes()
    measure_long_runs(folder)


if __name__ == "__main__":
    main()
