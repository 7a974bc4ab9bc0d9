"""Ranks OMIM's diseases for real patients, and tells yeast proteins that interact from those that do not.

The measure's constants were chosen on the patients whose disease has an even number in OMIM, and on every fourth pair
of proteins. The rest are reported apart. They were looked at once before the factor for near matches was made to
depend on the size of a set, so they are not quite unseen.
"""

import copy
import csv
import gzip
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import ontologies
from common import parser, print_header, print_row, timed, verdict
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score

from gensim_hyperbolic import BestMatchSimilarity, PoincareKeyedVectors, PoincareModel, read_annotations, read_relations
from gensim_hyperbolic.core.aliases import BoolArray, FloatArray, IntArray

REPEATS = 3
Sets = dict[str, list[str]]
Pairs = list[tuple[str, str]]


class Patient(NamedTuple):
    disease: str
    terms: list[str]
    is_cited: bool  # whether the disease's annotations cite the patient's own paper


class Resnik:
    """The best-match average of Resnik's measure, exactly, from a table of all pairs of terms."""

    def __init__(self, model: PoincareModel, sets: Sets, other_terms: set[str]) -> None:
        terms = sorted(other_terms.union(*sets.values()))
        self.number_of = {term: number for number, term in enumerate(terms)}
        self.sets = {name: self.numbers(members) for name, members in sets.items()}
        kv = model.kv
        keys = [kv.resolve(term) for term in terms]
        ancestors = flags([kv.rows_of([key, *model.hierarchy.ancestors(key)]) for key in keys], len(kv))
        counts = ((flags(list(self.sets.values()), len(terms)) @ ancestors) > 0).sum(axis=0)
        information = np.log(len(sets) / np.maximum(1, np.ravel(counts)))

        self.table = np.zeros((len(terms), len(terms)), np.float32)
        below = ancestors.tocsc()
        for ancestor in np.argsort(information):  # the more informative overwrite the less
            numbers = below.indices[below.indptr[ancestor] : below.indptr[ancestor + 1]]
            if len(numbers) and information[ancestor] > 0:
                self.table[np.ix_(numbers, numbers)] = information[ancestor]
        self.members = np.concatenate(list(self.sets.values()))
        self.sizes = np.array([len(members) for members in self.sets.values()])
        self.starts = np.cumsum(self.sizes) - self.sizes

    def numbers(self, terms: list[str]) -> IntArray:
        return np.array([self.number_of[term] for term in terms])

    def score_query(self, terms: list[str]) -> FloatArray:
        rows = self.table[self.numbers(terms)]
        of_query = np.maximum.reduceat(rows.take(self.members, axis=1), self.starts, axis=1).mean(axis=0)
        of_sets = np.add.reduceat(rows.max(axis=0)[self.members], self.starts) / self.sizes
        return (of_query + of_sets) / 2

    def score_pairs(self, pairs: Pairs) -> FloatArray:
        scores = []
        for first, second in pairs:
            block = self.table[self.sets[first][:, None], self.sets[second]]
            scores.append((block.max(axis=0).mean() + block.max(axis=1).mean()) / 2)
        return np.array(scores)


def flags(rows: list[IntArray], width: int) -> csr_array:
    columns = np.concatenate(rows)
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns)), columns, starts), shape=(len(rows), width))


def without_links(kv: PoincareKeyedVectors) -> PoincareKeyedVectors:
    """Return the vectors as 0.2.0 saved them. An index of those scores as fast as it did in that release."""
    bare = copy.copy(kv)
    bare.links = None
    return bare


def read_patients(path: Path, hpoa: Path, kv: PoincareKeyedVectors) -> list[Patient]:
    """Return the patients, without the terms that are newer than the ontology."""
    cited = set()
    for row in ontologies.read_table(hpoa):
        cited.update((row["database_id"], paper) for paper in row["reference"].split(";"))
    resolver = kv.resolver()
    patients = []
    for row in ontologies.read_table(path):
        terms = [str(key) for term in row["hpo_terms"].split(",") for key in resolver.find_all(term)]
        patients.append(Patient(row["disease"], terms, (row["disease"], row["pmid"]) in cited))
    return patients


def disease_ranks(score: Callable[[list[str]], FloatArray], diseases: Sets, patients: list[Patient]) -> IntArray:
    """Return the rank of each patient's disease. Ties count against it."""
    position_of = {name: position for position, name in enumerate(diseases)}
    ranks = []
    for patient in patients:
        scores = score(patient.terms)
        ranks.append(np.count_nonzero(scores >= scores[position_of[patient.disease]]))
    return np.array(ranks)


def measure_patients(data: Path, folder: Path) -> None:
    hpoa = folder / ontologies.FILES["diseases"]
    model = PoincareModel(read_relations(folder / ontologies.FILES["HPO"]), size=10).train()
    diseases = {name: terms for name, terms in read_annotations(hpoa, "P").items() if name.startswith("OMIM:")}
    patients = read_patients(data / "patients.tsv", hpoa, model.kv)
    is_cited = np.array([patient.is_cited for patient in patients])
    is_tuned_on = np.array([int(patient.disease[-1]) % 2 == 0 for patient in patients])
    groups: dict[str, BoolArray] = {
        "All": np.ones(len(patients), bool),
        "Not cited": ~is_cited,
        "Not tuned on": ~is_tuned_on,
        "Neither": ~is_cited & ~is_tuned_on,
    }
    scorers = {
        "Resnik": Resnik(model, diseases, {term for patient in patients for term in patient.terms}).score_query,
        "Ours, without links": BestMatchSimilarity(diseases, without_links(model.kv)).get_similarities,
        "Ours": BestMatchSimilarity(diseases, model.kv).get_similarities,
    }

    titles = [f"{name} ({np.count_nonzero(members):,})" for name, members in groups.items()]
    print_header("First / first ten", *titles, "ms for a patient")
    seconds = {}
    for name, score in scorers.items():
        ranks, seconds[name] = timed(partial(disease_ranks, score, diseases, patients), REPEATS)
        cells = [f"{np.mean(ranks[group] == 1):.3f} / {np.mean(ranks[group] <= 10):.3f}" for group in groups.values()]
        print_row(name, *cells, f"{1000 * seconds[name] / len(patients):.2f}")
    is_met = np.mean(ranks == 1) >= 0.56 and np.mean(ranks <= 10) >= 0.78  # ours came last
    print("\nFirst for .56, and in the first ten for .78:", verdict(is_met))
    print("No slower than without links:", verdict(seconds["Ours"] <= seconds["Ours, without links"]))


def read_protein_pairs(path: Path, proteins: Sets) -> tuple[Pairs, BoolArray]:
    """Return the pairs of annotated proteins, and whether each interacts."""
    with gzip.open(path, "rt") as file:
        rows = [row for row in csv.reader(file, delimiter=";") if row[0] in proteins and row[1] in proteins]
    return [(row[0], row[1]) for row in rows], np.array([row[2] == "1" for row in rows])


def measure_proteins(folder: Path) -> None:
    relations = read_relations(folder / "go-basic.zip", relations=["is_a", "part_of"])
    model = PoincareModel(relations, size=10).train()
    proteins = read_annotations(folder / "goa_yeast.gaf.gz")
    pairs, interacts = read_protein_pairs(folder / "PPI_SC1.csv.gz", proteins)
    is_held_out = np.arange(len(pairs)) % 4 > 0
    makers = {
        "Resnik": partial(Resnik, model, proteins, set()),
        "Ours, without links": partial(BestMatchSimilarity, proteins, without_links(model.kv)),
        "Ours": partial(BestMatchSimilarity, proteins, model.kv),
    }

    print_header(f"{len(pairs):,} pairs", "AUC", "Not tuned on", "Seconds to prepare", "Seconds to score")
    areas = {}
    seconds = {}
    for name, make in makers.items():
        scorer, preparing = timed(make)
        scores, seconds[name] = timed(partial(scorer.score_pairs, pairs), REPEATS)
        areas[name] = roc_auc_score(interacts, scores)
        held_out = roc_auc_score(interacts[is_held_out], scores[is_held_out])
        print_row(name, f"{areas[name]:.4f}", f"{held_out:.4f}", f"{preparing:.2f}", f"{seconds[name]:.3f}")
    print("\nAn AUC of .89, and above Resnik's:", verdict(areas["Ours"] >= 0.89 and areas["Ours"] > areas["Resnik"]))
    print("Five times as fast as Resnik:", verdict(seconds["Resnik"] >= 5 * seconds["Ours"]))


def main() -> None:
    arguments = ontologies.add_folder(parser(__doc__)).parse_args()
    measure_patients(arguments.data, arguments.ontologies)
    measure_proteins(arguments.data / "yeast")


if __name__ == "__main__":
    main()
