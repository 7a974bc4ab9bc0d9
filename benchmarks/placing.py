"""`TextPlacer` on names that it has not seen: held-out leaves, and the terms that real releases added.

Needs the extras `encoder`, `obo`, `rdf` and `workbook`. With no PART it runs them all.
"""

import csv
import random
import warnings
from argparse import Namespace
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import ontologies
from common import parser, peak_megabytes, print_header, print_row, timed, verdict
from scipy.special import softmax
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict

from gensim_hyperbolic import (
    PoincareKeyedVectors,
    PoincareModel,
    Relations,
    TextPlacer,
    geometry,
    read_relations,
    wordnet,
)
from gensim_hyperbolic.core.aliases import BoolArray, FloatArray
from gensim_hyperbolic.core.keys import Key
from gensim_hyperbolic.placing.candidates import CandidateFinder, Candidates
from gensim_hyperbolic.placing.catalogue import Catalogue
from gensim_hyperbolic.placing.encoders import Encoder
from gensim_hyperbolic.placing.pretrained import PretrainedEncoder
from gensim_hyperbolic.placing.shortlist import VOTE_SHARPNESS
from gensim_hyperbolic.placing.similarities import Queries

ENCODER = "Xenova/all-MiniLM-L6-v2"
DRAWS = (1801, 1802, 1803)  # no feature or setting is chosen on these
PROBABILITY_BANDS = (0, 0.3, 0.5, 0.7, 0.9, 1)
MAIN_FILES = {"Google": "taxonomy-with-ids.en-US.txt", "PATO": "pato.obo"}
OTHER_FILES = {
    "Sequence Ontology": "so.obo",
    "PhySH": "physh_skos_compat.ttl",
    "SemEval food": "gold_food.taxo",
    "NAICS": "naics_2022.xlsx",
    "AudioSet": "audioset_ontology.json",
    "IAB content": "iab_content_3.1.tsv",
}
READER_OPTIONS = {"naics_2022.xlsx": {"code": 1}}
TARGETS = {  # the least accuracy, by hierarchy and encoder
    "Google": {"none": 0.38, "MiniLM": 0.48},
    "PATO": {"none": 0.74, "MiniLM": 0.77},
    "SemEval environment": {"none": 0.38, "MiniLM": 0.52},
}


class Task(NamedTuple):
    """A model that has seen nothing of some names, and their true parents."""

    model: PoincareModel
    names: list[str]
    definitions: list[str | None]
    parents: list[set[Key]]


class Outcomes(NamedTuple):
    """How a placer did, with a row for each name."""

    is_right: BoolArray  # for each of the five answers
    confidence: FloatArray  # the probability of the first

    @property
    def accuracy(self) -> float:
        return self.is_right[:, 0].mean()


class CachingEncoder:
    """Encodes each text once, as the draws share most of theirs."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._rows: dict[str, FloatArray] = {}

    def __call__(self, texts: list[str]) -> FloatArray:
        new = [text for text in texts if text not in self._rows]
        if new:
            self._rows.update(zip(new, self._encoder(new), strict=True))
        return np.array([self._rows[text] for text in texts])


def name_in(relations: Relations, key: Key) -> str:
    return relations.labels.get(key, key)


def task_of(known: Relations, whole: Relations, parents: dict[Key, list[Key]]) -> Task:
    return Task(
        model=PoincareModel(known, size=10).train(),
        names=[name_in(whole, key) for key in parents],
        definitions=[whole.definitions.get(key) for key in parents],
        parents=[set(keys) for keys in parents.values()],
    )


def without_leaves(whole: Relations, draw: int) -> Task:
    """Remove a fifth of the leaves, with their texts."""
    tree = PoincareModel(whole, size=2).hierarchy
    leaves = sorted(key for key in tree.leaves() if tree.parents(key))
    drawn = random.Random(draw).sample(leaves, len(leaves) // 5)
    hidden = {key: tree.parents(key) for key in drawn}
    known = read_relations([(child, parent) for child, parent in whole if child not in hidden])
    for field in ("labels", "synonyms", "definitions"):
        texts = getattr(whole, field)
        setattr(known, field, {key: texts[key] for key in known.nodes if key in texts})
    return task_of(known, whole, hidden)


def drawn_tasks(arguments: Namespace, file: str) -> list[Task]:
    whole = read_relations(arguments.data / file, **READER_OPTIONS.get(file, {}))
    return [without_leaves(whole, draw) for draw in arguments.draws]


def next_release(old_path: Path, new_path: Path) -> Task:
    """Ask for each added term. One whose parents are all new has no right answer."""
    old = read_relations(old_path)
    new = read_relations(new_path)
    known = set(old.nodes)
    tree = PoincareModel(new, size=2).hierarchy
    added = {key: tree.parents(key) for key in new.nodes if key not in known}
    return task_of(old, new, added)


def semeval(data: Path) -> Task:
    with open(data / "semeval_environment.tsv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    train = [row for row in rows if row["part"] == "train"]
    test = [row for row in rows if row["part"] == "test"]
    known = read_relations([(row["child"], row["parent"]) for row in train if row["parent"]])
    known.definitions = {row["child"]: row["definition"] for row in train}
    return Task(
        model=PoincareModel(known, size=10).train(),
        names=[row["child"] for row in test],
        definitions=[row["definition"] for row in test],
        parents=[{row["parent"]} for row in test],
    )


def run_task(task: Task, encoder: Encoder | None, placer_class: type[TextPlacer] = TextPlacer) -> Outcomes:
    placer = placer_class(task.model, encoder=encoder)
    answers = placer.place_batch(task.names, task.definitions, progress=False)
    is_right = []
    for suggestions, parents in zip(answers, task.parents, strict=True):
        is_right.append([key in parents for key, _ in suggestions])
    confidence = [suggestions[0][1] for suggestions in answers]
    return Outcomes(np.array(is_right), np.array(confidence))


def scores_of(outcomes: Outcomes) -> list[float]:
    """Return the accuracy, that of the first five, the mean confidence, and the accuracy of the surest quarter."""
    is_right, confidence = outcomes
    surest = np.argsort(-confidence)[: len(confidence) // 4]
    return [outcomes.accuracy, is_right.any(axis=1).mean(), confidence.mean(), is_right[surest, 0].mean()]


def print_scores_header() -> None:
    print_header("Hierarchy", "Names", "Encoder", "First", "In five", "Confidence", "Surest quarter", "Target")


def print_scores(title: str, tasks: list[Task], minilm: Encoder) -> None:
    for encoder_name, encoder in {"none": None, "MiniLM": minilm}.items():
        scores = np.mean([scores_of(run_task(task, encoder)) for task in tasks], axis=0)
        judgement = ""
        if title in TARGETS:
            target = TARGETS[title][encoder_name]
            judgement = f"{target}: {verdict(scores[0] >= target)}"
        cells = [f"{score:.3f}" for score in scores]
        print_row(title, len(tasks[0].names), encoder_name, *cells, judgement)


def measure_targets(arguments: Namespace, minilm: Encoder) -> None:
    print_scores_header()
    for title, file in MAIN_FILES.items():
        print_scores(title, drawn_tasks(arguments, file), minilm)
    print_scores("SemEval environment", [semeval(arguments.data)], minilm)


def measure_calibration(arguments: Namespace, minilm: Encoder) -> None:
    """Print how many first answers in each band of probability are right, and the band's share of the names."""
    print_calibration_header()
    for title, file in MAIN_FILES.items():
        tasks = drawn_tasks(arguments, file)
        for encoder_name, encoder in {"none": None, "MiniLM": minilm}.items():
            print_row(title, encoder_name, *calibration_cells([run_task(task, encoder) for task in tasks]))


def print_calibration_header(*more_headings: str) -> None:
    headings = [f"{low} to {high}" for low, high in pairwise(PROBABILITY_BANDS)]
    print_header("Hierarchy", "Encoder", *headings, *more_headings)


def calibration_cells(runs: list[Outcomes]) -> list[str]:
    is_right = np.concatenate([run.is_right[:, 0] for run in runs])
    confidence = np.concatenate([run.confidence for run in runs])
    bands = np.digitize(confidence, PROBABILITY_BANDS[1:-1])
    cells = []
    for band in range(len(PROBABILITY_BANDS) - 1):
        is_in_band = bands == band
        cells.append(f"{is_right[is_in_band].mean():.2f} ({is_in_band.mean():.0%})" if is_in_band.any() else "")
    return cells


def measure_others(arguments: Namespace, minilm: Encoder) -> None:
    print_scores_header()
    for title, file in OTHER_FILES.items():
        print_scores(title, drawn_tasks(arguments, file), minilm)


def measure_releases(arguments: Namespace, minilm: Encoder) -> None:
    if arguments.ontologies is None:
        print("\nThe real releases need --ontologies.")
        return
    paths = {name: arguments.ontologies / file for name, file in ontologies.FILES.items()}
    tasks = {
        "SO, 2012 to today": next_release(paths["SO 2012"], arguments.data / "so.obo"),
        "HPO, 2023 to 2025": next_release(paths["HPO 2023"], paths["HPO"]),
    }
    print_calibration_header("First", "In five", "Confidence", "Surest quarter")
    for title, task in tasks.items():
        for encoder_name, encoder in {"none": None, "MiniLM": minilm}.items():
            outcomes = run_task(task, encoder)
            scores = [f"{score:.3f}" for score in scores_of(outcomes)]
            print_row(title, encoder_name, *calibration_cells([outcomes]), *scores)


class PointFinder(CandidateFinder):
    """Adds features from the model's points, which include where a linear map from text to the ball lands."""

    def __init__(self, catalogue: Catalogue, encoded: dict[str, FloatArray], kv: PoincareKeyedVectors) -> None:
        super().__init__(catalogue, encoded)
        self.kv = kv
        self.points = kv[catalogue.keys]
        texts = encoded["names"][: len(self.points)]
        tangents = geometry.log0(self.points)
        self.text_to_tangent = Ridge(alpha=10).fit(texts, tangents)
        folds = KFold(10, shuffle=True, random_state=0)
        self.held_out_tangents = cross_val_predict(Ridge(alpha=10), texts, tangents, cv=folds)

    def find(self, queries: Queries) -> Iterator[Candidates]:
        if queries.leaves is None:
            tangents = self.text_to_tangent.predict(queries.encoded_names)
        else:
            tangents = self.held_out_tangents[queries.leaves]
        landings = iter(geometry.exp0(tangents.astype(float)))
        for candidates in super().find(queries):
            extra = []
            for nodes, rough_scores in zip(candidates.nodes, candidates.rough_scores, strict=True):
                votes = softmax(VOTE_SHARPNESS * rough_scores[nodes])
                extra.append(self.point_features(self.points[nodes], votes, next(landings)))
            features = np.concatenate([candidates.features, extra], axis=2, dtype=np.float32)
            yield candidates._replace(features=features)

    def point_features(self, points: FloatArray, votes: FloatArray, landing: FloatArray) -> FloatArray:
        """Return the votes as spread by relatedness, the nearness to the landing, and the radius."""
        relatedness = self.kv.relatedness_matrix([*points, landing], list(points))
        among_candidates = relatedness[:-1]
        columns = [
            votes @ among_candidates,
            votes @ among_candidates**4,
            relatedness[-1],
            geometry.distance(landing, points),
            geometry.radius(points),
        ]
        return np.column_stack(columns)


class PointPlacer(TextPlacer):
    @cached_property
    def _finder(self) -> CandidateFinder:
        return PointFinder(self._catalogue, self._encoded, self.model.kv)


def accuracy_of_points_alone(task: Task, encoder: Encoder) -> float:
    """Map known names to their parents' points, and answer with the node nearest to where a new name lands."""
    kv = task.model.kv
    relations = task.model.train_data
    texts = encoder([name_in(relations, child) for child, _ in relations])
    tangents = geometry.log0(kv[[parent for _, parent in relations]])
    text_to_tangent = Ridge(alpha=10).fit(texts, tangents)
    landings = geometry.exp0(text_to_tangent.predict(encoder(task.names)).astype(float))
    answers = [nearest[0][0] for nearest in kv.most_similar_batch(list(landings), topn=1)]
    return np.mean([answer in parents for answer, parents in zip(answers, task.parents, strict=True)])


def measure_points(arguments: Namespace, minilm: Encoder) -> None:
    print_header("With MiniLM", "The placer", "With the points too", "The points alone")
    for title, file in MAIN_FILES.items():
        tasks = drawn_tasks(arguments, file)
        without = np.mean([run_task(task, minilm).accuracy for task in tasks])
        with_points = np.mean([run_task(task, minilm, PointPlacer).accuracy for task in tasks])
        alone = np.mean([accuracy_of_points_alone(task, minilm) for task in tasks])
        print_row(title, f"{without:.3f}", f"{with_points:.3f}", f"{alone:.3f}")


def measure_time(arguments: Namespace, _: Encoder) -> None:
    model = PoincareModel(read_relations(arguments.data / MAIN_FILES["Google"]), size=10).train()
    encoder = PretrainedEncoder(ENCODER)  # with no cache
    labels = list(model.kv.labels.values())
    _, encoding = timed(lambda: encoder(labels), repeats=3)
    placer, fitting = timed(lambda: TextPlacer(model, encoder=encoder), repeats=3)
    _, plain_fitting = timed(lambda: TextPlacer(model), repeats=3)
    _, placing = timed(lambda: placer.place_batch(labels[:1000]), repeats=3)
    judgement = f"{fitting / encoding:.2f} of encoding, at most 2: {verdict(fitting <= 2 * encoding)}"
    print_header("Google's taxonomy", "Seconds", "Target")
    print_row("Encoding the labels", f"{encoding:.2f}", "")
    print_row("Fitting with MiniLM", f"{fitting:.2f}", judgement)
    print_row("Fitting with no encoder", f"{plain_fitting:.2f}", "")
    print_row("Placing 1,000 names with MiniLM", f"{placing:.2f}", "")


def place_among_nouns(encoder: str | None) -> None:
    model = PoincareModel(wordnet.relations(), size=10).train()
    TextPlacer(model, encoder=encoder).place("wireless earbuds")


def measure_memory(arguments: Namespace, minilm: Encoder) -> None:
    print_header("The nouns, trained and fitted", "Peak MB", "Under 2,000")
    for encoder in (None, ENCODER):
        peak = peak_megabytes(f"import placing; placing.place_among_nouns({encoder!r})")
        print_row(encoder or "No encoder", f"{peak:.0f}", verdict(peak < 2000))


PARTS = {
    "targets": measure_targets,
    "calibration": measure_calibration,
    "others": measure_others,
    "releases": measure_releases,
    "points": measure_points,
    "time": measure_time,
    "memory": measure_memory,
}


def main() -> None:
    options = parser(__doc__)
    options.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    options.add_argument("--ontologies", type=Path, help="the FOLDER that ontologies.py describes")
    options.add_argument("--draws", type=int, nargs="+", default=DRAWS, help="other seeds, to choose features on")
    arguments = options.parse_args()
    minilm = CachingEncoder(PretrainedEncoder(ENCODER))
    warnings.filterwarnings("ignore", "the hierarchy already has|definitions are ignored")
    for part in arguments.parts or PARTS:
        PARTS[part](arguments, minilm)


if __name__ == "__main__":
    main()
