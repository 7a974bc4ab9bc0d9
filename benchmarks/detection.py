"""Gives real hierarchies and networks as bare pairs, either way round, and measures what telling them apart costs.

The cost is the time of detection, as a share of the time of training in 10 dimensions on one thread.
"""

import csv
import functools
import gzip
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import ontologies
from common import parser, print_header, print_row, timed, verdict

from gensim_hyperbolic import PoincareModel, read_relations, wordnet
from gensim_hyperbolic.core.detection import detect
from gensim_hyperbolic.core.graph import build_graph
from gensim_hyperbolic.core.kinds import Kind
from gensim_hyperbolic.core.relations import Relations

MAX_SHARE = 0.05
WITH_PARTS = {"relations": ["is_a", "part_of"]}

HIERARCHIES = {
    "mammal_closure.tsv": {},
    "wordnet_mammal_hypernyms.tsv": {},
    "so.obo": WITH_PARTS,
    "pato.obo": {},
    "physh_skos_compat.ttl": {},
    "taxonomy-with-ids.en-US.txt": {},
    "ons_sic.csv": {},
    "gold_food.taxo": {},
    "APG_Angiosperms.newick": {},
    "pythonidae.mle.newick": {},
    "cofog_english.csv": {"code": "Code"},
    "naics_2022.xlsx": {"code": 1},
    "qiime_taxonomy.tsv": {"child": 0, "path": 1, "separator": ";"},
    "iab_content_3.1.tsv": {},
    "schemaorg_properties.csv": {"child": "id", "parent": "subPropertyOf", "separator": ","},
    "rcv1.taxonomy": {"format": "adjacency"},
    "flare.json": {},
    "audioset_ontology.json": {},
    "obographs_nucleus.json": {},
    "semeval_environment.tsv": {},
    "ReactomePathwaysRelation.txt": {"parent": 0},
    "northwind-employees.csv": {"missing": "NULL"},
    "soc_structure_2018.csv": {"levels": [0, 1, 2, 3], "encoding": "cp1252"},
}
NETWORKS = [
    "football.gml",
    "cora_edgelist.txt",
    "CA-GrQc.txt",
    "CA-HepPh.txt",
    "blogcatalog_adjlist.txt",
    "inf-power.edges",
    "bio-diseasome.edges",
    "enron_relations.csv",
    "hearst/hearst_counts.txt.gz",
]


def hierarchies(data: Path, folder: Path | None) -> Iterator[tuple[str, Relations]]:
    for name, options in HIERARCHIES.items():
        yield name, read_relations(data / name, **options)
    yield "WordNet nouns", wordnet.relations(closure=False)
    yield "WordNet verbs", wordnet.relations(pos="v", closure=False)
    with zipfile.ZipFile(data / "yeast/go-basic.zip") as archive, tempfile.TemporaryDirectory() as unpacked:
        yield "go-basic.obo", read_relations(archive.extract("go-basic.obo", unpacked), **WITH_PARTS)
    if folder is not None:
        for name in ("HPO", "Gene Ontology", "ChEBI", "NCBI"):
            yield name, read_relations(folder / ontologies.FILES[name])


def networks(data: Path, movielens: Path | None) -> Iterator[tuple[str, Relations]]:
    for name in NETWORKS:
        yield name, read_relations(data / name)
    interactions = rows_of(data / "yeast/PPI_SC1.csv.gz", ";")
    yield "Yeast interactions", read_relations(row[:2] for row in interactions if row[2] == "1")
    yield "Proteins and terms", read_relations((row[1], row[4]) for row in rows_of(data / "yeast/goa_yeast.gaf.gz"))
    patients = enumerate(rows_of(data / "patients.tsv")[1:])
    yield "Patients and terms", read_relations((number, term) for number, row in patients for term in row[1].split(","))
    if movielens is not None:
        ratings = rows_of(movielens)
        yield "MovieLens", read_relations((f"u{row[0]}", f"i{row[1]}") for row in ratings if int(row[2]) >= 4)


def rows_of(path: Path, delimiter: str = "\t") -> list[list[str]]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8") as file:
        lines = (line for line in file if not line.startswith(("!", "#")))
        return list(csv.reader(lines, delimiter=delimiter, quoting=csv.QUOTE_NONE))


def closure(relations: Relations) -> np.ndarray:
    ancestors = build_graph(relations).ancestors
    return np.column_stack([ancestors.sources, ancestors.targets])


def each_edge_once(relations: Relations) -> np.ndarray:
    """Return the edges with the earlier node first. They then form no cycle, which makes them hardest to tell."""
    return np.unique(np.sort(relations.pairs, axis=1), axis=0)


def print_case(name: str, relations: Relations, other_form: np.ndarray, is_hierarchy: bool) -> None:
    """Detect the given pairs and another form of them, each both ways round. The slowest of the four is trained."""
    expected = [Kind.HIERARCHY, Kind.PARENT_FIRST] * 2 if is_hierarchy else [Kind.NETWORK] * 4
    kinds = []
    slowest = 0.0
    slowest_form = relations
    for pairs in (relations.pairs, relations.pairs[:, ::-1], other_form, other_form[:, ::-1]):
        bare = Relations(relations.nodes, pairs)
        kind, seconds = timed(functools.partial(detect, bare), repeats=3)
        kinds.append(kind)
        if seconds > slowest:
            slowest = seconds
            slowest_form = bare
    _, training = timed(lambda: PoincareModel(slowest_form, size=10, workers=1).train())
    print_row(
        name,
        f"{len(relations):,}",
        *(kind.name.lower().replace("_", " ") for kind in kinds),
        f"{1000 * slowest:.1f}",
        f"{slowest / training:.1%}",
        f"{verdict(kinds == expected)}, {verdict(slowest < MAX_SHARE * training)}",
    )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--ontologies", type=Path, help="the FOLDER that ontologies.py describes")
    options.add_argument("--movielens", type=Path, help="the file u.data of MovieLens-100k")
    arguments = options.parse_args()
    warnings.simplefilter("ignore", UserWarning)

    print_header("Hierarchy", "Pairs", "As given", "Swapped", "Closed", "Closed, swapped", "ms", "Cost", "Targets")
    for name, relations in hierarchies(arguments.data, arguments.ontologies):
        print_case(name, relations, closure(relations), is_hierarchy=True)
    print_header("Network", "Pairs", "As given", "Swapped", "Acyclic", "Acyclic, swapped", "ms", "Cost", "Targets")
    for name, relations in networks(arguments.data, arguments.movielens):
        print_case(name, relations, each_edge_once(relations), is_hierarchy=False)


if __name__ == "__main__":
    main()
